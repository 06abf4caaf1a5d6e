library PoolAddress {
    struct PoolKey {
        address token0;
        address token1;
        uint24 fee;
    }

    function getPoolKey(address tokenA, address tokenB, uint24 fee) internal pure returns (PoolKey memory) {
        return PoolKey(tokenA, tokenB, fee);
    }

    function computeAddress(address factory, PoolKey memory key) internal pure returns (address pool) {
        return address(bytes20(keccak256(abi.encode(factory, key))));
    }
}
