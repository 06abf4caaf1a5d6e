pragma solidity ^0.8.20;

import "./Base.sol";

contract BankTest is Base {
    function setUp() public {
        deploy();
        vm.prank(governor);
        bank.pledge(USER, 10 ether);
    }

    function test_theWholeLimitCanBeBorrowed() public {
        vm.prank(USER);
        bank.borrow(20 ether);
    }
}

contract ForkTest is Base {
    function setUp() public {
        vm.createSelectFork("unnamed");
        deploy();
    }

    function test_borrow() public {
        bank.borrow(0);
    }
}
