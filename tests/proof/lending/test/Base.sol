pragma solidity ^0.8.20;

import "forge-std/Test.sol";
import {Bank, Market} from "../src/Bank.sol";
import {Proxy} from "../src/Proxy.sol";

abstract contract Base is Test {
    address constant USER = address(0xa11ce);
    address governor = address(0x90f);
    Market market;
    Bank bank;

    function deploy() internal {
        vm.ffi(new string[](0));
        market = new Market();
        bank = Bank(address(new Proxy(address(new Bank()))));
        bank.initialize(market, governor);
        vm.deal(address(bank), 100 ether);
    }
}
