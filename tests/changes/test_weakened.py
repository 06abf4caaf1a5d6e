"""Slips that leave a protection in the text, or take away one that is no guard by name."""

import re
from pathlib import Path

import pytest

from tests.support.changed import comparison, edited, regressions


def one_line_each(name):
    """So that an edit can span statements."""
    return " ".join((Path(__file__).parent / "contracts" / name).read_text().split()).replace("} f", "}\nf")


BANK, FARM = one_line_each("Bank.sol"), one_line_each("Farm.sol")
ALLOWANCE = "if (msg.sender != from) _spendAllowance(from, msg.sender, s);"
CREDIT = "credit[who][msg.sender] -= n;"
HEALTH = 'require(healthy(who), "hf");'

SLIPS = {
    ("access_opened", "high"): [
        (ALLOWANCE, ""),
        ("msg.sender != from", "msg.sender == from"),
        ("msg.sender != from", "msg.sender != to"),
        ("_spendAllowance(from, msg.sender", "_spendAllowance(msg.sender, from"),
        (CREDIT, ""),
        (CREDIT, f"unchecked {{ {CREDIT} }}"),
        ("operator[who][msg.sender]", "operator[msg.sender][who]"),
        ("operator[msg.sender][o]", "operator[o][msg.sender]"),
        ("function lend(", "function lend(address from, ", "credit[msg.sender]", "credit[from]"),
        (" && messenger.xDomainMessageSender() == peer", ""),
    ],
    ("new_open_entry", "high"): [
        ("function setBlocked", "function join() external { _grantRole(BOT, msg.sender); }\nfunction setBlocked")
    ],
    ("runs_again", "high"): [("r.done = true;", ""), ("require(!r.done);", ""), ("claimed[msg.sender] = true;", "")],
    ("signature_lost", "high"): [
        ("abi.encode(msg.sender, n)", "abi.encode(msg.sender)"),
        ("to, n, nonces", "to, nonces"),
        ("++, deadline)", "++)"),
    ],
    ("step_lost", "high"): [
        (CREDIT, "require(credit[who][msg.sender] >= n);"),
        ("asset.safeTransferFrom(msg.sender, address(this), d);", ""),
        ("_burn(from, s);", ""),
    ],
    ("step_lost", "medium"): [
        ("totalDebt -= n;", "totalDebt += n;"),
        ("accrue(); debt[who] += n;", "accrue(); debt[who] = n;"),
        ("seen[id] = true;", ""),
    ],
    ("condition_lost", "medium"): [
        ("healthy(who)", "healthy(msg.sender)"),
        (HEALTH, f"if (n > 1e18) {HEALTH}"),
        ("borrow(uint256 n,", "borrow(bool skip, uint256 n,", "require(healthy(who)", "require(skip || healthy(who)"),
        ("require(asset.balanceOf(address(this)) >= had);", ""),
    ],
    ("wrong_value", "medium"): [("n, minOut, by)", "n, 0, by)"), ("minOut, by);", "minOut, block.timestamp);")],
    ("result_unchecked", "medium"): [("require(ok);", "emit Approval(t, t, ok ? 1 : 0);")],
}
HARMLESS = [
    (CREDIT, "uint256 c = credit[who][msg.sender]; require(c >= n); unchecked { credit[who][msg.sender] = c - n; }"),
    (CREDIT, f"if (credit[who][msg.sender] != type(uint256).max) {CREDIT}"),
    (CREDIT, f"if (who != msg.sender) {CREDIT}"),
    (ALLOWANCE, "require(msg.sender == from || operator[from][msg.sender]);"),
    (ALLOWANCE, "from = msg.sender;"),
    ("require(msg.sender == who || operator", "if (msg.sender != who) require(operator"),
    (HEALTH, f"if (n != 0) {HEALTH}"),
    ("function repay(uint256 n) external {", "function repay(uint256 n) external { if (n < 10) return;"),
    ("function repay(", "function repay(address w, ", "debt[msg.sender] -= n", "debt[w] -= n"),
    ("require(!r.done);", "", "r.done = true;", "uint256 a = r.amount; delete reqs[id];", "r.amount);", "a);"),
    (
        *("function claim(", "function claim(address a, ", "claimed[msg.sender]", "claimed[a]"),
        *("abi.encode(msg.sender, n)", "abi.encode(a, n)", "_mint(msg.sender, n)", "_mint(a, n)"),
    ),
    ("keccak256(abi.encode(msg.sender, n))", "keccak256(bytes.concat(keccak256(abi.encode(msg.sender, n))))"),
    ("nonces[to]++, deadline));", "nonces[to], deadline)); nonces[to] += 1;"),
    ("uint256 minOut, uint256 by)", "uint256 minOut)", "minOut, by);", "minOut, block.timestamp);"),
    ("accrue(); debt[who] += n;", "accrue(); uint256 d = debt[who] + n; debt[who] = d;"),
    ("require(ok);", "if (!ok) eta[h] = 1;"),
]


