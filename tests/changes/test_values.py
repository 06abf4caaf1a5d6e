"""Wrong values, steps that are missed, and new functions that skip what their siblings do."""

import pytest

from tests.support.changed import comparison, edited

POOL = """pragma solidity ^0.8.24;
interface IToken { function transfer(address to, uint256 amount) external returns (bool); }
library Casts {
    function toUint64(uint256 n) internal pure returns (uint64) { require(n <= type(uint64).max); return uint64(n); }
}
contract Pool {
    struct Order { address to; uint256 amount; uint256 tip; }
    event Paid(address to, uint256 amount);
    event Fee(uint256 was, uint256 now_);
    IToken token; address owner = msg.sender;
    uint256 index; uint256 accruedAt; uint256 total; uint256 fee; uint256 spent; uint256 limit; uint64 size;
    mapping(address => uint256) held;
    mapping(bytes32 => uint256) readyAt;
    function accrue() public {
        index += total * (block.timestamp - accruedAt);
        accruedAt = block.timestamp;
    }
    function add(uint256 n) external payable {
        require(msg.value == n);
        accrue();
        held[msg.sender] += n * 1e18 / index;
        total += n;
    }
    function pay(address to, uint256 n) external returns (uint256 net) {
        require(spent + n <= limit);
        held[msg.sender] -= n;
        net = n - n * fee / 1e4;
        require(token.transfer(to, net));
        emit Paid(to, net);
    }
    function fill(Order memory order) external {
        held[msg.sender] -= order.amount;
        order.amount -= fee;
        held[order.to] += order.amount + order.tip;
    }
    function worth(address who) external view returns (uint256) {
        return held[who] * index / 1e18;
    }
    function worthOf(address who) external view returns (uint256 n) {
        if (who == owner) return 0;
        return held[who] * index / 1e18;
    }
    function setFee(uint256 n) external {
        require(msg.sender == owner);
        require(block.timestamp >= readyAt[keccak256(abi.encode(n))]);
        emit Fee(fee, n);
        fee = n;
    }
    function refund(uint256 n) external {
        require(msg.sender == owner);
        spent = n > spent ? 0 : spent - n;
    }
    function price() external view returns (uint256) {
        if (total == 0) return 1;
        return index / total;
    }
    function resize(uint256 n) external {
        size = Casts.toUint64(n);
    }
    function sum(uint256[] calldata items) external pure returns (uint256 all) {
        for (uint256 i; i < items.length;) {
            all += items[i];
            ++i;
        }
    }
    // more
}"""
MORE = "// more"
ALERTS = {
    "parameter ignored": (
        ("transfer(to, net)", "transfer(owner, net)", "Paid(to,", "Paid(owner,"),
        "wrong_value",
        "ignores it",
    ),
    "member ignored": ((" + order.tip", ""), "wrong_value", "`order.tip`"),
    "event disagrees": (("transfer(to, net)", "transfer(to, n)"), "wrong_value", "disagree"),
    "unlike its sibling": (
        ("0;\n        return held[who] * index", "0;\n        return held[who] * total"),
        "wrong_value",
        "keeps in another place",
    ),
    "event repeats the new value": (("Fee(fee, n)", "Fee(n, n)"), "wrong_value", "what fee held before"),
    "clamp dropped": (("n > spent ? 0 : spent - n", "spent - n"), "condition_lost", "avoid an underflow"),
    "empty case dropped": (("if (total == 0) return 1;", ""), "condition_lost", "avoid a division by zero"),
    "update of memory dropped": (("order.amount -= fee;", ""), "step_lost", "ran `order.amount -= fee`"),
    "checked cast dropped": (("Casts.toUint64(n);", "uint64(n);"), "condition_lost", "it now accepts n = "),
    "total overwritten": (("all += ", "all = "), "step_lost", "now overwrites it"),
    "loop never ends": (("++i;", ""), "always_reverts", "the loop never ends"),
    "new, without the accrual": (
        (MORE, "function top() external payable { held[msg.sender] += msg.value * 1e18 / index; total += msg.value; }"),
        "habit_skipped",
        "without first updating index",
    ),
    "new, without the timelock": (
        (MORE, "function setFeeNow(uint256 n) external { require(msg.sender == owner); fee = n; }"),
        "habit_skipped",
        "readyAt",
    ),
    "new, without the rate limit": (
        (
            MORE,
            "function payAll(uint256 n) external { held[msg.sender] -= n; require(token.transfer(msg.sender, n)); }",
        ),
        "habit_skipped",
        "spent + n <= limit",
    ),
}
QUIET = {
    "another formula throughout": ("n * fee / 1e4", "n * fee / (1e4 - fee)"),
    "a second transfer": (
        "        emit Paid(to, net);",
        "        require(token.transfer(owner, fee));\n        emit Paid(to, net);",
        "n * fee / 1e4",
        "fee",
    ),
    "both siblings change": ("* index / 1e18", "* index / 1e27"),
    "parameter goes with its use": (
        "pay(address to, ",
        "pay(",
        "transfer(to,",
        "transfer(owner,",
        "Paid(to,",
        "Paid(owner,",
    ),
    "new, with the timelock": (
        MORE,
        "function clearFee() external { require(msg.sender == owner && block.timestamp >= readyAt[0]); fee = 0; }",
    ),
}


