pragma solidity ^0.8.20;

import {Market} from "./Market.sol";

contract Bank {
    Market public market;
    address public governor;
    mapping(address => uint256) public pledged;
    mapping(address => uint256) public debt;

    function initialize(Market market_, address governor_) external {
        require(governor == address(0));
        require(market_.decimals() == 8);
        market = market_;
        governor = governor_;
    }

    function pledge(address account, uint256 units) external {
        require(msg.sender == governor);
        pledged[account] += units;
    }

    function borrow(uint256 amount) external {
        debt[msg.sender] += amount;
        require(debt[msg.sender] <= pledged[msg.sender] * market.settledPrice());
        payable(msg.sender).transfer(amount);
    }
}
