// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Treasury {
    address public owner; // faulty
    address public owner = msg.sender; // fixed

    receive() external payable {}

    function initialize(address first) external {
        require(owner == address(0), "already initialised");
        owner = first;
    }

    function pay(address to, uint256 amount) external {
        require(msg.sender == owner, "not the owner");
        (bool sent,) = to.call{value: amount}("");
        require(sent, "not sent");
    }
}