RAW = """pragma solidity ^0.8.24;
import {Amount} from "missing/Amount.sol";
library Sizes {
    function size(Amount.Small n) internal pure returns (uint256) { return 1; }
    function size(Amount.Large n) internal pure returns (uint256) { return 2; }
}
contract Raw {
    using Sizes for *;
    bytes32 constant AT = keccak256("raw.count");
    uint256 total;
    function set(uint256 n) external {
        require(n > 1);
        total = n;
        bytes32 at = AT;
        assembly { sstore(at, n) }
    }
    function add(uint256 n) external {
        require(n <= total);
        total += Amount.of_(n).size();
    }
}"""
PAYOUT = """pragma solidity ^0.8.24;
contract Payout {
    mapping(address => uint256) held; uint256 total;
    function take(uint256 n) external {
        require(held[msg.sender] >= n);
        %s
        %s
    }
}"""
RAW_ALERTS = {
    "a bound of one turned round": (("n > 1", "n < 1"), "condition_reversed"),
    "a write to a slot dropped": (("assembly { sstore(at, n) }", ""), "step_lost"),
    "beside an overload on a type that is not on disk": (("require(n <= total);", ""), "condition_lost"),
}


def regressions(edit, text=POOL):
    return [(each.rule.partition("/")[2], each.message) for each in comparison(text, edited(text, *edit)).findings]


@pytest.mark.parametrize("name", ALERTS)
def test_one_alert_names_the_cause(name):
    edit, kind, words = ALERTS[name]
    ((found, message),) = regressions(edit)
    assert found == kind
    assert words in message


@pytest.mark.parametrize("name", QUIET)
def test_a_change_that_nothing_speaks_against_is_none(name):
    assert regressions(QUIET[name]) == []


@pytest.mark.parametrize("name", RAW_ALERTS)
def test_slots_and_unread_types_hide_no_loss(name):
    edit, kind = RAW_ALERTS[name]
    assert [found for found, _ in regressions(edit, RAW)] == [kind]


@pytest.mark.parametrize("writes", ["held[msg.sender] = 0;", "held[msg.sender] -= n; total -= n;"])
def test_writing_before_the_call_is_no_regression(writes):
    pays = '(bool ok,) = msg.sender.call{value: n}(""); require(ok);'
    assert comparison(PAYOUT % (pays, writes), PAYOUT % (writes, pays)).findings == []


GATE = """pragma solidity ^0.8.24;
import "@openzeppelin/contracts/utils/Pausable.sol";
interface IToken { function balanceOf(address) external view returns (uint256); }
contract Gate is Pausable {
    address owner = msg.sender; uint256 fee; mapping(address => uint256) kept;
    function setFee(uint256 n) external { if (msg.sender != owner) revert(); fee = n; }
    function take(address token, uint256 n) external whenNotPaused { require(n < fee); kept[token] -= n; }
    // more
}"""


