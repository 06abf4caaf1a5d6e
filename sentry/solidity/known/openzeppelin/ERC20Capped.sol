import "./ERC20.sol";

// Keeps the cap for its heirs to read.
abstract contract ERC20Capped is ERC20 {
    uint256 private immutable _cap;

    constructor(uint256 cap_) {
        _cap = cap_;
    }

    function cap() public view virtual returns (uint256 most) {
        most = _cap;
    }
}
