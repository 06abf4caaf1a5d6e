import "./AggregatorV2V3Interface.sol";

interface FeedRegistryInterface {
    function decimals(address base, address quote) external view returns (uint8);
    function getFeed(address base, address quote) external view returns (AggregatorV2V3Interface);
    function latestAnswer(address base, address quote) external view returns (int256 answer);
    function latestRoundData(address base, address quote)
        external
        view
        returns (uint80 roundId, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredInRound);
}
