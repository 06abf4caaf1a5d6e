import "./Address.sol";
import "./Context.sol";
import "./ERC165.sol";
import "./IERC1155.sol";
import "./IERC1155MetadataURI.sol";
import "./IERC1155Receiver.sol";

contract ERC1155 is Context, ERC165, IERC1155, IERC1155MetadataURI {
    mapping(uint256 => mapping(address => uint256)) private _balances;
    mapping(address => mapping(address => bool)) private _operatorApprovals;
    string private _uri;

    constructor(string memory uri_) {
        _uri = uri_;
    }

    function uri(uint256) public view virtual returns (string memory) {
        return _uri;
    }

    function balanceOf(address account, uint256 id) public view virtual returns (uint256) {
        return _balances[id][account];
    }

    function isApprovedForAll(address account, address operator) public view virtual returns (bool) {
        return _operatorApprovals[account][operator];
    }

    function setApprovalForAll(address operator, bool approved) public virtual {
        _setApprovalForAll(_msgSender(), operator, approved);
    }

    function safeTransferFrom(address from, address to, uint256 id, uint256 value, bytes memory data) public virtual {
        require(from == _msgSender() || isApprovedForAll(from, _msgSender()));
        _safeTransferFrom(from, to, id, value, data);
    }

    function safeBatchTransferFrom(
        address from,
        address to,
        uint256[] memory ids,
        uint256[] memory values,
        bytes memory data
    ) public virtual {
        require(from == _msgSender() || isApprovedForAll(from, _msgSender()));
        _safeBatchTransferFrom(from, to, ids, values, data);
    }

    function _setURI(string memory uri_) internal virtual {
        _uri = uri_;
    }

    function _setApprovalForAll(address owner, address operator, bool approved) internal virtual {
        _operatorApprovals[owner][operator] = approved;
    }

    function _safeTransferFrom(address from, address to, uint256 id, uint256 value, bytes memory data)
        internal
        virtual
    {
        _move(from, to, [id], [value], data);
        _notify(from, to, id, value, data);
    }

    function _safeBatchTransferFrom(
        address from,
        address to,
        uint256[] memory ids,
        uint256[] memory values,
        bytes memory data
    ) internal virtual {
        _move(from, to, ids, values, data);
        _notifyBatch(from, to, ids, values, data);
    }

    function _mint(address to, uint256 id, uint256 value, bytes memory data) internal virtual {
        _move(address(0), to, [id], [value], data);
        _notify(address(0), to, id, value, data);
    }

    function _mintBatch(address to, uint256[] memory ids, uint256[] memory values, bytes memory data) internal virtual {
        _move(address(0), to, ids, values, data);
        _notifyBatch(address(0), to, ids, values, data);
    }

    function _burn(address from, uint256 id, uint256 value) internal virtual {
        _move(from, address(0), [id], [value], "");
    }

    function _burnBatch(address from, uint256[] memory ids, uint256[] memory values) internal virtual {
        _move(from, address(0), ids, values, "");
    }

    function _update(address from, address to, uint256[] memory ids, uint256[] memory values) internal virtual {
        _balances[ids[0]][from] -= values[0];
        _balances[ids[0]][to] += values[0];
    }
    function _beforeTokenTransfer(
        address operator,
        address from,
        address to,
        uint256[] memory ids,
        uint256[] memory values,
        bytes memory data
    ) internal virtual {}
    function _afterTokenTransfer(
        address operator,
        address from,
        address to,
        uint256[] memory ids,
        uint256[] memory values,
        bytes memory data
    ) internal virtual {}

    function _move(address from, address to, uint256[] memory ids, uint256[] memory values, bytes memory data) private {
        _beforeTokenTransfer(_msgSender(), from, to, ids, values, data);
        _update(from, to, ids, values);
        _afterTokenTransfer(_msgSender(), from, to, ids, values, data);
    }

    function _notify(address from, address to, uint256 id, uint256 value, bytes memory data) private {
        if (to.code.length > 0) {
            require(IERC1155Receiver(to).onERC1155Received(_msgSender(), from, id, value, data) == 0xf23a6e61);
        }
    }

    function _notifyBatch(address from, address to, uint256[] memory ids, uint256[] memory values, bytes memory data)
        private
    {
        if (to.code.length > 0) {
            require(IERC1155Receiver(to).onERC1155BatchReceived(_msgSender(), from, ids, values, data) == 0xbc197c81);
        }
    }
}
