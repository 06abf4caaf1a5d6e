import "./FullMath.sol";
import "./IUniswapV3Pool.sol";
import "./TickMath.sol";

library OracleLibrary {
    function consult(address pool, uint32 secondsAgo)
        internal
        view
        returns (int24 arithmeticMeanTick, uint128 harmonicMeanLiquidity)
    {
        (int56[] memory ticks,) = IUniswapV3Pool(pool).observe([secondsAgo, 0]);
        assembly { arithmeticMeanTick := ticks }
    }

    function getQuoteAtTick(int24 tick, uint128 baseAmount, address baseToken, address quoteToken)
        internal
        pure
        returns (uint256)
    {
        return FullMath.mulDiv(TickMath.getSqrtRatioAtTick(tick), baseAmount, 2 ** 96);
    }
}
