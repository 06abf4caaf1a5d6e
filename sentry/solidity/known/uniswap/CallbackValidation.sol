import "./IUniswapV3Pool.sol";
import "./PoolAddress.sol";

// The caller must be the address that the factory derives from a pool's tokens and fee.
library CallbackValidation {
    function verifyCallback(address factory, address tokenA, address tokenB, uint24 fee)
        internal
        view
        returns (IUniswapV3Pool)
    {
        return _callerAs(PoolAddress.PoolKey(tokenA, tokenB, fee), factory);
    }

    function verifyCallback(address factory, PoolAddress.PoolKey memory key)
        internal
        view
        returns (IUniswapV3Pool)
    {
        return _callerAs(key, factory);
    }

    function _callerAs(PoolAddress.PoolKey memory claimed, address deployer) private view returns (IUniswapV3Pool) {
        address derived = PoolAddress.computeAddress(deployer, claimed);
        require(derived == msg.sender);
        return IUniswapV3Pool(derived);
    }
}
