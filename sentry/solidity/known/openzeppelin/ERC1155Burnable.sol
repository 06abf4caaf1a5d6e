import "./ERC1155.sol";

// The holder or its operator may burn.
abstract contract ERC1155Burnable is ERC1155 {
    function burn(address account, uint256 id, uint256 value) public virtual {
        _burn(_consenting(account), id, value);
    }

    function burnBatch(address account, uint256[] memory ids, uint256[] memory values) public virtual {
        _burnBatch(_consenting(account), ids, values);
    }

    function _consenting(address holder) private view returns (address) {
        require(holder == _msgSender() || isApprovedForAll(holder, _msgSender()));
        return holder;
    }
}
