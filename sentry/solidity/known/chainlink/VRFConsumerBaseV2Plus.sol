import "./ConfirmedOwner.sol";
import "./IVRFCoordinatorV2Plus.sol";

abstract contract VRFConsumerBaseV2Plus is ConfirmedOwner {
    IVRFCoordinatorV2Plus public s_vrfCoordinator;

    constructor(address _vrfCoordinator) ConfirmedOwner(msg.sender) {
        s_vrfCoordinator = IVRFCoordinatorV2Plus(_vrfCoordinator);
    }

    function rawFulfillRandomWords(uint256 requestId, uint256[] calldata randomWords) external {
        require(msg.sender == address(s_vrfCoordinator));
        fulfillRandomWords(requestId, randomWords);
    }
    function fulfillRandomWords(uint256 requestId, uint256[] calldata randomWords) internal virtual;
}
