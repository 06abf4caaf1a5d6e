// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Treasury {
    address public steward;
    bool private ready;
    address private immutable creator = msg.sender; // fixed

    receive() external payable {}

    function initialize(address first) external {
        require(msg.sender == creator, "not the creator"); // fixed
        require(!ready, "already set up");
        ready = true;
        steward = first;
    }

    function sweep(address payable to) external {
        require(msg.sender == steward, "not the steward");
        to.transfer(address(this).balance);
    }
}
