import "./IERC165.sol";

abstract contract ERC165 is IERC165 {
    function supportsInterface(bytes4 interfaceId) public view virtual returns (bool known) {
        known = interfaceId == 0x01ffc9a7;
    }
    function _registerInterface(bytes4 interfaceId) internal virtual {}
}
