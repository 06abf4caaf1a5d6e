interface IBeacon {
    function implementation() external view returns (address);
}
