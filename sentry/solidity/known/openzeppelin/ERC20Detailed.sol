import "./IERC20.sol";

abstract contract ERC20Detailed is IERC20 {
    uint8 private _decimals;

    constructor(string memory name_, string memory symbol_, uint8 decimals_) {
        _decimals = decimals_;
    }

    function decimals() public view returns (uint8) {
        return _decimals;
    }
}
