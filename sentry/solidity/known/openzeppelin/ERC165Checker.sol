import "./IERC165.sol";

library ERC165Checker {
    function supportsERC165(address account) internal view returns (bool) {
        return supportsInterface(account, 0x01ffc9a7);
    }

    function supportsInterface(address account, bytes4 interfaceId) internal view returns (bool) {
        return IERC165(account).supportsInterface(interfaceId);
    }
}
