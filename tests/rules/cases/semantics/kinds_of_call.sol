pragma solidity ^0.8.28;
abstract contract Bank {
    mapping(address => uint256) public bal;
    function deposit() external payable { bal[msg.sender] += msg.value; }
}
type Amount is uint256;
using {minus as -} for Amount global;
function minus(Amount a, Amount b) pure returns (Amount) { unchecked { return Amount.wrap(Amount.unwrap(a) - Amount.unwrap(b)); } }
interface IHook { function getPaid(uint256) external returns (uint256); function getRate() external view returns (uint256); function pay() external payable; }
contract Values is Bank {
    function _pay(uint256 a) internal { (bool ok,) = msg.sender.call{value: a}(""); require(ok); }
    function _note(uint256 a) internal {}
    function _run(function(uint256) internal f, uint256 a) internal { f(a); }
    function passed() external { _run(_pay, bal[msg.sender]); bal[msg.sender] = 0; } // alert: reentrancy
    function chosen(bool b) external { (b ? _note : _pay)(bal[msg.sender]); bal[msg.sender] = 0; } // alert: reentrancy
    function table(uint256 i) external { function(uint256) internal[2] memory t = [_note, _pay]; t[i](bal[msg.sender]); bal[msg.sender] = 0; } // alert: reentrancy
    function harmless() external { _run(_note, bal[msg.sender]); bal[msg.sender] = 0; } // quiet: reentrancy
    function given(function() external payable f) external { f{value: bal[msg.sender]}(); bal[msg.sender] = 0; } // alert: reentrancy
    function method(IHook h) external { function() external payable f = h.pay; f{value: bal[msg.sender]}(); bal[msg.sender] = 0; } // alert: reentrancy
    function getter(IHook h) external { uint256 a = bal[msg.sender]; require(a > 0); h.getPaid(a); bal[msg.sender] = 0; } // alert: reentrancy
    function realView(IHook h) external { require(bal[msg.sender] > 0); h.getRate(); bal[msg.sender] = 0; } // quiet: reentrancy
}
contract Operators is Bank {
    function take(Amount a) external { bal[msg.sender] = Amount.unwrap(Amount.wrap(bal[msg.sender]) - a); } // alert: integer_overflow
}
contract Versions is Bank {
    function _halve() private { bal[msg.sender] /= 2; }
    function helper(uint256 a) external { require(bal[msg.sender] >= a); _halve(); unchecked { bal[msg.sender] -= a; } } // alert: integer_overflow
    function twice(uint256 a) external { require(bal[msg.sender] >= a); unchecked { bal[msg.sender] -= a; bal[msg.sender] -= a; } } // alert: integer_overflow
    function looped(uint256 a) external { require(bal[msg.sender] >= a); for (uint256 i; i < 3; i++) { unchecked { bal[msg.sender] -= a; } } } // alert: integer_overflow
    function called(uint256 a) external { require(bal[msg.sender] >= a); (bool ok,) = msg.sender.call(""); require(ok); unchecked { bal[msg.sender] -= a; } } // alert: integer_overflow
    function stipend(uint256 a) external { require(bal[msg.sender] >= a); payable(msg.sender).transfer(a); unchecked { bal[msg.sender] -= a; } } // quiet: integer_overflow
    function rechecked(uint256 a) external { _halve(); require(bal[msg.sender] >= a); unchecked { bal[msg.sender] -= a; } } // quiet: integer_overflow
    function grown(uint256 a) external payable { require(bal[msg.sender] >= a); bal[msg.sender] += msg.value; unchecked { bal[msg.sender] -= a; } } // quiet: integer_overflow
    function yulChecked(uint256 a) external { uint256 b = bal[msg.sender]; assembly { if gt(a, b) { revert(0, 0) } b := sub(b, a) } bal[msg.sender] = b; } // quiet: integer_overflow
}
library Math { enum Rounding { Floor, Ceil } function mulDiv(uint256, uint256, uint256, Rounding) internal pure returns (uint256) {} }
contract Rounds {
    uint256 assets;
    uint256 supply;
    function add() external payable { assets += msg.value; supply += msg.value; }
    function _convert(uint256 s, Math.Rounding r) private view returns (uint256) { return Math.mulDiv(s, assets + 1, supply + 1, r); }
    function previewMint(uint256 s) external view returns (uint256) { return _convert(s, Math.Rounding.Floor); } // alert: arithmetic_rounding
    function previewWithdraw(uint256 s) external view returns (uint256) { return _convert(s, Math.Rounding.Ceil); } // quiet: arithmetic_rounding
}
interface IERC20 { function transfer(address, uint256) external returns (bool); }
library SafeMath { function sub(uint256 a, uint256 b) internal pure returns (uint256) { unchecked { return a - b; } } }
library SafeERC20 {
    function safeTransfer(IERC20 t, address to, uint256 a) internal { t.transfer(to, a); } // alert: unchecked_external_call
}
contract Names is Bank {
    address owner = msg.sender;
    function _msgSender() internal view returns (address) { return tx.origin; }
    function take(uint256 a) external { bal[msg.sender] = SafeMath.sub(bal[msg.sender], a); } // alert: integer_overflow
    function pay(IERC20 t) external { require(msg.sender == owner); bal[owner] = 0; SafeERC20.safeTransfer(t, owner, 1); }
    function hand(address o) external { require(_msgSender() == owner); owner = o; } // alert: tx_origin
}