def test_a_guard_that_is_turned_the_right_way_round_is_no_regression():
    faulty = edited(GATE, "!= owner", "== owner")
    assert comparison(faulty, GATE).findings == []
    assert [each.severity for each in comparison(GATE, faulty).findings] == ["high"]


def test_a_lost_check_of_a_missing_library_is_told_in_the_projects_words():
    ((_, message),) = regressions((" whenNotPaused", ""), GATE)
    assert "required `whenNotPaused` to pass" in message


def test_new_upkeep_whose_amounts_the_caller_cannot_choose_does_not_block():
    upkeep = "function sync(address token) external { kept[token] = IToken(token).balanceOf(address(this)); }"
    assert [each.severity for each in comparison(GATE, edited(GATE, MORE, upkeep)).findings] == ["medium"]


REWARDS = """pragma solidity ^0.8.24;
interface IToken {
    function balanceOf(address) external view returns (uint256);
    function transfer(address, uint256) external;
    function allows(address, address) external view returns (bool);
}
contract Rewards {
    IToken token; uint256 index; uint256 last; uint256 rate; uint256 lent; address owner = msg.sender;
    mapping(address => uint256) seen; mapping(address => uint256) due;
    mapping(address => mapping(address => bool)) allows;
    function settle() external {
        uint256 own = seen[msg.sender];
        if (own == 0) { seen[msg.sender] = index; return; }
        due[msg.sender] += index - own;
        seen[msg.sender] = index;
    }
    function seize(uint256 n) external {
        require(msg.sender == owner);
        token.transfer(owner, n);
        last = token.balanceOf(address(this));
    }
    function lend(uint256 n) external {
        index += rate;
        lent += n * index;
    }
    function move(address from) external {
        require(allows[from][msg.sender]);
        token.transfer(from, 1);
    }
}"""


def swapped(first, second):
    return (f"{first}\n        {second}", f"{second}\n        {first}")


@pytest.mark.parametrize(
    "slip",
    [
        swapped("token.transfer(owner, n);", "last = token.balanceOf(address(this));"),
        swapped("index += rate;", "lent += n * index;"),
    ],
)
def test_a_value_that_is_read_too_early_is_an_alert_and_its_fix_is_none(slip):
    assert [kind for kind, _ in regressions(slip, REWARDS)] == ["step_lost"]
    assert comparison(edited(REWARDS, *slip), REWARDS).findings == []


@pytest.mark.parametrize(
    "edit",
    [
        ("{ seen[msg.sender] = index; return; }", "own = 1;"),
        ("require(allows[from][msg.sender]);", "require(token.allows(from, msg.sender));"),
    ],
)
def test_a_first_visit_is_no_guard_and_a_check_may_move_to_another_contract(edit):
    assert "high" not in [each.severity for each in comparison(REWARDS, edited(REWARDS, *edit)).findings]
    assert "condition_lost" not in [kind for kind, _ in regressions(edit, REWARDS)]


DESK = """pragma solidity ^0.8.24;
import "@openzeppelin/contracts/access/Ownable.sol";
interface IHook { function pay(address, uint256) external; function pre() external; function post() external; }
contract Desk is Ownable(msg.sender) {
    event Claimed(address sender, address to); event Moved(address was, address to);
    IHook hook; address keeper; uint256 debt; uint256 early; uint256 late;
    function claim(address to) external {
        hook.pay(to, 1);
        emit Claimed(msg.sender, to);
    }
    function move(address to) external onlyOwner {
        emit Moved(keeper, to);
        keeper = to;
    }
    function repay(uint256 n) external onlyOwner {
        debt -= n;
        n = 0;
        debt -= late;
    }
    function open(uint256 action) external {
        if (early & action == action && action > 0)
            hook.pre();
    }
    function close(uint256 action) external {
        if (late & action == action && action > 0)
            hook.post();
    }
    function renounceOwnership() public pure override { revert("off"); }
}"""
SWITCH = 'function renounceOwnership() public pure override { revert("off"); }'
BUGS = {
    "pays the caller": ("pay(to,", "pay(msg.sender,"),
    "reports the new value twice": ("Moved(keeper,", "Moved(to,"),
    "clears before it counts": swapped("debt -= n;", "n = 0;"),
    "copied from another function": ("(late &", "(early &"),
    "left switched on": (SWITCH, ""),
}


