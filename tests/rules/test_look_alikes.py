"""Shapes from real projects that must raise no alert of one rule, each beside the change that does raise it."""

from pathlib import Path

import pytest

from tests.engine import alerts

COMMON = (Path(__file__).parent / "fixtures" / "common.sol").read_text()

# The rule, the code, and the text whose replacement turns the look-alike into an instance.
SHAPES = {
    "a sale that is paid by an allowance alone": (
        "access_control/dangling_approval",
        "contract A { IERC20 t; IERC20 u; mapping(address => uint) sold; function f(uint a) public {"
        " sold[msg.sender] += a; require(t.approve(msg.sender, a)); /**/"
        " require(u.transferFrom(msg.sender, address(1), a)); } }",
        ("/**/", "require(t.transfer(msg.sender, a));"),
    ),
    "an allowance that is kept under a number": (
        "access_control/missing_check",
        "contract A { mapping(uint => mapping(address => uint)) public allowance; function transfer() public {}"
        " function f(uint key, address to) public { allowance[key][to] = 9; } }",
        (
            "uint => mapping(address => uint)) public allowance; function transfer() public {} function f(uint",
            "address => mapping(address => uint)) public allowance; function transfer() public {} function f(address",
        ),
    ),
    "reserves that only show whether liquidity is being added": (
        "flashloan_manipulation/spot_price",
        "contract A { IPair p; IERC20 t; uint fees; function adding() internal view returns (bool) {"
        " (uint r,,) = p.getReserves(); return t.balanceOf(address(p)) > r; }"
        " function f(uint a) public { fees += adding() ? 0 : a; } }",
        ("t.balanceOf(address(p)) > r", "1e18 > r"),
    ),
    "a vault that its factory seeds": (
        "arithmetic_rounding/share_inflation",
        "contract V { IERC20 t; uint total; mapping(address => uint) held; function deposit(uint a) public {"
        " uint s = total == 0 ? a : a * total / t.balanceOf(address(this)); total += s; held[msg.sender] += s;"
        " require(t.transferFrom(msg.sender, address(this), a)); } }"
        " contract F { function make() public { V v = new V(); v.deposit(1e9); } }",
        ("v.deposit(1e9);", ""),
    ),
    "a redemption of what was sent in before": (
        "access_control/repeated_payout",
        "contract A { IERC20 t; uint rate; mapping(address => uint) public balanceOf;"
        " function transfer(address to, uint a) public { balanceOf[msg.sender] -= a; balanceOf[to] += a; }"
        " function out() public { uint a = balanceOf[address(this)]; balanceOf[address(this)] -= a;"
        " require(t.transfer(msg.sender, a)); } }",
        ("uint a = balanceOf[address(this)];", "uint a = rate;"),
    ),
    "an allowance for a strategy that the next call uses": (
        "access_control/dangling_approval",
        "contract A { IERC20 t; Bank b; mapping(address => uint) held; function f(address s, uint a) public {"
        " require(t.transferFrom(msg.sender, address(this), a)); held[msg.sender] += a;"
        " require(t.approve(s, a)); b.put(s, a); } }",
        ("b.put(s, a);", ""),
    ),
    "a setter for test networks": (
        "access_control/missing_check",
        "contract A is Owned { uint x; function f() public onlyOwner { x = 1; }"
        " function set(uint a) public { require(block.chainid != 1); x = a; } }",
        ("require(block.chainid != 1);", ""),
    ),
    "a set-up phase": (
        "access_control/missing_check",
        "contract A { bool done; address to; function end() public { done = true; }"
        " function set(address a) public { require(!done); to = a; }"
        " function pay() public payable { payable(to).transfer(msg.value); } }",
        ("require(!done);", ""),
    ),
    "a caller noted for one callback": (
        "access_control/missing_check",
        "contract A { address pool; uint x;"
        " function go(IPair p) public { pool = address(p); p.swap(0, 0, msg.sender, '');"
        " pool = address(1); } function back() public { require(msg.sender == pool); x += 1; } }",
        ("pool = address(1);", ""),
    ),
    "a router's sweep": (
        "access_control/missing_check",
        "contract A { mapping(address => uint) held; function put(IERC20 t, uint a) public {"
        " require(t.transferFrom(msg.sender, address(this), a)); /**/ }"
        " function sweep(IERC20 t) public { require(t.transfer(msg.sender, t.balanceOf(address(this)))); } }",
        ("/**/", "held[msg.sender] += a;"),
    ),
    "code that runs only by delegation": (
        "delegatecall/untrusted_target",
        "contract A { address immutable self = address(this); function f(address to) public {"
        " require(address(this) != self); (bool ok,) = to.delegatecall(''); require(ok); } }",
        ("require(address(this) != self);", ""),
    ),
    "a result that is dropped on purpose": (
        "unchecked_external_call/low_level_call",
        "contract A { function f() public { (bool ok,) = msg.sender.call(''); (ok); } }",
        ("(ok);", ""),
    ),
    "a fraction of a quotient": (
        "arithmetic_rounding/divide_before_multiply",
        "contract A { uint x; function f(uint a, uint b) public { x += a / 30 * b / 10000; } }",
        (" / 10000", ""),
    ),
    "an error code that a balance went into": (
        "denial_of_service/strict_balance",
        "interface M { function mint(uint) external returns (uint); } contract A { uint x; function f(M m) public {"
        " x += 1; require(m.mint(address(this).balance) == 0); } }",
        ("m.mint(address(this).balance)", "address(this).balance"),
    ),
    "a second hop with a minimum": (
        "slippage/zero_min_out",
        "contract A { function f(IRouter r, address[] memory p, uint least, uint until) public {"
        " uint got = r.swapExactTokensForTokens(9, 0, p, msg.sender, until)[1];"
        " r.swapExactTokensForTokens(got, least, p, msg.sender, until); } }",
        ("got, least", "9, least"),
    ),
    "fair reserves": (
        "flashloan_manipulation/spot_price",
        "contract A { IPair p; function price() public view returns (uint) {"
        " (uint a, uint b,) = p.getReserves(); return a * b; } }",
        ("a * b", "a / b"),
    ),
    "the project's own latestAnswer": (
        "oracle_integrity/deprecated_api",
        "interface O { function latestAnswer() external view returns (uint); } contract Ours is O {"
        " function latestAnswer() external view returns (uint) { return 1; } }"
        " contract A { function f(O o) public view returns (uint) { return o.latestAnswer(); } }",
        (" is O", ""),
    ),
    "a signed step of a state machine": (
        "signature_replay/no_nonce",
        "contract A { bytes32 state; uint steps; address signer = msg.sender;"
        " function f(bytes32 old, bytes32 next, bytes32 r) public { require(old == state);"
        " require(ecrecover(next, 27, r, r) == signer); state = next; steps += 1; } }",
        ("require(old == state);", ""),
    ),
    "a zero signer who would have to pay": (
        "signature_replay/zero_signer",
        "contract A { uint x; function f(IERC20 t, address who, bytes32 r) public {"
        " require(ecrecover(r, 27, r, r) == who); x += 1; require(t.transferFrom(who, msg.sender, 1)); } }",
        ("require(t.transferFrom(who, msg.sender, 1));", ""),
    ),
    "a fixed-point library that is not on disk": (
        "arithmetic_rounding/divide_before_multiply",
        "contract A { uint x; function f(uint a, uint b) public { x += Fixed.div(a, b) * x; } }",
        ("Fixed", "SafeMath"),
    ),
    "a wrapper that measures what arrived": (
        "token_handling/fee_on_transfer",
        "library L { function safeTransferFrom(IERC20 t, address f, address to, uint a) internal returns (uint) {"
        " uint b = t.balanceOf(to); require(t.transferFrom(f, to, a)); return t.balanceOf(to) - b; } }"
        " contract A { uint x; function f(IERC20 t, uint a) public {"
        " x += L.safeTransferFrom(t, msg.sender, address(this), a); } }",
        ("t.balanceOf(to) - b", "a"),
    ),
    "a list that is filled once": (
        "denial_of_service/unbounded_loop",
        "contract A { uint[] all; uint x; function fill() public { if (all.length == 0) all.push(1); }"
        " function f() public { for (uint i; i < all.length; ++i) x += all[i]; } }",
        ("if (all.length == 0)", ""),
    ),
    "a round with a maximum age": (
        "oracle_integrity/stale_price",
        "contract A { function f(IFeed feed) public view returns (int) { (, int p,, uint at,) = feed.latestRoundData();"
        " require(p > 0 && at + 1 hours >= block.timestamp); return p; } }",
        ("at + 1 hours >=", "at <="),
    ),
    "swap parameters that are filled in one by one": (
        "slippage/zero_min_out",
        "struct P { uint amountIn; uint amountOutMinimum; } interface R { function exactInput(P memory) external; }"
        " contract A { function f(R r, uint a) public { P memory p; p.amountIn = a;"
        " p.amountOutMinimum = a; r.exactInput(p); } }",
        ("p.amountOutMinimum = a;", ""),
    ),
    "a pool swap with the caller's price limit": (
        "slippage/zero_min_out",
        "contract A { function f(Pool pool, uint160 edge) public { pool.swap(msg.sender, true, 9, edge, ''); } }",
        ("9, edge", "9, 4295128740"),
    ),
    "an exact output with a maximum cost": (
        "slippage/zero_min_out",
        "contract A { function f(Pool pool, int most) public {"
        " (int cost,) = pool.swap(msg.sender, true, -9, 4295128740, ''); require(cost <= most); } }",
        ("require(cost <= most);", ""),
    ),
    "a missing library's collection": (
        "uninitialized_storage/never_written",
        "contract A { using Sets for Sets.Set; Sets.Set all; function f(uint a) public { require(all.insert(a)); } }",
        ("Sets.Set", "ISet"),
    ),
    "a receiver hook that notes the token": (
        "access_control/unverified_callback",
        "contract A { mapping(address => mapping(uint => address)) held; function onERC721Received("
        "address, address from, uint id, bytes calldata) public { held[msg.sender][id] = from; } }",
        ("msg.sender", "address(1)"),
    ),
    "a withdrawal that pays the account itself": (
        "access_control/missing_check",
        "contract A { IERC20 t; mapping(address => uint) held; function put() public { held[msg.sender] += 1; }"
        " function take(address who, address to, uint a) public { held[who] -= a; t.transfer(who, a); } }",
        ("transfer(who", "transfer(to"),
    ),
    "a diamond's shared struct": (
        "uninitialized_storage/never_written",
        "struct S { bool open; } contract A { S s; bool open; uint x;"
        " function f() public { require(s.open); x += 1; } }",
        ("s.open", "open"),
    ),
    "a token of the project's own kind": (
        "token_handling/no_return_token",
        "contract Synth { function transferFrom() public {} }"
        " contract A { function f(IERC20 synth) public { require(synth.transferFrom(msg.sender,"
        " address(this), 1)); } }",
        ("contract Synth", "contract Other"),
    ),
}


@pytest.mark.parametrize(("rule", "code", "change"), SHAPES.values(), ids=SHAPES)
def test_the_look_alike_is_quiet_and_the_instance_is_not(rule, code, change):
    assert rule not in dict(alerts(COMMON + code))
    assert rule in dict(alerts(COMMON + code.replace(*change)))
