library Create2 {
    function deploy(uint256 amount, bytes32 salt, bytes memory bytecode) internal returns (address created) {
        assembly { created := create2(amount, bytecode, 32, salt) }
        require(created != address(0));
    }

    function computeAddress(bytes32 salt, bytes32 bytecodeHash) internal view returns (address) {
        address maker = address(this);
        return computeAddress(salt, bytecodeHash, maker);
    }

    function computeAddress(bytes32 salt, bytes32 bytecodeHash, address deployer) internal pure returns (address) {
        return address(bytes20(keccak256(abi.encode(salt, bytecodeHash, deployer))));
    }
}
