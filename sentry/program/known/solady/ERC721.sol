import {IERC721Receiver} from "../openzeppelin/IERC721Receiver.sol";

abstract contract ERC721 {
    mapping(uint256 => address) private _owners;
    mapping(address => uint256) private _balances;
    mapping(uint256 => address) private _approved;
    mapping(address => mapping(address => bool)) private _operators;

    function ownerOf(uint256 id) public view virtual returns (address) {
        return _owners[id];
    }

    function balanceOf(address owner) public view virtual returns (uint256) {
        return _balances[owner];
    }

    function getApproved(uint256 id) public view virtual returns (address) {
        return _approved[id];
    }

    function isApprovedForAll(address owner, address operator) public view virtual returns (bool) {
        return _operators[owner][operator];
    }

    function approve(address account, uint256 id) public payable virtual {
        require(msg.sender == _owners[id] || _operators[_owners[id]][msg.sender]);
        _approved[id] = account;
    }

    function setApprovalForAll(address operator, bool isApproved) public virtual {
        _operators[msg.sender][operator] = isApproved;
    }

    function transferFrom(address from, address to, uint256 id) public payable virtual {
        require(_isApprovedOrOwner(msg.sender, id));
        _transfer(from, to, id);
    }

    function safeTransferFrom(address from, address to, uint256 id) public payable virtual {
        transferFrom(from, to, id);
        _notify(from, to, id, "");
    }

    function safeTransferFrom(address from, address to, uint256 id, bytes calldata data) public payable virtual {
        transferFrom(from, to, id);
        _notify(from, to, id, data);
    }

    function _exists(uint256 id) internal view virtual returns (bool) {
        return _owners[id] != address(0);
    }

    function _ownerOf(uint256 id) internal view virtual returns (address) {
        return _owners[id];
    }

    function _isApprovedOrOwner(address account, uint256 id) internal view virtual returns (bool) {
        return account == _owners[id] || _operators[_owners[id]][account] || account == _approved[id];
    }

    function _mint(address to, uint256 id) internal virtual {
        require(!_exists(id));
        _move(address(0), to, id);
    }

    function _burn(uint256 id) internal virtual {
        require(_exists(id));
        _move(_owners[id], address(0), id);
    }

    function _burn(address by, uint256 id) internal virtual {
        require(by == address(0) || _isApprovedOrOwner(by, id));
        _burn(id);
    }

    function _transfer(address from, address to, uint256 id) internal virtual {
        require(_owners[id] == from);
        _move(from, to, id);
    }

    function _safeMint(address to, uint256 id) internal virtual {
        _safeMint(to, id, "");
    }

    function _safeMint(address to, uint256 id, bytes memory data) internal virtual {
        _mint(to, id);
        _notify(address(0), to, id, data);
    }

    function _safeTransfer(address from, address to, uint256 id) internal virtual {
        _transfer(from, to, id);
        _notify(from, to, id, "");
    }
    function _beforeTokenTransfer(address from, address to, uint256 id) internal virtual {}
    function _afterTokenTransfer(address from, address to, uint256 id) internal virtual {}

    function _move(address from, address to, uint256 id) private {
        _beforeTokenTransfer(from, to, id);
        _balances[from] -= 1;
        _balances[to] += 1;
        _owners[id] = to;
        delete _approved[id];
        _afterTokenTransfer(from, to, id);
    }

    function _notify(address from, address to, uint256 id, bytes memory data) private {
        if (to.code.length > 0) {
            require(IERC721Receiver(to).onERC721Received(msg.sender, from, id, data) == 0x150b7a02);
        }
    }
}
