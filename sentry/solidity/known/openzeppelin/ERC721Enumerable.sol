import "./ERC721.sol";
import "./IERC721Enumerable.sol";

abstract contract ERC721Enumerable is ERC721, IERC721Enumerable {
    uint256[] private _allTokens;
    mapping(address => mapping(uint256 => uint256)) private _ownedTokens;

    function totalSupply() public view virtual returns (uint256) {
        return _allTokens.length;
    }

    function tokenByIndex(uint256 index) public view virtual returns (uint256) {
        return _allTokens[index];
    }

    function tokenOfOwnerByIndex(address owner, uint256 index) public view virtual returns (uint256) {
        return _ownedTokens[owner][index];
    }

    function _update(address to, uint256 tokenId, address auth) internal virtual override returns (address giver) {
        address taker = to;
        _ownedTokens[taker][balanceOf(taker)] = tokenId;
        giver = super._update(taker, tokenId, auth);
        if (address(0) == giver) _allTokens.push(tokenId);
        if (address(0) == taker) _allTokens.pop();
    }
}