@pytest.mark.parametrize("name", BUGS)
def test_a_fix_gets_no_alert(name):
    assert comparison(edited(DESK, *BUGS[name]), DESK).findings == []


def test_an_override_that_switched_a_function_off_is_missed():
    ((kind, message),) = regressions((SWITCH, ""), DESK)
    assert kind == "access_widened"
    assert "renounceOwnership() was switched off" in message


ROUTER = """pragma solidity ^0.8.24;
interface IToken { function approve(address, uint256) external; function mint() external; function put() external; }
library Sets {
    struct Set { uint256 size; mapping(uint256 => uint256) places; }
    function drop(Set storage set, uint256 item) internal {
        set.size -= 1;
        set.places[item] = 0;
    }
}
contract Router {
    IToken token; address sender;
    function wrap(bool isExact) external {
        token.approve(address(token), 1);
        if (isExact) {
            token.put();
        } else {
            token.mint();
        }
        token.approve(address(token), 0);
    }
    function route() external {
        sender = msg.sender;
        token.mint();
        sender = address(0);
        token.put();
    }
}"""
STEPS = {
    "moved into a branch": (swapped("}", "token.approve(address(token), 0);"), "step_lost", "only in a branch"),
    "reset after the call": (swapped("sender = address(0);", "token.put();"), "write_after_call", "changed sender"),
    "dropped in a library": (("set.places[item] = 0;", ""), "step_lost", "set.places[...]"),
}


@pytest.mark.parametrize("name", STEPS)
def test_a_step_that_is_missed_or_late_is_an_alert_and_its_fix_is_none(name):
    edit, kind, words = STEPS[name]
    ((found, message),) = regressions(edit, ROUTER)
    assert found == kind
    assert words in message
    assert comparison(edited(ROUTER, *edit), ROUTER).findings == []


KEEPER = """pragma solidity ^0.8.24;
contract Keeper {
    address owner = msg.sender; uint256 public stage;
    function advance() external { require(msg.sender == owner); stage += 1; }
}"""


def test_a_function_that_keeps_only_its_guard_has_lost_a_step_and_is_open_to_no_more_callers():
    found = comparison(KEEPER, edited(KEEPER, "stage += 1;", ""))
    assert [each.rule for each in found.findings] == ["regression/step_lost"]
    assert [(each.before.who, each.after.who) for each in found.verdicts] == [("owner", "owner")]


def test_a_function_that_is_emptied_is_retired():
    assert regressions(("require(msg.sender == owner); stage += 1;", ""), KEEPER) == []


ASKER = """pragma solidity ^0.8.24;
interface IRoles { function allows(address) external returns (bool); }
contract Asker {
    IRoles roles; uint256 public fee;
    function _may() internal returns (bool) { return roles.allows(msg.sender); }
    function setFee(uint256 n) external { require(_may()); fee = n; }
}"""


def test_a_call_that_is_now_declared_a_view_is_no_lost_step():
    assert (
        regressions(("external returns", "external view returns", "internal returns", "internal view returns"), ASKER)
        == []
    )


def test_the_example_of_a_lost_step_is_about_that_step():
    text = edited(
        KEEPER,
        "stage += 1;",
        "block_ = 1; stage += 1;",
        "uint256 public stage;",
        "uint256 public block_; uint256 public stage;",
    )
    ((_, message),) = regressions(("stage += 1;", "", "block_ = 1", "block_ = 2"), text)
    assert "updated stage" in message
    assert "block_" not in message
