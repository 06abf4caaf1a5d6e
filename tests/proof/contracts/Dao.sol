// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Dao {
    mapping(address => uint256) public credit;
    uint256 public total;

    function donate(address to) external payable {
        credit[to] += msg.value;
        total += msg.value;
    }

    function split() external {
        uint256 due = credit[msg.sender];
        require(due > 0, "nothing due");
        credit[msg.sender] = 0; // fixed
        (bool ok,) = msg.sender.call{value: due}("");
        require(ok, "not paid");
        credit[msg.sender] = 0; // faulty
    }
}
