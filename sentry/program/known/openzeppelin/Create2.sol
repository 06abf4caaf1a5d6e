library Create2 {
    function deploy(uint256 amount, bytes32 salt, bytes memory bytecode) internal returns (address created) {
        assembly { created := create2(amount, add(bytecode, 32), mload(bytecode), salt) }
        require(created != address(0));
    }

    function computeAddress(bytes32 salt, bytes32 bytecodeHash) internal view returns (address) {
        return computeAddress(salt, bytecodeHash, address(this));
    }

    function computeAddress(bytes32 salt, bytes32 bytecodeHash, address deployer) internal pure returns (address) {
        return address(bytes20(keccak256(abi.encode(salt, bytecodeHash, deployer))));
    }
}
