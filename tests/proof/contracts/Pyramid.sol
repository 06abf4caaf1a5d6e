// SPDX-License-Identifier: MIT
pragma solidity ^0.4.19;

contract Pyramid {
    address private founder;
    uint256 private fees;

    function GrowingPyramid() public { // faulty
    function Pyramid() public { // fixed
        founder = msg.sender;
    }

    modifier founderOnly() {
        if (msg.sender == founder) _;
    }

    function() public payable {
        fees += msg.value / 10;
    }

    function collect() public founderOnly {
        founder.transfer(fees);
        fees = 0;
    }

    function handOver(address next) public founderOnly {
        founder = next;
    }
}
