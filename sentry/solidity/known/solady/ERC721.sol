import {IERC721Receiver} from "../openzeppelin/IERC721Receiver.sol";

// Who holds each token and who may move it. A safe transfer or mint ends by giving the receiver control.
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
        _handOver(id, "", from, to);
    }

    function safeTransferFrom(address from, address to, uint256 id, bytes calldata data) public payable virtual {
        transferFrom(from, to, id);
        _handOver(id, data, from, to);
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
        _book(id, address(0), to);
    }

    function _burn(uint256 id) internal virtual {
        require(_exists(id));
        _book(id, _owners[id], address(0));
    }

    function _burn(address by, uint256 id) internal virtual {
        require(by == address(0) || _isApprovedOrOwner(by, id));
        _burn(id);
    }

    function _transfer(address from, address to, uint256 id) internal virtual {
        require(_owners[id] == from);
        _book(id, from, to);
    }

    function _safeMint(address to, uint256 id) internal virtual {
        bytes memory nothing;
        _safeMint(to, id, nothing);
    }

    function _safeMint(address to, uint256 id, bytes memory data) internal virtual {
        _mint(to, id);
        _handOver(id, data, address(0), to);
    }

    function _safeTransfer(address from, address to, uint256 id) internal virtual {
        _transfer(from, to, id);
        _handOver(id, "", from, to);
    }
    function _beforeTokenTransfer(address from, address to, uint256 id) internal virtual {}
    function _afterTokenTransfer(address from, address to, uint256 id) internal virtual {}

    function _book(uint256 token, address giver, address taker) private {
        _beforeTokenTransfer(giver, taker, token);
        _balances[giver] -= 1;
        _balances[taker] += 1;
        _owners[token] = taker;
        delete _approved[token];
        _afterTokenTransfer(giver, taker, token);
    }

    function _handOver(uint256 token, bytes memory note, address giver, address taker) private {
        if (taker.code.length > 0) {
            require(IERC721Receiver(taker).onERC721Received(msg.sender, giver, token, note) == 0x150b7a02);
        }
    }
}
