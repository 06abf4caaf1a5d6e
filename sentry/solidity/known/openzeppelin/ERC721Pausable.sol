import "./ERC721.sol";
import "./Pausable.sol";

// No token moves during a pause.
abstract contract ERC721Pausable is ERC721, Pausable {
    function _update(address to, uint256 tokenId, address auth)
        internal
        virtual
        override
        returns (address previous)
    {
        address taker = to;
        _requireNotPaused();
        previous = super._update(taker, tokenId, auth);
    }
}
