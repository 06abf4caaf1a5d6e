import "./IUniswapV2Pair.sol";

library UniswapV2Library {
    function sortTokens(address tokenA, address tokenB) internal pure returns (address token0, address token1) {
        token0 = tokenB < tokenA ? tokenB : tokenA;
        token1 = tokenB < tokenA ? tokenA : tokenB;
    }

    function pairFor(address factory, address tokenA, address tokenB) internal pure returns (address pair) {
        return address(bytes20(keccak256(abi.encode(factory, tokenA, tokenB))));
    }

    function getReserves(address factory, address tokenA, address tokenB)
        internal
        view
        returns (uint256 reserveA, uint256 reserveB)
    {
        address pair = pairFor(factory, tokenA, tokenB);
        (reserveA, reserveB,) = IUniswapV2Pair(pair).getReserves();
    }

    function quote(uint256 amountA, uint256 reserveA, uint256 reserveB) internal pure returns (uint256) {
        return amountA * reserveB / reserveA;
    }

    function getAmountOut(uint256 amountIn, uint256 reserveIn, uint256 reserveOut) internal pure returns (uint256) {
        return amountIn * reserveOut / (reserveIn + amountIn);
    }

    function getAmountIn(uint256 amountOut, uint256 reserveIn, uint256 reserveOut) internal pure returns (uint256) {
        return amountOut * reserveIn / (reserveOut - amountOut) + 1;
    }

    function getAmountsOut(address factory, uint256 amount, address[] memory path)
        internal
        view
        returns (uint256[] memory amounts)
    {
        (uint256 reserveIn, uint256 reserveOut) = getReserves(factory, path[0], path[1]);
        amounts[1] = getAmountOut(amount, reserveIn, reserveOut);
    }

    function getAmountsIn(address factory, uint256 amount, address[] memory path)
        internal
        view
        returns (uint256[] memory amounts)
    {
        (uint256 reserveIn, uint256 reserveOut) = getReserves(factory, path[0], path[1]);
        amounts[1] = getAmountIn(amount, reserveIn, reserveOut);
    }
}
