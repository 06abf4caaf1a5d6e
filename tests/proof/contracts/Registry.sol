// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";

contract Registry is Ownable {
    struct Terms {
        uint64 fee;
        string name;
        address[] members;
    }

    address payable public payee;

    constructor(Terms memory, bytes32[2] memory) Ownable(msg.sender) {}

    function setPayee(address payable next) external {
        payee = next;
    }

    function flush() external onlyOwner {
        payee.transfer(address(this).balance);
    }
}
