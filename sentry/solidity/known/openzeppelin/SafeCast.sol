// A conversion that reverts unless the value fits.
library SafeCast {
    function toUint8(uint256 value) internal pure returns (uint8 fitted) {
        require(value <= 2 ** 8 - 1);
        fitted = uint8(value);
    }

    function toUint16(uint256 value) internal pure returns (uint16 fitted) {
        require(value <= 2 ** 16 - 1);
        fitted = uint16(value);
    }

    function toUint24(uint256 value) internal pure returns (uint24 fitted) {
        require(value <= 2 ** 24 - 1);
        fitted = uint24(value);
    }

    function toUint32(uint256 value) internal pure returns (uint32 fitted) {
        require(value <= 2 ** 32 - 1);
        fitted = uint32(value);
    }

    function toUint40(uint256 value) internal pure returns (uint40 fitted) {
        require(value <= 2 ** 40 - 1);
        fitted = uint40(value);
    }

    function toUint48(uint256 value) internal pure returns (uint48 fitted) {
        require(value <= 2 ** 48 - 1);
        fitted = uint48(value);
    }

    function toUint64(uint256 value) internal pure returns (uint64 fitted) {
        require(value <= 2 ** 64 - 1);
        fitted = uint64(value);
    }

    function toUint80(uint256 value) internal pure returns (uint80 fitted) {
        require(value <= 2 ** 80 - 1);
        fitted = uint80(value);
    }

    function toUint88(uint256 value) internal pure returns (uint88 fitted) {
        require(value <= 2 ** 88 - 1);
        fitted = uint88(value);
    }

    function toUint96(uint256 value) internal pure returns (uint96 fitted) {
        require(value <= 2 ** 96 - 1);
        fitted = uint96(value);
    }

    function toUint104(uint256 value) internal pure returns (uint104 fitted) {
        require(value <= 2 ** 104 - 1);
        fitted = uint104(value);
    }

    function toUint112(uint256 value) internal pure returns (uint112 fitted) {
        require(value <= 2 ** 112 - 1);
        fitted = uint112(value);
    }

    function toUint120(uint256 value) internal pure returns (uint120 fitted) {
        require(value <= 2 ** 120 - 1);
        fitted = uint120(value);
    }

    function toUint128(uint256 value) internal pure returns (uint128 fitted) {
        require(value <= 2 ** 128 - 1);
        fitted = uint128(value);
    }

    function toUint160(uint256 value) internal pure returns (uint160 fitted) {
        require(value <= 2 ** 160 - 1);
        fitted = uint160(value);
    }

    function toUint192(uint256 value) internal pure returns (uint192 fitted) {
        require(value <= 2 ** 192 - 1);
        fitted = uint192(value);
    }

    function toUint208(uint256 value) internal pure returns (uint208 fitted) {
        require(value <= 2 ** 208 - 1);
        fitted = uint208(value);
    }

    function toUint216(uint256 value) internal pure returns (uint216 fitted) {
        require(value <= 2 ** 216 - 1);
        fitted = uint216(value);
    }

    function toUint224(uint256 value) internal pure returns (uint224 fitted) {
        require(value <= 2 ** 224 - 1);
        fitted = uint224(value);
    }

    function toUint240(uint256 value) internal pure returns (uint240 fitted) {
        require(value <= 2 ** 240 - 1);
        fitted = uint240(value);
    }

    function toUint248(uint256 value) internal pure returns (uint248 fitted) {
        require(value <= 2 ** 248 - 1);
        fitted = uint248(value);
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

    function toUint256(int256 value) internal pure returns (uint256 fitted) {
        require(value >= 0);
        fitted = uint256(value);
    }

    function toInt256(uint256 value) internal pure returns (int256 fitted) {
        require(value < 2 ** 255);
        fitted = int256(value);
    }
}
