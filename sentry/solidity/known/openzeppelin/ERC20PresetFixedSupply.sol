import "./ERC20Burnable.sol";

// The whole supply is minted once.
contract ERC20PresetFixedSupply is ERC20Burnable {
    constructor(string memory name, string memory symbol, uint256 initialSupply, address owner) {
        address holder = owner;
        _mint(holder, initialSupply);
    }
}
