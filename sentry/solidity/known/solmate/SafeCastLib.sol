library SafeCastLib {
    function safeCastTo8(uint256 x) internal pure returns (uint8) {
        require(x <= type(uint8).max);
        return uint8(x);
    }

    function safeCastTo16(uint256 x) internal pure returns (uint16) {
        require(x <= type(uint16).max);
        return uint16(x);
    }

    function safeCastTo24(uint256 x) internal pure returns (uint24) {
        require(x <= type(uint24).max);
        return uint24(x);
    }

    function safeCastTo32(uint256 x) internal pure returns (uint32) {
        require(x <= type(uint32).max);
        return uint32(x);
    }

    function safeCastTo64(uint256 x) internal pure returns (uint64) {
        require(x <= type(uint64).max);
        return uint64(x);
    }

    function safeCastTo96(uint256 x) internal pure returns (uint96) {
        require(x <= type(uint96).max);
        return uint96(x);
    }

    function safeCastTo128(uint256 x) internal pure returns (uint128) {
        require(x <= type(uint128).max);
        return uint128(x);
    }

    function safeCastTo160(uint256 x) internal pure returns (uint160) {
        require(x <= type(uint160).max);
        return uint160(x);
    }

    function safeCastTo192(uint256 x) internal pure returns (uint192) {
        require(x <= type(uint192).max);
        return uint192(x);
    }

    function safeCastTo224(uint256 x) internal pure returns (uint224) {
        require(x <= type(uint224).max);
        return uint224(x);
    }

    function safeCastTo248(uint256 x) internal pure returns (uint248) {
        require(x <= type(uint248).max);
        return uint248(x);
    }
}