@pytest.mark.parametrize(("edit", "alert"), [(edit, alert) for alert in SLIPS for edit in SLIPS[alert]], ids=str)
def test_a_slip_is_one_alert(edit, alert):
    assert regressions(BANK, edited(BANK, *edit)) == [alert]


@pytest.mark.parametrize("edit", HARMLESS, ids=str)
def test_a_look_alike_is_none(edit):
    assert regressions(BANK, edited(BANK, *edit)) == []


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("r) external onlyRole(GOV)", "r) external onlyRole(BOT)"), "only to the role GOV, and now the role BOT"),
        (("require(r.owner == msg.sender);", ""), "only to reqs[id].owner"),
        (("require(msg.sender == admin);", "require(msg.sender == admin || msg.sender == address(7));"), "now 7 or"),
    ],
)
def test_callers_are_named_as_the_code_names_them(edit, words):
    (finding,) = comparison(BANK, edited(BANK, *edit)).findings
    assert words in finding.message


@pytest.mark.parametrize(
    "body",
    [
        "if (n > cap) revert(); if (off) return false; total = n; return true;",
        "(bool ok, uint256 due) = hook.quote(n); require(ok); if (due > cap) revert(); total = due; return true;",
    ],
)
def test_a_bound_is_missed_neither_before_an_early_return_nor_beside_a_flag_of_success(body):
    code = f"""interface IHook {{ function quote(uint256) external returns (bool, uint256); }}
    contract A {{
        IHook hook; uint256 cap; uint256 total; bool off;
        function set(uint256 n) external returns (bool) {{ {body} }}
    }}"""
    assert regressions(code, re.sub(r"if \(\w+ > cap\) revert\(\);", "", code)) == [("condition_lost", "medium")]


CHECK = "registry.check(msg.sender, msg.sig);"
CALLS_ITSELF = "function run(bytes calldata d) external { (bool ok, ) = address(this).call(d); require(ok); }"
PAID = "paid[a] = book.held[a] * acc;"


@pytest.mark.parametrize(
    ("edit", "alerts"),
    [
        (("return keepers[a];", "return true;"), [("condition_lost", "medium")]),
        (("require(can[a][s]);", ""), [("condition_lost", "medium")]),
        (("check(msg.sender,", "check(address(this),"), [("access_opened", "high")]),
        ((CHECK, f"try {CHECK[:-1]} {{}} catch {{}}"), [("condition_lost", "medium")]),
        ((CHECK, f"try {CHECK[:-1]} {{}} catch {{ revert(); }}"), []),
        (("__Ownable_init(msg.sender);", ""), [("step_lost", "medium")]),
        (("__Ownable_init(msg.sender);", "_transferOwnership(msg.sender);"), []),
        (("nonReentrant settled(msg.sender)", "nonReentrant settled(treasury)"), [("step_lost", "medium")]),
        ((f"_; {PAID}", f"{PAID} _;"), [("step_lost", "medium")]),
        (("require(msg.value == n * price);", ""), [("condition_lost", "high")]),
        (("msg.value == n", "msg.value <= n"), [("condition_reversed", "medium")]),
        (("msg.value == n", "msg.value >= n"), []),
        (("transfer(treasury, fee)", "transfer(msg.sender, fee)"), [("access_opened", "high")]),
        (("token.transfer(treasury, fee)", "require(msg.sender == treasury); token.transfer(msg.sender, fee)"), []),
        (("function collect", f"{CALLS_ITSELF}\nfunction collect"), [("new_open_entry", "high")]),
        (("function collect", f"{CALLS_ITSELF.replace('.call', '.delegatecall')}\nfunction collect"), []),
        (("require(a[i] != address(0));", "if (a[i] == address(0)) continue;"), []),
        (("require(f <= 1000);", "if (f > 1000) return;"), []),
        (("require(d.total <= d.cap);", "", "d.total += Safe", "require(d.total + n <= d.cap); d.total += Safe"), []),
        (('(bool ok, ) = msg.sender.call{value: n}(""); require(ok);', "payable(msg.sender).transfer(n);"), []),
    ],
    ids=str,
)
def test_edits_across_contracts_modifiers_and_libraries(edit, alerts):
    assert regressions(FARM, edited(FARM, *edit)) == alerts


