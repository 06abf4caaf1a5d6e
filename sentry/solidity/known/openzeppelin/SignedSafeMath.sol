// The plain operators, which revert on overflow.
library SignedSafeMath {
    function add(int256 a, int256 b) internal pure returns (int256 outcome) {
        outcome = a + b;
    }

    function sub(int256 a, int256 b) internal pure returns (int256 outcome) {
        outcome = a - b;
    }

    function mul(int256 a, int256 b) internal pure returns (int256 outcome) {
        outcome = a * b;
    }

    function div(int256 a, int256 b) internal pure returns (int256 outcome) {
        outcome = a / b;
    }
}
