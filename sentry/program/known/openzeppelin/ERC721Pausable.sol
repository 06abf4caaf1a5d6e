import "./ERC721.sol";
import "./Pausable.sol";

abstract contract ERC721Pausable is ERC721, Pausable {
    function _update(address to, uint256 tokenId, address auth)
        internal
        virtual
        override
        whenNotPaused
        returns (address)
    {
        return super._update(to, tokenId, auth);
    }
}
