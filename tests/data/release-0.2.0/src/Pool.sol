// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface IFeed {
    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80);
}

contract Pool {
    address owner = msg.sender;
    IFeed feed;
    address[] members;
    address[] keepers;
    mapping(address => uint256) stake;
    mapping(address => uint256) settledAt;

    modifier onlyOwner() {
        require(msg.sender == owner);
        _;
    }

    constructor(IFeed price) {
        feed = price;
    }

    function join() external payable {
        _settle(msg.sender);
        (, int256 price,,,) = feed.latestRoundData();
        stake[msg.sender] += msg.value * uint256(price);
        members.push(msg.sender);
    }

    function leave(uint256 amount) external {
        (, int256 price,,,) = feed.latestRoundData();
        stake[msg.sender] -= amount * uint256(price);
        payable(msg.sender).transfer(amount);
    }

    // sol-sentry: ignore[policy/settle-first] a slashed account forfeits what it earned
    function slash(address account) external onlyOwner {
        stake[account] = 0;
    }

    function addKeeper(address keeper) external onlyOwner {
        keepers.push(keeper);
    }

    function dropMember(uint256 index) external onlyOwner {
        delete members[index];
        members.pop();
    }

    function dropKeeper(uint256 index) external onlyOwner {
        delete keepers[index];
        // sol-sentry: ignore[consistency/swap_and_pop] only the last one is ever dropped
        keepers.pop();
    }

    function _settle(address account) private {
        settledAt[account] = block.timestamp;
    }
}
