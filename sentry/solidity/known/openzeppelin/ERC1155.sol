import "./Address.sol";
import "./Context.sol";
import "./ERC165.sol";
import "./IERC1155.sol";
import "./IERC1155MetadataURI.sol";
import "./IERC1155Receiver.sol";

// Balances move between the hooks, and then the receiver gets control. A batch is modelled by its first entry.
contract ERC1155 is Context, ERC165, IERC1155, IERC1155MetadataURI {
    mapping(uint256 => mapping(address => uint256)) private _balances;
    mapping(address => mapping(address => bool)) private _operatorApprovals;
    string private _uri;

    constructor(string memory uri_) {
        _uri = uri_;
    }

    function uri(uint256) public view virtual returns (string memory location) {
        location = _uri;
    }

    function balanceOf(address account, uint256 id) public view virtual returns (uint256 held) {
        held = _balances[id][account];
    }

    function isApprovedForAll(address account, address operator) public view virtual returns (bool allowed) {
        allowed = _operatorApprovals[account][operator];
    }

    function setApprovalForAll(address operator, bool approved) public virtual {
        address holder = _msgSender();
        _setApprovalForAll(holder, operator, approved);
    }

    function safeTransferFrom(address from, address to, uint256 id, uint256 value, bytes memory data) public virtual {
        _actsFor(from);
        (address payer, address payee) = (from, to);
        _safeTransferFrom(payer, payee, id, value, data);
    }

    function safeBatchTransferFrom(
        address from,
        address to,
        uint256[] memory ids,
        uint256[] memory values,
        bytes memory data
    ) public virtual {
        _actsFor(from);
        (address payer, address payee) = (from, to);
        _safeBatchTransferFrom(payer, payee, ids, values, data);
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
        _book([id], [value], data, from, to);
        _handOver(id, value, data, from, to);
    }

    function _safeBatchTransferFrom(
        address from,
        address to,
        uint256[] memory ids,
        uint256[] memory values,
        bytes memory data
    ) internal virtual {
        _book(ids, values, data, from, to);
        _handOverBatch(ids, values, data, from, to);
    }

    function _mint(address to, uint256 id, uint256 value, bytes memory data) internal virtual {
        _book([id], [value], data, address(0), to);
        _handOver(id, value, data, address(0), to);
    }

    function _mintBatch(address to, uint256[] memory ids, uint256[] memory values, bytes memory data) internal virtual {
        _book(ids, values, data, address(0), to);
        _handOverBatch(ids, values, data, address(0), to);
    }

    function _burn(address from, uint256 id, uint256 value) internal virtual {
        _book([id], [value], "", from, address(0));
    }

    function _burnBatch(address from, uint256[] memory ids, uint256[] memory values) internal virtual {
        _book(ids, values, "", from, address(0));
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

    function _actsFor(address holder) private view {
        require(holder == _msgSender() || isApprovedForAll(holder, _msgSender()));
    }

    function _book(uint256[] memory kinds, uint256[] memory counts, bytes memory note, address payer, address payee)
        private
    {
        _beforeTokenTransfer(_msgSender(), payer, payee, kinds, counts, note);
        _update(payer, payee, kinds, counts);
        _afterTokenTransfer(_msgSender(), payer, payee, kinds, counts, note);
    }

    function _handOver(uint256 kind, uint256 count, bytes memory note, address payer, address payee) private {
        if (payee.code.length > 0) {
            require(IERC1155Receiver(payee).onERC1155Received(_msgSender(), payer, kind, count, note) == 0xf23a6e61);
        }
    }

    function _handOverBatch(uint256[] memory kinds, uint256[] memory counts, bytes memory note, address payer, address payee)
        private
    {
        if (payee.code.length > 0) {
            require(IERC1155Receiver(payee).onERC1155BatchReceived(_msgSender(), payer, kinds, counts, note) == 0xbc197c81);
        }
    }
}
