library Clones {
    function clone(address implementation) internal returns (address instance) {
        assembly { instance := create(0, implementation, 55) }
    }

    function cloneDeterministic(address implementation, bytes32 salt) internal returns (address instance) {
        assembly { instance := create2(0, implementation, 55, salt) }
    }

    function predictDeterministicAddress(address implementation, bytes32 salt) internal view returns (address) {
        address maker = address(this);
        return address(bytes20(keccak256(abi.encode(implementation, salt, maker))));
    }

    function predictDeterministicAddress(address implementation, bytes32 salt, address deployer)
        internal
        pure
        returns (address)
    {
        return address(bytes20(keccak256(abi.encode(implementation, salt, deployer))));
    }
}