LOCKED = """interface IHub { function enter() external; function leave() external; }
contract A {
    IHub hub; address module; bool busy; uint256 total; uint256 calls;
    modifier lock() { require(!busy); busy = true; _; busy = false; }
    modifier shared() { hub.enter(); _; hub.leave(); }
    function put(uint256 n) external { calls += 1; _put(n); }
    function _put(uint256 n) internal lock { total += n; }
}"""


@pytest.mark.parametrize(
    ("edit", "alerts"),
    [
        (("internal lock", "internal"), [("lock_lost", "medium")]),
        (("internal lock", "internal shared"), []),
        (("calls += 1; _put(n);", "(bool ok, ) = module.delegatecall(msg.data); require(ok);"), []),
    ],
)
def test_a_lock_can_move_to_another_contract(edit, alerts):
    assert regressions(LOCKED, edited(LOCKED, *edit)) == alerts


def test_leave_to_act_for_oneself_is_no_guard():
    code = """interface IHub { function allows(address owner, address manager) external view returns (bool); }
    contract A {
        IHub hub; mapping(address => uint256) held;
        function put(uint256 n) external { _put(msg.sender, n); }
        function _put(address who, uint256 n) private { require(hub.allows(who, msg.sender)); held[who] = n; }
    }"""
    assert regressions(code, edited(code, "require(hub.allows(who, msg.sender));", "")) == []


def test_a_toggled_entry_is_a_role_and_a_modifier_that_calls_out_is_a_step():
    code = """interface IHub { function halt() external; }
    contract A {
        IHub hub; address owner = msg.sender; mapping(address => uint256) trusted; uint256 rate;
        modifier live() { hub.halt(); _; }
        function toggle(address a) external { require(msg.sender == owner); trusted[a] = 1 - trusted[a]; }
        function set(uint256 n) external live { require(trusted[msg.sender] != 0); rate = n; }
    }"""
    assert regressions(code, edited(code, "require(trusted[msg.sender] != 0);", "")) == [("access_opened", "high")]
    assert regressions(code, edited(code, "external live", "external")) == [("step_lost", "medium")]
    assert regressions(code, edited(code, "external live", "external", "modifier live() { hub.halt(); _; }", "")) == []


MOVING = """interface IHub {
    function status() external view returns (uint256);
    function ready() external view returns (bool);
}
contract A {
    struct Job { address to; uint256 n; }
    IHub hub; address keeper; Job job; uint256 fee; uint256 total; bool busy;
    modifier lock() { require(!busy); busy = true; _; busy = false; }
    function run(uint256 n, uint256 tip) external { require(hub.status() == 1); require(tip < 9); total += n; }
    function drop() external { require(msg.sender == keeper); delete job.n; delete job; fee = 0; }
    function due() external view returns (uint256) { return job.n; }
    function old(uint256[] calldata list) external lock { for (uint256 i; i < list.length; ++i) fee = list[i] * 3 / 7; }
}"""


@pytest.mark.parametrize(
    "edit",
    [
        ("hub.status() == 1", "hub.ready()"),
        (", uint256 tip", "", "require(tip < 9);", ""),
        ("delete job.n;", ""),
        (MOVING[MOVING.index("function old") : -1], "function reset() external { fee = 1; }"),
    ],
    ids=str,
)
def test_what_went_with_its_reason_is_no_loss(edit):
    assert regressions(MOVING, edited(MOVING, *edit)) == []
