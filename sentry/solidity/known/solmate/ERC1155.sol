// Balances move, and then the receiver gets control. A batch is modelled by its first entry.
abstract contract ERC1155 {
    mapping(address => mapping(uint256 => uint256)) public balanceOf;
    mapping(address => mapping(address => bool)) public isApprovedForAll;
    function uri(uint256 id) public view virtual returns (string memory);

    function setApprovalForAll(address operator, bool approved) public virtual {
        address holder = msg.sender;
        isApprovedForAll[holder][operator] = approved;
    }

    function safeTransferFrom(address from, address to, uint256 id, uint256 amount, bytes calldata data)
        public
        virtual
    {
        _actsFor(from);
        uint256 count = amount;
        balanceOf[from][id] -= count;
        _credit(id, count, data, from, to);
    }

    function safeBatchTransferFrom(
        address from,
        address to,
        uint256[] calldata ids,
        uint256[] calldata amounts,
        bytes calldata data
    ) public virtual {
        _actsFor(from);
        (uint256 kind, uint256 count) = (ids[0], amounts[0]);
        balanceOf[from][kind] -= count;
        _credit(kind, count, data, from, to);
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
        balanceOf[from][id] -= amount;
    }

    function _batchBurn(address from, uint256[] memory ids, uint256[] memory amounts) internal virtual {
        balanceOf[from][ids[0]] -= amounts[0];
    }

    function _actsFor(address holder) private view {
        require(holder == msg.sender || isApprovedForAll[holder][msg.sender]);
    }

    function _credit(uint256 kind, uint256 count, bytes memory note, address payer, address payee) private {
        balanceOf[payee][kind] += count;
        if (payee.code.length > 0) {
            require(ERC1155TokenReceiver(payee).onERC1155Received(msg.sender, payer, kind, count, note) == 0xf23a6e61);
        }
    }
}

abstract contract ERC1155TokenReceiver {
    function onERC1155Received(address, address, uint256, uint256, bytes calldata) external virtual returns (bytes4) {
        return 0xf23a6e61;
    }

    function onERC1155BatchReceived(address, address, uint256[] calldata, uint256[] calldata, bytes calldata)
        external
        virtual
        returns (bytes4)
    {
        return 0xbc197c81;
    }
}
