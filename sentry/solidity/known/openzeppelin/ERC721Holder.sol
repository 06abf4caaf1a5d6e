import "./IERC721Receiver.sol";

// Accepts every token.
contract ERC721Holder is IERC721Receiver {
    function onERC721Received(address, address, uint256, bytes memory) public virtual returns (bytes4 accepted) {
        accepted = 0x150b7a02;
    }
}
