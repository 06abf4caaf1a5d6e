library SafeCastLib {
    function toUint8(uint256 x) internal pure returns (uint8) {
        require(x <= type(uint8).max);
        return uint8(x);
    }

    function toUint16(uint256 x) internal pure returns (uint16) {
        require(x <= type(uint16).max);
        return uint16(x);
    }

    function toUint24(uint256 x) internal pure returns (uint24) {
        require(x <= type(uint24).max);
        return uint24(x);
    }

    function toUint32(uint256 x) internal pure returns (uint32) {
        require(x <= type(uint32).max);
        return uint32(x);
    }

    function toUint40(uint256 x) internal pure returns (uint40) {
        require(x <= type(uint40).max);
        return uint40(x);
    }

    function toUint48(uint256 x) internal pure returns (uint48) {
        require(x <= type(uint48).max);
        return uint48(x);
    }

    function toUint64(uint256 x) internal pure returns (uint64) {
        require(x <= type(uint64).max);
        return uint64(x);
    }

    function toUint96(uint256 x) internal pure returns (uint96) {
        require(x <= type(uint96).max);
        return uint96(x);
    }

    function toUint112(uint256 x) internal pure returns (uint112) {
        require(x <= type(uint112).max);
        return uint112(x);
    }

    function toUint128(uint256 x) internal pure returns (uint128) {
        require(x <= type(uint128).max);
        return uint128(x);
    }

    function toUint160(uint256 x) internal pure returns (uint160) {
        require(x <= type(uint160).max);
        return uint160(x);
    }

    function toUint192(uint256 x) internal pure returns (uint192) {
        require(x <= type(uint192).max);
        return uint192(x);
    }

    function toUint224(uint256 x) internal pure returns (uint224) {
        require(x <= type(uint224).max);
        return uint224(x);
    }

    function toUint256(int256 x) internal pure returns (uint256) {
        require(x >= 0);
        return uint256(x);
    }

    function toInt256(uint256 x) internal pure returns (int256) {
        require(x < 2 ** 255);
        return int256(x);
    }
}
