import "./LinkTokenInterface.sol";

abstract contract VRFConsumerBase {
    LinkTokenInterface internal immutable LINK;
    address private immutable vrfCoordinator;

    constructor(address _vrfCoordinator, address _link) {
        LINK = LinkTokenInterface(_link);
        vrfCoordinator = _vrfCoordinator;
    }

    function rawFulfillRandomness(bytes32 requestId, uint256 randomness) external {
        require(msg.sender == vrfCoordinator);
        fulfillRandomness(requestId, randomness);
    }

    function requestRandomness(bytes32 keyHash, uint256 fee) internal returns (bytes32 requestId) {
        require(LINK.transferAndCall(vrfCoordinator, fee, abi.encode(keyHash)));
        return keccak256(abi.encode(keyHash));
    }
    function fulfillRandomness(bytes32 requestId, uint256 randomness) internal virtual;
}
