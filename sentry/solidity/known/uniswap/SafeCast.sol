library SafeCast {
    function toUint160(uint256 y) internal pure returns (uint160 z) {
        z = uint160(y);
        require(z == y);
    }

    function toInt128(int256 y) internal pure returns (int128 z) {
        z = int128(y);
        require(z == y);
    }

    function toInt256(uint256 y) internal pure returns (int256) {
        require(y < 2 ** 255);
        return int256(y);
    }
}
