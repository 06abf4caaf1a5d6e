pragma solidity ^0.8.24;

import {Seller} from "elsewhere/Seller.sol";

contract Routes is Seller {
    mapping(address => uint256) paid;
    function pay() external payable { paid[msg.sender] += msg.value; }
    function run(uint8 first, address to, bytes calldata data) external { // alert: access_control
        if (first == 1) _sell(first);
        if (first != 2) { (bool ok,) = to.call{value: first}(data); require(ok); }
    }
    function runVetted(uint8 first, address to, bytes calldata data) external { // quiet: access_control
        if (first == 1) _vet(msg.sender);
        if (first != 2) { (bool ok,) = to.call{value: first}(data); require(ok); }
    }
}
