abstract contract VRFConsumerBaseV2 {
    address private immutable vrfCoordinator;

    constructor(address _vrfCoordinator) {
        vrfCoordinator = _vrfCoordinator;
    }

    function rawFulfillRandomWords(uint256 requestId, uint256[] memory randomWords) external {
        require(msg.sender == vrfCoordinator);
        fulfillRandomWords(requestId, randomWords);
    }
    function fulfillRandomWords(uint256 requestId, uint256[] memory randomWords) internal virtual;
}
