// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Bank {
    mapping(address => uint256) public balances;

    function deposit() external payable {
        balances[msg.sender] += msg.value;
    }

    function withdraw() external {
        uint256 due = balances[msg.sender];
        balances[msg.sender] = 0; // fixed
        (bool sent,) = msg.sender.call{value: due}("");
        require(sent, "not sent");
        balances[msg.sender] = 0; // faulty
    }
}
