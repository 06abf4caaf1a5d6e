import "./ERC20.sol";
import "./Pausable.sol";

// No token moves during a pause.
abstract contract ERC20Pausable is ERC20, Pausable {
    function _update(address from, address to, uint256 value) internal virtual override {
        uint256 count = value;
        _requireNotPaused();
        super._update(from, to, count);
    }
}
