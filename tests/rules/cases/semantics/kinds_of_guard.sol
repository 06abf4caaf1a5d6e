pragma solidity ^0.8.28;
abstract contract Owned {
    address public owner = msg.sender;
    function sweep() external { require(msg.sender == owner); payable(owner).transfer(address(this).balance); }
}
interface IAuth {
    function owner() external view returns (address);
    function isAdmin(address) external view returns (bool);
    function check(address) external view;
    function verifyOrder(bytes32, bytes calldata) external view;
    function verifyAddress(address) external view returns (bool);
}
contract Guards is Owned {
    IAuth immutable auth = IAuth(msg.sender);
    mapping(address => bool) admins;
    mapping(address => uint256) rate;
    modifier only(address who) { if (who != msg.sender) revert(); _; }
    function _ok() internal view returns (bool) { require(msg.sender == owner); return true; }
    function _set(address o) internal { owner = o; }
    function use(address a) external { require(admins[msg.sender]); payable(a).transfer(rate[a]); }

    function viaModifier(address o, address who) external only(who) { owner = o; } // alert: access_control
    function viaAnswer(IAuth a, address o) external { require(a.owner() == msg.sender); owner = o; } // alert: access_control
    function viaList(IAuth a, address o) external { require(a.isAdmin(msg.sender)); owner = o; } // alert: access_control
    function viaYul(address o) external { assembly { if iszero(eq(caller(), o)) { revert(0, 0) } } owner = o; } // alert: access_control
    function eitherOne(address o) external { require(msg.sender == owner || msg.sender == o); owner = o; } // alert: access_control
    function enlists(address o) external only(o) { admins[o] = true; } // alert: access_control
    function ownRecord(address o, uint256 r) external only(o) { rate[o] = r; } // quiet: access_control
    function fixedAnswer(address o) external { require(auth.owner() == msg.sender); owner = o; } // quiet: access_control

    function afterHelper(address o) external { _set(o); _ok(); } // alert: access_control
    function afterJoining() external { admins[msg.sender] = true; require(admins[msg.sender]); } // alert: access_control
    function oldOwner(address o) external { address old = owner; owner = o; require(msg.sender == old); } // quiet: access_control

    function emptyCatch(address o) external { try auth.check(msg.sender) {} catch {} owner = o; } // alert: access_control
    function revertingCatch(address o) external { try auth.check(msg.sender) {} catch { revert(); } owner = o; } // quiet: access_control
    function returningCatch(address o) external { try auth.check(msg.sender) {} catch { return; } owner = o; } // quiet: access_control
    function mustBeOwner(address a) external view { require(a == owner); }
    function caughtSelf(address o) external { try this.mustBeOwner(msg.sender) {} catch {} owner = o; } // alert: access_control
    function askedSelf(address o) external { this.mustBeOwner(msg.sender); owner = o; } // quiet: access_control

    function andSkips(address o, bool b) external { if (b && !_ok()) revert(); owner = o; } // alert: access_control
    function andRuns(address o, bool b) external { if (b && _ok()) owner = o; } // quiet: access_control
    function orRuns(address o, bool b) external { if (!b || !_ok()) revert(); owner = o; } // quiet: access_control
    function leftRuns(address o, bool b) external { require(_ok() || b); owner = o; } // quiet: access_control

    function sanity(address o) external { require(auth.verifyAddress(o)); owner = o; } // alert: access_control
    function signed(address o, bytes calldata s) external { auth.verifyOrder(keccak256(abi.encode(o)), s); owner = o; } // quiet: access_control
}
contract Pointers {
    struct Seat { address holder; }
    Seat spare;
    Seat boss;
    Seat other;
    function sweep() external { require(msg.sender == boss.holder); payable(msg.sender).transfer(1); }
    function second(bool b, address o) external { Seat storage s = b ? spare : boss; s.holder = o; } // alert: access_control
}
contract Slots is Owned {
    struct Word { uint256 value; }
    function _at(bytes32 k) private pure returns (Word storage w) { assembly { w.slot := k } }
    function offset(uint256 k, uint256 v) external { assembly { sstore(add(k, 1), v) } } // alert: access_control
    function pointer(bytes32 k, uint256 v) external { _at(k).value = v; } // alert: access_control
    function hashed(bytes32 k, uint256 v) external { _at(keccak256(abi.encode(msg.sender, k))).value = v; } // quiet: access_control
    function guarded(bytes32 k, uint256 v) external { require(msg.sender == owner); _at(k).value = v; } // quiet: access_control
}
