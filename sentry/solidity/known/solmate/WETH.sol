import "./ERC20.sol";
import "./SafeTransferLib.sol";

// One token for each wei that is paid in.
contract WETH is ERC20 {
    receive() external payable virtual {
        deposit();
    }

    function deposit() public payable virtual {
        uint256 paid = msg.value;
        _mint(msg.sender, paid);
    }

    function withdraw(uint256 amount) public virtual {
        _burn(msg.sender, amount);
        SafeTransferLib.safeTransferETH(msg.sender, amount);
    }
}
