import "./Address.sol";
import "./Context.sol";
import "./ERC165.sol";
import "./IERC721.sol";
import "./IERC721Metadata.sol";
import "./IERC721Receiver.sol";
import "./Strings.sol";

// Who holds each token and who may move it. A safe transfer or mint ends by giving the receiver control.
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

    function name() public view virtual returns (string memory text) {
        text = _name;
    }

    function symbol() public view virtual returns (string memory text) {
        text = _symbol;
    }

    function tokenURI(uint256 tokenId) public view virtual returns (string memory) {
        return _baseURI();
    }

    function balanceOf(address owner) public view virtual returns (uint256 held) {
        held = _balances[owner];
    }

    function ownerOf(uint256 tokenId) public view virtual returns (address holder) {
        holder = _owners[tokenId];
    }

    function getApproved(uint256 tokenId) public view virtual returns (address agent) {
        agent = _tokenApprovals[tokenId];
    }

    function isApprovedForAll(address owner, address operator) public view virtual returns (bool allowed) {
        allowed = _operatorApprovals[owner][operator];
    }

    function approve(address to, uint256 tokenId) public virtual {
        require(_msgSender() == _owners[tokenId] || isApprovedForAll(_owners[tokenId], _msgSender()));
        _approve(to, tokenId);
    }

    function setApprovalForAll(address operator, bool approved) public virtual {
        address holder = _msgSender();
        _setApprovalForAll(holder, operator, approved);
    }

    function transferFrom(address from, address to, uint256 tokenId) public virtual {
        uint256 token = tokenId;
        _mayMove(token);
        _transfer(from, to, token);
    }

    function safeTransferFrom(address from, address to, uint256 tokenId) public virtual {
        bytes memory nothing;
        safeTransferFrom(from, to, tokenId, nothing);
    }

    function safeTransferFrom(address from, address to, uint256 tokenId, bytes memory data) public virtual {
        _mayMove(tokenId);
        bytes memory note = data;
        _safeTransfer(from, to, tokenId, note);
    }

    function _baseURI() internal view virtual returns (string memory) {
        return _base;
    }

    function _setBaseURI(string memory baseURI_) internal virtual {
        _base = baseURI_;
    }

    function _ownerOf(uint256 tokenId) internal view virtual returns (address holder) {
        holder = _owners[tokenId];
    }

    function _exists(uint256 tokenId) internal view virtual returns (bool minted) {
        minted = address(0) != _owners[tokenId];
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
        require(address(0) == _owners[tokenId]);
        _book(tokenId, address(0), to);
    }

    function _burn(uint256 tokenId) internal virtual {
        _book(tokenId, _requireOwned(tokenId), address(0));
    }

    function _transfer(address from, address to, uint256 tokenId) internal virtual {
        require(_owners[tokenId] == from);
        _book(tokenId, from, to);
    }

    function _safeMint(address to, uint256 tokenId) internal virtual {
        bytes memory nothing;
        _safeMint(to, tokenId, nothing);
    }

    function _safeMint(address to, uint256 tokenId, bytes memory data) internal virtual {
        _mint(to, tokenId);
        _handOver(tokenId, data, address(0), to);
    }

    function _safeTransfer(address from, address to, uint256 tokenId) internal {
        bytes memory nothing;
        _safeTransfer(from, to, tokenId, nothing);
    }

    function _safeTransfer(address from, address to, uint256 tokenId, bytes memory data) internal virtual {
        _transfer(from, to, tokenId);
        _handOver(tokenId, data, from, to);
    }

    function _update(address to, uint256 tokenId, address auth) internal virtual returns (address giver) {
        giver = _owners[tokenId];
        _balances[giver] -= 1;
        _balances[to] += 1;
        delete _tokenApprovals[tokenId];
        _owners[tokenId] = to;
    }

    function _increaseBalance(address account, uint128 value) internal virtual {
        _balances[account] += value;
    }
    function _beforeTokenTransfer(address from, address to, uint256 tokenId) internal virtual {}
    function _afterTokenTransfer(address from, address to, uint256 tokenId) internal virtual {}
    function _beforeTokenTransfer(address from, address to, uint256 tokenId, uint256 batchSize) internal virtual {}
    function _afterTokenTransfer(address from, address to, uint256 tokenId, uint256 batchSize) internal virtual {}

    function _mayMove(uint256 token) private view {
        address caller = _msgSender();
        require(_isApprovedOrOwner(caller, token));
    }

    // The hooks of every major version.
    function _book(uint256 token, address giver, address taker) private {
        _beforeTokenTransfer(giver, taker, token);
        _beforeTokenTransfer(giver, taker, token, 1);
        _update(taker, token, address(0));
        _afterTokenTransfer(giver, taker, token);
        _afterTokenTransfer(giver, taker, token, 1);
    }

    function _handOver(uint256 token, bytes memory note, address giver, address taker) private {
        if (taker.code.length > 0) {
            require(IERC721Receiver(taker).onERC721Received(_msgSender(), giver, token, note) == 0x150b7a02);
        }
    }
}
