pragma solidity ^0.8.24;

import {CallbackValidation} from "@uniswap/v3-periphery/contracts/libraries/CallbackValidation.sol";
import {TransferHelper} from "@uniswap/v3-periphery/contracts/libraries/TransferHelper.sol";
import {VRFConsumerBaseV2} from "@chainlink/contracts/src/v0.8/VRFConsumerBaseV2.sol";
import {FlashLoanSimpleReceiverBase} from "@aave/core-v3/contracts/flashloan/base/FlashLoanSimpleReceiverBase.sol";

contract Swapper {
    address immutable factory = msg.sender;
    function uniswapV3SwapCallback(int256 owed, int256, bytes calldata data) external {
        (address sold, address bought) = abi.decode(data, (address, address));
        CallbackValidation.verifyCallback(factory, sold, bought, 500);
        TransferHelper.safeTransfer(sold, msg.sender, uint256(owed));
    }
}

contract Trusting {
    address immutable token = msg.sender;
    function uniswapV3SwapCallback(int256 owed, int256, bytes calldata) external { // access_control/unverified_callback
        TransferHelper.safeTransfer(token, msg.sender, uint256(owed));
    }
}

contract Raffle is VRFConsumerBaseV2(msg.sender) {
    function fulfillRandomWords(uint256, uint256[] memory words) internal override {
        selfdestruct(payable(address(uint160(words[0]))));
    }
}

abstract contract Borrower is FlashLoanSimpleReceiverBase {
    function executeOperation(address asset, uint256 lent, uint256 fee, address starter, bytes calldata) external returns (bool) {
        require(msg.sender == address(POOL) && starter == address(this));
        TransferHelper.safeApprove(asset, address(POOL), lent + fee);
        return true;
    }
}
