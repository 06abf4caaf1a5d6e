import {IERC1155Receiver} from "../openzeppelin/IERC1155Receiver.sol";

// Balances move, and then the receiver gets control. A batch is modelled by its first entry.
abstract contract ERC1155 {
    mapping(address => mapping(uint256 => uint256)) private _balances;
    mapping(address => mapping(address => bool)) private _operators;

    function balanceOf(address owner, uint256 id) public view virtual returns (uint256) {
        return _balances[owner][id];
    }

    function isApprovedForAll(address owner, address operator) public view virtual returns (bool) {
        return _operators[owner][operator];
    }

    function setApprovalForAll(address operator, bool isApproved) public virtual {
        _operators[msg.sender][operator] = isApproved;
    }

    function safeTransferFrom(address from, address to, uint256 id, uint256 amount, bytes calldata data)
        public
        virtual
    {
        _actsFor(from);
        (address payer, address payee) = (from, to);
        _safeTransfer(payer, payee, id, amount, data);
    }

    function safeBatchTransferFrom(
        address from,
        address to,
        uint256[] calldata ids,
        uint256[] calldata amounts,
        bytes calldata data
    ) public virtual {
        _actsFor(from);
        _safeTransfer(from, to, ids[0], amounts[0], data);
    }

    function _safeTransfer(address from, address to, uint256 id, uint256 amount, bytes memory data) internal virtual {
        _balances[from][id] -= amount;
        _credit(id, amount, data, from, to);
    }

    function _mint(address to, uint256 id, uint256 amount, bytes memory data) internal virtual {
        _credit(id, amount, data, address(0), to);
    }

    function _batchMint(address to, uint256[] memory ids, uint256[] memory amounts, bytes memory data)
        internal
        virtual
    {
        _credit(ids[0], amounts[0], data, address(0), to);
    }

    function _burn(address from, uint256 id, uint256 amount) internal virtual {
        _balances[from][id] -= amount;
    }

    function _batchBurn(address from, uint256[] memory ids, uint256[] memory amounts) internal virtual {
        _balances[from][ids[0]] -= amounts[0];
    }

    function _actsFor(address holder) private view {
        require(holder == msg.sender || _operators[holder][msg.sender]);
    }

    function _credit(uint256 kind, uint256 count, bytes memory note, address payer, address payee) private {
        _balances[payee][kind] += count;
        if (payee.code.length > 0) {
            require(IERC1155Receiver(payee).onERC1155Received(msg.sender, payer, kind, count, note) == 0xf23a6e61);
        }
    }
}
