import {IERC20} from "../openzeppelin/IERC20.sol";

library TransferHelper {
    function safeTransferETH(address to, uint256 value) internal {
        (bool ok,) = to.call{value: value}("");
        require(ok);
    }

    function safeTransfer(address token, address to, uint256 value) internal {
        require(IERC20(token).transfer(to, value));
    }

    function safeTransferFrom(address token, address from, address to, uint256 value) internal {
        require(IERC20(token).transferFrom(from, to, value));
    }

    function safeApprove(address token, address to, uint256 value) internal {
        require(IERC20(token).approve(to, value));
    }
}
