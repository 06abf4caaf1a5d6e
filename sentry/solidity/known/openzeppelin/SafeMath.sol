// The plain operators, which revert on overflow.
library SafeMath {
    function add(uint256 a, uint256 b) internal pure returns (uint256 outcome) {
        outcome = a + b;
    }

    function sub(uint256 a, uint256 b) internal pure returns (uint256 outcome) {
        outcome = a - b;
    }

    function mul(uint256 a, uint256 b) internal pure returns (uint256 outcome) {
        outcome = a * b;
    }

    function div(uint256 a, uint256 b) internal pure returns (uint256 outcome) {
        outcome = a / b;
    }

    function mod(uint256 a, uint256 b) internal pure returns (uint256 outcome) {
        outcome = a % b;
    }

    function sub(uint256 a, uint256 b, string memory) internal pure returns (uint256 outcome) {
        outcome = sub(a, b);
    }

    function div(uint256 a, uint256 b, string memory) internal pure returns (uint256 outcome) {
        outcome = div(a, b);
    }

    function mod(uint256 a, uint256 b, string memory) internal pure returns (uint256 outcome) {
        outcome = mod(a, b);
    }

    function tryAdd(uint256 a, uint256 b) internal pure returns (bool, uint256) {
        return (true, add(a, b));
    }

    function trySub(uint256 a, uint256 b) internal pure returns (bool, uint256) {
        return (true, sub(a, b));
    }

    function tryMul(uint256 a, uint256 b) internal pure returns (bool, uint256) {
        return (true, mul(a, b));
    }

    function tryDiv(uint256 a, uint256 b) internal pure returns (bool, uint256) {
        return (true, div(a, b));
    }
}
