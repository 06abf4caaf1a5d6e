pragma solidity ^0.8.28;
abstract contract Owned {
    address public owner = msg.sender;
    function sweep() external { require(msg.sender == owner); payable(owner).transfer(address(this).balance); }
}
interface IGate { function check(address who) external view; }
interface ILax { function check(address who) external view; }
contract GateA is IGate { address boss = msg.sender; function check(address who) external view { require(who == boss); } }
contract GateB is IGate { address chief = msg.sender; function check(address who) external view { if (chief != who) revert(); } }
contract Strict is ILax { address boss = msg.sender; function check(address who) external view { require(who == boss); } }
contract Lax is ILax { function check(address) external view {} }
contract Asks is Owned {
    IGate immutable gate = IGate(msg.sender);
    ILax immutable lax = ILax(msg.sender);
    function everyTargetChecks(address o) external { gate.check(msg.sender); owner = o; } // quiet: access_control
    function oneTargetDoesNot(address o) external { lax.check(msg.sender); owner = o; } // alert: access_control
}
struct App { address admin; mapping(address => uint256) notes; }
contract AdminFacet { App s; function sweep() external { require(msg.sender == s.admin); payable(msg.sender).transfer(1); } }
contract OpenFacet {
    App s;
    function setAdmin(address a) external { s.admin = a; } // alert: access_control
    function note(uint256 n) external { s.notes[msg.sender] = n; } // quiet: access_control
}
contract Versioned is Owned {
    uint8 version;
    bool busy;
    modifier upTo(uint8 next) { require(version < next); version = next; busy = true; _; busy = false; }
    modifier during() { require(busy); _; }
    modifier onlyInitializing() { require(version > 0); _; }
    modifier reinitializer(uint8 next) { require(version <= next); version = next; _; }
    function setUp(address o) external upTo(2) { owner = o; } // quiet: access_control
    function inner(address o) public during { owner = o; } // quiet: access_control
    function afterwards(address o) external onlyInitializing { owner = o; } // alert: access_control
    function again(address o) external reinitializer(2) { owner = o; } // alert: access_control
}
contract Module {
    address first;
    address second;
    function setFirst(address a) external { first = a; } // alert: access_control
}
contract Host is Owned {
    address immutable module = address(new Module());
    fallback() external { (bool ok,) = module.delegatecall(msg.data); require(ok); }
}
