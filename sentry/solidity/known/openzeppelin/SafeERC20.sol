import "./Address.sol";
import "./IERC20.sol";
import "./SafeMath.sol";

library SafeERC20 {
    function safeTransfer(IERC20 token, address to, uint256 value) internal {
        require(token.transfer(to, value));
    }

    function safeTransferFrom(IERC20 token, address from, address to, uint256 value) internal {
        require(token.transferFrom(from, to, value));
    }

    function safeApprove(IERC20 token, address spender, uint256 value) internal {
        require(token.approve(spender, value));
    }

    function forceApprove(IERC20 token, address spender, uint256 value) internal {
        require(token.approve(spender, value));
    }

    function safeIncreaseAllowance(IERC20 token, address spender, uint256 value) internal {
        require(token.approve(spender, value));
    }

    function safeDecreaseAllowance(IERC20 token, address spender, uint256 value) internal {
        require(token.approve(spender, value));
    }
}
