pragma solidity ^0.8.20;

contract Market {
    uint8 public constant decimals = 8;
    uint256 public constant settledPrice = 2;
    uint256 public price = 2;

    function buy() external payable {
        price += msg.value / 1 ether;
    }
}
