// The little of a test framework that this project uses.
pragma solidity ^0.8.20;

interface Vm {
    function createSelectFork(string calldata) external returns (uint256);
    function deal(address, uint256) external;
    function ffi(string[] calldata) external returns (bytes memory);
    function mockCall(address, bytes calldata, bytes calldata) external;
    function prank(address) external;
    function store(address, bytes32, bytes32) external;
}

abstract contract Test {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    event log_named_uint(string key, uint256 value);
}
