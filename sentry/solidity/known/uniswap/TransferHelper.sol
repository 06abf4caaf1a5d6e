import {IERC20} from "../openzeppelin/IERC20.sol";

library TransferHelper {
    function safeTransferETH(address to, uint256 value) internal {
        uint256 sent = value;
        (bool paid,) = to.call{value: sent}("");
        require(paid);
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
