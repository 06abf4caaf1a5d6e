import {IERC20} from "../openzeppelin/IERC20.sol";

library SafeTransferLib {
    function safeTransferETH(address to, uint256 amount) internal {
        (bool ok,) = to.call{value: amount}("");
        require(ok);
    }

    function safeTransferAllETH(address to) internal {
        safeTransferETH(to, address(this).balance);
    }

    function forceSafeTransferETH(address to, uint256 amount) internal {
        (bool ok,) = to.call{value: amount, gas: 100000}("");
        if (!ok) return;
    }

    function safeTransfer(address token, address to, uint256 amount) internal {
        require(IERC20(token).transfer(to, amount));
    }

    function safeTransferAll(address token, address to) internal returns (uint256 amount) {
        amount = balanceOf(token, address(this));
        safeTransfer(token, to, amount);
    }

    function safeTransferFrom(address token, address from, address to, uint256 amount) internal {
        require(IERC20(token).transferFrom(from, to, amount));
    }

    function safeApprove(address token, address to, uint256 amount) internal {
        require(IERC20(token).approve(to, amount));
    }

    function safeApproveWithRetry(address token, address to, uint256 amount) internal {
        require(IERC20(token).approve(to, amount));
    }

    function balanceOf(address token, address account) internal view returns (uint256) {
        return IERC20(token).balanceOf(account);
    }
}
