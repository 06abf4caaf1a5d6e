abstract contract ERC1155 {
    mapping(address => mapping(uint256 => uint256)) public balanceOf;
    mapping(address => mapping(address => bool)) public isApprovedForAll;
    function uri(uint256 id) public view virtual returns (string memory);

    function setApprovalForAll(address operator, bool approved) public virtual {
        isApprovedForAll[msg.sender][operator] = approved;
    }

    function safeTransferFrom(address from, address to, uint256 id, uint256 amount, bytes calldata data)
        public
        virtual
    {
        require(msg.sender == from || isApprovedForAll[from][msg.sender]);
        balanceOf[from][id] -= amount;
        _credit(from, to, id, amount, data);
    }

    function safeBatchTransferFrom(
        address from,
        address to,
        uint256[] calldata ids,
        uint256[] calldata amounts,
        bytes calldata data
    ) public virtual {
        require(msg.sender == from || isApprovedForAll[from][msg.sender]);
        balanceOf[from][ids[0]] -= amounts[0];
        _credit(from, to, ids[0], amounts[0], data);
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
        balanceOf[from][id] -= amount;
    }

    function _batchBurn(address from, uint256[] memory ids, uint256[] memory amounts) internal virtual {
        balanceOf[from][ids[0]] -= amounts[0];
    }

    function _credit(address from, address to, uint256 id, uint256 amount, bytes memory data) private {
        balanceOf[to][id] += amount;
        if (to.code.length > 0) {
            require(ERC1155TokenReceiver(to).onERC1155Received(msg.sender, from, id, amount, data) == 0xf23a6e61);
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
