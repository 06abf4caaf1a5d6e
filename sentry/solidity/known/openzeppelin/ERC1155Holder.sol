import "./ERC165.sol";
import "./IERC1155Receiver.sol";

contract ERC1155Holder is ERC165, IERC1155Receiver {
    function onERC1155Received(address, address, uint256, uint256, bytes memory) public virtual returns (bytes4) {
        return 0xf23a6e61;
    }

    function onERC1155BatchReceived(address, address, uint256[] memory, uint256[] memory, bytes memory)
        public
        virtual
        returns (bytes4)
    {
        return 0xbc197c81;
    }
}
