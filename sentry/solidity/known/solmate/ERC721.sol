// Who holds each token and who may move it. A safe transfer or mint ends by giving the receiver control.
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
        address holder = msg.sender;
        isApprovedForAll[holder][operator] = approved;
    }

    function transferFrom(address from, address to, uint256 id) public virtual {
        address caller = msg.sender;
        require(_ownerOf[id] == from);
        require(caller == from || getApproved[id] == caller || isApprovedForAll[from][caller]);
        delete getApproved[id];
        _balanceOf[from] -= 1;
        _balanceOf[to] += 1;
        _ownerOf[id] = to;
    }

    function safeTransferFrom(address from, address to, uint256 id) public virtual {
        transferFrom(from, to, id);
        _handOver(id, "", from, to);
    }

    function safeTransferFrom(address from, address to, uint256 id, bytes calldata data) public virtual {
        transferFrom(from, to, id);
        _handOver(id, data, from, to);
    }

    function _mint(address to, uint256 id) internal virtual {
        require(_ownerOf[id] == address(0));
        _balanceOf[to]++;
        _ownerOf[id] = to;
    }

    function _burn(uint256 id) internal virtual {
        address holder = _ownerOf[id];
        require(holder != address(0));
        delete getApproved[id];
        _balanceOf[holder] -= 1;
        delete _ownerOf[id];
    }

    function _safeMint(address to, uint256 id) internal virtual {
        _mint(to, id);
        _handOver(id, "", address(0), to);
    }

    function _safeMint(address to, uint256 id, bytes memory data) internal virtual {
        _mint(to, id);
        _handOver(id, data, address(0), to);
    }

    function _handOver(uint256 token, bytes memory note, address giver, address taker) private {
        if (taker.code.length > 0) {
            require(ERC721TokenReceiver(taker).onERC721Received(msg.sender, giver, token, note) == 0x150b7a02);
        }
    }
}

abstract contract ERC721TokenReceiver {
    function onERC721Received(address, address, uint256, bytes calldata) external virtual returns (bytes4) {
        return 0x150b7a02;
    }
}
