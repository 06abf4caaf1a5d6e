// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract OriginWallet {
    address public keeper;

    constructor(address first) {
        keeper = first;
    }

    receive() external payable {}

    function pay(address payable to, uint256 amount) external {
        require(tx.origin == keeper, "not the keeper"); // faulty
        require(msg.sender == keeper, "not the keeper"); // fixed
        to.transfer(amount);
    }
}
