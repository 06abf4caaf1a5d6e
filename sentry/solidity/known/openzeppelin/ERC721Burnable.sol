import "./Context.sol";
import "./ERC721.sol";

abstract contract ERC721Burnable is Context, ERC721 {
    function burn(uint256 tokenId) public virtual {
        require(_isApprovedOrOwner(_msgSender(), tokenId));
        _burn(tokenId);
    }
}
