import "./Address.sol";
import "./Context.sol";
import "./ERC165.sol";
import "./IERC721.sol";
import "./IERC721Metadata.sol";
import "./IERC721Receiver.sol";
import "./Strings.sol";

contract ERC721 is Context, ERC165, IERC721, IERC721Metadata {
    mapping(uint256 => address) private _owners;
    mapping(address => uint256) private _balances;
    mapping(uint256 => address) private _tokenApprovals;
    mapping(address => mapping(address => bool)) private _operatorApprovals;
    string private _name;
    string private _symbol;
    string private _base;

    constructor(string memory name_, string memory symbol_) {
        _name = name_;
        _symbol = symbol_;
    }

    function name() public view virtual returns (string memory) {
        return _name;
    }

    function symbol() public view virtual returns (string memory) {
        return _symbol;
    }

    function tokenURI(uint256 tokenId) public view virtual returns (string memory) {
        return _baseURI();
    }

    function balanceOf(address owner) public view virtual returns (uint256) {
        return _balances[owner];
    }

    function ownerOf(uint256 tokenId) public view virtual returns (address) {
        return _owners[tokenId];
    }

    function getApproved(uint256 tokenId) public view virtual returns (address) {
        return _tokenApprovals[tokenId];
    }

    function isApprovedForAll(address owner, address operator) public view virtual returns (bool) {
        return _operatorApprovals[owner][operator];
    }

    function approve(address to, uint256 tokenId) public virtual {
        require(_msgSender() == _owners[tokenId] || isApprovedForAll(_owners[tokenId], _msgSender()));
        _approve(to, tokenId);
    }

    function setApprovalForAll(address operator, bool approved) public virtual {
        _setApprovalForAll(_msgSender(), operator, approved);
    }

    function transferFrom(address from, address to, uint256 tokenId) public virtual {
        require(_isApprovedOrOwner(_msgSender(), tokenId));
        _transfer(from, to, tokenId);
    }

    function safeTransferFrom(address from, address to, uint256 tokenId) public virtual {
        safeTransferFrom(from, to, tokenId, "");
    }

    function safeTransferFrom(address from, address to, uint256 tokenId, bytes memory data) public virtual {
        require(_isApprovedOrOwner(_msgSender(), tokenId));
        _safeTransfer(from, to, tokenId, data);
    }

    function _baseURI() internal view virtual returns (string memory) {
        return _base;
    }

    function _setBaseURI(string memory baseURI_) internal virtual {
        _base = baseURI_;
    }

    function _ownerOf(uint256 tokenId) internal view virtual returns (address) {
        return _owners[tokenId];
    }

    function _exists(uint256 tokenId) internal view virtual returns (bool) {
        return _owners[tokenId] != address(0);
    }

    function _requireMinted(uint256 tokenId) internal view virtual {
        require(_exists(tokenId));
    }

    function _requireOwned(uint256 tokenId) internal view returns (address) {
        require(_exists(tokenId));
        return _owners[tokenId];
    }

    function _isApprovedOrOwner(address spender, uint256 tokenId) internal view virtual returns (bool) {
        return _isAuthorized(_owners[tokenId], spender, tokenId);
    }

    function _isAuthorized(address owner, address spender, uint256 tokenId) internal view virtual returns (bool) {
        return spender == owner || isApprovedForAll(owner, spender) || _tokenApprovals[tokenId] == spender;
    }

    function _checkAuthorized(address owner, address spender, uint256 tokenId) internal view virtual {
        require(_isAuthorized(owner, spender, tokenId));
    }

    function _approve(address to, uint256 tokenId) internal virtual {
        _tokenApprovals[tokenId] = to;
    }

    function _setApprovalForAll(address owner, address operator, bool approved) internal virtual {
        _operatorApprovals[owner][operator] = approved;
    }

    function _mint(address to, uint256 tokenId) internal virtual {
        require(_owners[tokenId] == address(0));
        _move(address(0), to, tokenId);
    }

    function _burn(uint256 tokenId) internal virtual {
        _move(_requireOwned(tokenId), address(0), tokenId);
    }

    function _transfer(address from, address to, uint256 tokenId) internal virtual {
        require(_owners[tokenId] == from);
        _move(from, to, tokenId);
    }

    function _safeMint(address to, uint256 tokenId) internal virtual {
        _safeMint(to, tokenId, "");
    }

    function _safeMint(address to, uint256 tokenId, bytes memory data) internal virtual {
        _mint(to, tokenId);
        _notify(address(0), to, tokenId, data);
    }

    function _safeTransfer(address from, address to, uint256 tokenId) internal {
        _safeTransfer(from, to, tokenId, "");
    }

    function _safeTransfer(address from, address to, uint256 tokenId, bytes memory data) internal virtual {
        _transfer(from, to, tokenId);
        _notify(from, to, tokenId, data);
    }

    function _update(address to, uint256 tokenId, address auth) internal virtual returns (address from) {
        from = _owners[tokenId];
        _balances[from] -= 1;
        _balances[to] += 1;
        _owners[tokenId] = to;
        delete _tokenApprovals[tokenId];
    }

    function _increaseBalance(address account, uint128 value) internal virtual {
        _balances[account] += value;
    }
    function _beforeTokenTransfer(address from, address to, uint256 tokenId) internal virtual {}
    function _afterTokenTransfer(address from, address to, uint256 tokenId) internal virtual {}
    function _beforeTokenTransfer(address from, address to, uint256 tokenId, uint256 batchSize) internal virtual {}
    function _afterTokenTransfer(address from, address to, uint256 tokenId, uint256 batchSize) internal virtual {}

    function _move(address from, address to, uint256 tokenId) private {
        _beforeTokenTransfer(from, to, tokenId);
        _beforeTokenTransfer(from, to, tokenId, 1);
        _update(to, tokenId, address(0));
        _afterTokenTransfer(from, to, tokenId);
        _afterTokenTransfer(from, to, tokenId, 1);
    }

    function _notify(address from, address to, uint256 tokenId, bytes memory data) private {
        if (to.code.length > 0) {
            require(IERC721Receiver(to).onERC721Received(_msgSender(), from, tokenId, data) == 0x150b7a02);
        }
    }
}
