import "./ERC20.sol";

contract WETH is ERC20 {
    receive() external payable virtual {
        deposit();
    }

    function deposit() public payable virtual {
        _mint(msg.sender, msg.value);
    }

    function withdraw(uint256 amount) public virtual {
        _burn(msg.sender, amount);
        (bool ok,) = msg.sender.call{value: amount}("");
        require(ok);
    }
}
