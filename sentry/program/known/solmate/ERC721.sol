abstract contract ERC721 {
    string public name;
    string public symbol;
    mapping(uint256 => address) internal _ownerOf;
    mapping(address => uint256) internal _balanceOf;
    mapping(uint256 => address) public getApproved;
    mapping(address => mapping(address => bool)) public isApprovedForAll;

    constructor(string memory _name, string memory _symbol) {
        name = _name;
        symbol = _symbol;
    }
    function tokenURI(uint256 id) public view virtual returns (string memory);

    function ownerOf(uint256 id) public view virtual returns (address) {
        return _ownerOf[id];
    }

    function balanceOf(address owner) public view virtual returns (uint256) {
        return _balanceOf[owner];
    }

    function approve(address spender, uint256 id) public virtual {
        require(msg.sender == _ownerOf[id] || isApprovedForAll[_ownerOf[id]][msg.sender]);
        getApproved[id] = spender;
    }

    function setApprovalForAll(address operator, bool approved) public virtual {
        isApprovedForAll[msg.sender][operator] = approved;
    }

    function transferFrom(address from, address to, uint256 id) public virtual {
        require(from == _ownerOf[id]);
        require(msg.sender == from || isApprovedForAll[from][msg.sender] || msg.sender == getApproved[id]);
        _balanceOf[from]--;
        _balanceOf[to]++;
        _ownerOf[id] = to;
        delete getApproved[id];
    }

    function safeTransferFrom(address from, address to, uint256 id) public virtual {
        transferFrom(from, to, id);
        _notify(from, to, id, "");
    }

    function safeTransferFrom(address from, address to, uint256 id, bytes calldata data) public virtual {
        transferFrom(from, to, id);
        _notify(from, to, id, data);
    }

    function _mint(address to, uint256 id) internal virtual {
        require(_ownerOf[id] == address(0));
        _balanceOf[to]++;
        _ownerOf[id] = to;
    }

    function _burn(uint256 id) internal virtual {
        require(_ownerOf[id] != address(0));
        _balanceOf[_ownerOf[id]]--;
        delete _ownerOf[id];
        delete getApproved[id];
    }

    function _safeMint(address to, uint256 id) internal virtual {
        _mint(to, id);
        _notify(address(0), to, id, "");
    }

    function _safeMint(address to, uint256 id, bytes memory data) internal virtual {
        _mint(to, id);
        _notify(address(0), to, id, data);
    }

    function _notify(address from, address to, uint256 id, bytes memory data) private {
        if (to.code.length > 0) {
            require(ERC721TokenReceiver(to).onERC721Received(msg.sender, from, id, data) == 0x150b7a02);
        }
    }
}

abstract contract ERC721TokenReceiver {
    function onERC721Received(address, address, uint256, bytes calldata) external virtual returns (bytes4) {
        return 0x150b7a02;
    }
}
