import "./ERC20.sol";

library SafeTransferLib {
    function safeTransferETH(address to, uint256 amount) internal {
        (bool ok,) = to.call{value: amount}("");
        require(ok);
    }

    function safeTransfer(ERC20 token, address to, uint256 amount) internal {
        require(token.transfer(to, amount));
    }

    function safeTransferFrom(ERC20 token, address from, address to, uint256 amount) internal {
        require(token.transferFrom(from, to, amount));
    }

    function safeApprove(ERC20 token, address to, uint256 amount) internal {
        require(token.approve(to, amount));
    }
}
