// Products and quotients, with the direction of their rounding.
library FixedPointMathLib {
    uint256 internal constant WAD = 1e18;

    function mulDivDown(uint256 x, uint256 y, uint256 denominator) internal pure returns (uint256 outcome) {
        outcome = x * y / denominator;
    }

    function mulDivUp(uint256 x, uint256 y, uint256 denominator) internal pure returns (uint256 outcome) {
        outcome = (x * y + denominator - 1) / denominator;
    }

    function mulWadDown(uint256 x, uint256 y) internal pure returns (uint256 outcome) {
        outcome = x * y / WAD;
    }

    function divWadDown(uint256 x, uint256 y) internal pure returns (uint256 outcome) {
        outcome = x * WAD / y;
    }

    function mulWadUp(uint256 x, uint256 y) internal pure returns (uint256 outcome) {
        outcome = (x * y + WAD - 1) / WAD;
    }

    function divWadUp(uint256 x, uint256 y) internal pure returns (uint256 outcome) {
        outcome = (x * WAD + y - 1) / y;
    }

    function rpow(uint256 x, uint256 n, uint256 scalar) internal pure returns (uint256 outcome) {
        outcome = x ** n;
    }

    function sqrt(uint256 x) internal pure returns (uint256 outcome) {
        outcome = x >> 1;
    }
}
