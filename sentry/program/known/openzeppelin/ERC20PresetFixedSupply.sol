import "./ERC20Burnable.sol";

contract ERC20PresetFixedSupply is ERC20Burnable {
    constructor(string memory name, string memory symbol, uint256 initialSupply, address owner) {
        _mint(owner, initialSupply);
    }
}
