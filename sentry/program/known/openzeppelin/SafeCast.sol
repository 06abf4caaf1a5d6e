library SafeCast {
    function toUint8(uint256 value) internal pure returns (uint8) {
        require(value <= type(uint8).max);
        return uint8(value);
    }

    function toUint16(uint256 value) internal pure returns (uint16) {
        require(value <= type(uint16).max);
        return uint16(value);
    }

    function toUint24(uint256 value) internal pure returns (uint24) {
        require(value <= type(uint24).max);
        return uint24(value);
    }

    function toUint32(uint256 value) internal pure returns (uint32) {
        require(value <= type(uint32).max);
        return uint32(value);
    }

    function toUint40(uint256 value) internal pure returns (uint40) {
        require(value <= type(uint40).max);
        return uint40(value);
    }

    function toUint48(uint256 value) internal pure returns (uint48) {
        require(value <= type(uint48).max);
        return uint48(value);
    }

    function toUint64(uint256 value) internal pure returns (uint64) {
        require(value <= type(uint64).max);
        return uint64(value);
    }

    function toUint80(uint256 value) internal pure returns (uint80) {
        require(value <= type(uint80).max);
        return uint80(value);
    }

    function toUint88(uint256 value) internal pure returns (uint88) {
        require(value <= type(uint88).max);
        return uint88(value);
    }

    function toUint96(uint256 value) internal pure returns (uint96) {
        require(value <= type(uint96).max);
        return uint96(value);
    }

    function toUint104(uint256 value) internal pure returns (uint104) {
        require(value <= type(uint104).max);
        return uint104(value);
    }

    function toUint112(uint256 value) internal pure returns (uint112) {
        require(value <= type(uint112).max);
        return uint112(value);
    }

    function toUint120(uint256 value) internal pure returns (uint120) {
        require(value <= type(uint120).max);
        return uint120(value);
    }

    function toUint128(uint256 value) internal pure returns (uint128) {
        require(value <= type(uint128).max);
        return uint128(value);
    }

    function toUint160(uint256 value) internal pure returns (uint160) {
        require(value <= type(uint160).max);
        return uint160(value);
    }

    function toUint192(uint256 value) internal pure returns (uint192) {
        require(value <= type(uint192).max);
        return uint192(value);
    }

    function toUint208(uint256 value) internal pure returns (uint208) {
        require(value <= type(uint208).max);
        return uint208(value);
    }

    function toUint216(uint256 value) internal pure returns (uint216) {
        require(value <= type(uint216).max);
        return uint216(value);
    }

    function toUint224(uint256 value) internal pure returns (uint224) {
        require(value <= type(uint224).max);
        return uint224(value);
    }

    function toUint240(uint256 value) internal pure returns (uint240) {
        require(value <= type(uint240).max);
        return uint240(value);
    }

    function toUint248(uint256 value) internal pure returns (uint248) {
        require(value <= type(uint248).max);
        return uint248(value);
    }

    function toInt8(int256 value) internal pure returns (int8 narrow) {
        narrow = int8(value);
        require(narrow == value);
    }

    function toInt16(int256 value) internal pure returns (int16 narrow) {
        narrow = int16(value);
        require(narrow == value);
    }

    function toInt24(int256 value) internal pure returns (int24 narrow) {
        narrow = int24(value);
        require(narrow == value);
    }

    function toInt32(int256 value) internal pure returns (int32 narrow) {
        narrow = int32(value);
        require(narrow == value);
    }

    function toInt64(int256 value) internal pure returns (int64 narrow) {
        narrow = int64(value);
        require(narrow == value);
    }

    function toInt96(int256 value) internal pure returns (int96 narrow) {
        narrow = int96(value);
        require(narrow == value);
    }

    function toInt128(int256 value) internal pure returns (int128 narrow) {
        narrow = int128(value);
        require(narrow == value);
    }

    function toUint256(int256 value) internal pure returns (uint256) {
        require(value >= 0);
        return uint256(value);
    }

    function toInt256(uint256 value) internal pure returns (int256) {
        require(value < 2 ** 255);
        return int256(value);
    }
}
