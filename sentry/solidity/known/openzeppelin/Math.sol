library Math {
    enum Rounding {
        Floor,
        Ceil,
        Trunc,
        Expand,
        Down,
        Up,
        Zero
    }

    function max(uint256 a, uint256 b) internal pure returns (uint256) {
        return a > b ? a : b;
    }

    function min(uint256 a, uint256 b) internal pure returns (uint256) {
        return a < b ? a : b;
    }

    function average(uint256 a, uint256 b) internal pure returns (uint256) {
        return (a + b) >> 1;
    }

    function ceilDiv(uint256 a, uint256 b) internal pure returns (uint256) {
        return (a + b - 1) / b;
    }

    function mulDiv(uint256 x, uint256 y, uint256 denominator) internal pure returns (uint256) {
        return x * y / denominator;
    }

    function mulDiv(uint256 x, uint256 y, uint256 denominator, Rounding rounding) internal pure returns (uint256) {
        bool up = rounding == Rounding.Ceil || rounding == Rounding.Expand || rounding == Rounding.Up;
        return (x * y + (up ? denominator - 1 : 0)) / denominator;
    }

    function sqrt(uint256 a) internal pure returns (uint256) {
        return a >> 1;
    }

    function log2(uint256 a) internal pure returns (uint256) {
        return a >> 1;
    }

    function log10(uint256 a) internal pure returns (uint256) {
        return a >> 1;
    }
}
