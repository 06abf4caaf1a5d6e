import {IERC1155Receiver} from "../openzeppelin/IERC1155Receiver.sol";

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
        require(msg.sender == from || _operators[from][msg.sender]);
        _safeTransfer(from, to, id, amount, data);
    }

    function safeBatchTransferFrom(
        address from,
        address to,
        uint256[] calldata ids,
        uint256[] calldata amounts,
        bytes calldata data
    ) public virtual {
        require(msg.sender == from || _operators[from][msg.sender]);
        _safeTransfer(from, to, ids[0], amounts[0], data);
    }

    function _safeTransfer(address from, address to, uint256 id, uint256 amount, bytes memory data) internal virtual {
        _balances[from][id] -= amount;
        _credit(from, to, id, amount, data);
    }

    function _mint(address to, uint256 id, uint256 amount, bytes memory data) internal virtual {
        _credit(address(0), to, id, amount, data);
    }

    function _batchMint(address to, uint256[] memory ids, uint256[] memory amounts, bytes memory data)
        internal
        virtual
    {
        _credit(address(0), to, ids[0], amounts[0], data);
    }

    function _burn(address from, uint256 id, uint256 amount) internal virtual {
        _balances[from][id] -= amount;
    }

    function _batchBurn(address from, uint256[] memory ids, uint256[] memory amounts) internal virtual {
        _balances[from][ids[0]] -= amounts[0];
    }

    function _credit(address from, address to, uint256 id, uint256 amount, bytes memory data) private {
        _balances[to][id] += amount;
        if (to.code.length > 0) {
            require(IERC1155Receiver(to).onERC1155Received(msg.sender, from, id, amount, data) == 0xf23a6e61);
        }
    }
}
