// Text that depends on the value; its characters are not modelled.
library Strings {
    function toString(uint256 value) internal pure returns (string memory outcome) {
        outcome = string(abi.encode(value));
    }

    function toHexString(uint256 value) internal pure returns (string memory outcome) {
        outcome = string(abi.encode(value));
    }

    function toHexString(uint256 value, uint256 length) internal pure returns (string memory outcome) {
        outcome = string(abi.encode(value, length));
    }
}
