// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Ledger {
    mapping(address => uint256) public held;
    bool private busy;

    modifier alone() {
        require(!busy);
        busy = true;
        _;
        busy = false;
    }

    function add() external payable {
        require(msg.value == 0.25 ether);
        held[msg.sender] += msg.value;
    }

    function give(address to, uint256 amount) external {
        held[msg.sender] -= amount;
        held[to] += amount;
    }

    function leave() external alone {
        (bool ok,) = msg.sender.call{value: held[msg.sender]}("");
        require(ok);
        held[msg.sender] = 0;
    }
}
