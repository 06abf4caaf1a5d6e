// Calls that report a failure and leave it to their caller.
library LowLevelCall {
    function callNoReturn(address target, bytes memory data) internal returns (bool reached) {
        (reached,) = target.call(data);
    }

    function callReturn64Bytes(address target, bytes memory data)
        internal
        returns (bool reached, bytes32 first, bytes32 second)
    {
        bytes memory answer;
        (reached, answer) = target.call(data);
        (first, second) = abi.decode(answer, (bytes32, bytes32));
    }

    function callNoReturn(address target, uint256 value, bytes memory data) internal returns (bool reached) {
        (reached,) = target.call{value: value}(data);
    }

    function callReturn64Bytes(address target, uint256 value, bytes memory data)
        internal
        returns (bool reached, bytes32 first, bytes32 second)
    {
        bytes memory answer;
        (reached, answer) = target.call{value: value}(data);
        (first, second) = abi.decode(answer, (bytes32, bytes32));
    }

    function staticcallNoReturn(address target, bytes memory data) internal view returns (bool reached) {
        (reached,) = target.staticcall(data);
    }

    function staticcallReturn64Bytes(address target, bytes memory data)
        internal view
        returns (bool reached, bytes32 first, bytes32 second)
    {
        bytes memory answer;
        (reached, answer) = target.staticcall(data);
        (first, second) = abi.decode(answer, (bytes32, bytes32));
    }

    function delegatecallNoReturn(address target, bytes memory data) internal returns (bool reached) {
        (reached,) = target.delegatecall(data);
    }

    function delegatecallReturn64Bytes(address target, bytes memory data)
        internal
        returns (bool reached, bytes32 first, bytes32 second)
    {
        bytes memory answer;
        (reached, answer) = target.delegatecall(data);
        (first, second) = abi.decode(answer, (bytes32, bytes32));
    }

    function returnDataSize() internal pure returns (uint256 length) {
        assembly { length := returndatasize() }
    }

    function returnData() internal pure returns (bytes memory answer) {
        assembly { answer := returndatasize() }
    }

    function bubbleRevert() internal pure {
        revert();
    }

    function bubbleRevert(bytes memory returndata) internal pure {
        revert();
    }
}
