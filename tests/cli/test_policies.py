"""A team's own rules."""

import tomllib

import pytest

from sentry.rules.policy.reading import read_policies
from sentry.rules.policy.wording import as_toml
from tests.support.changed import edited
from tests.support.schemas import checked_sarif

POOL = """pragma solidity ^0.8.20;
import "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import "@openzeppelin/contracts/utils/Pausable.sol";
import "@openzeppelin/contracts/access/AccessControl.sol";
interface IToken { function transfer(address, uint256) external returns (bool); }
contract Pool is ReentrancyGuard, Pausable, AccessControl {
    bytes32 constant KEEPER = keccak256("keeper");
    address owner = msg.sender;
    IToken token = IToken(msg.sender);
    mapping(address => uint256) stake;
    mapping(address => uint256) earned;
    uint256 total;
    uint256 cap;
    event Moved(address who);
    modifier settled(address who) { _settle(who); _; }
    function halt() external onlyRole(KEEPER) { _pause(); }
    function setCap(uint256 next) external { require(msg.sender == owner); cap = next; }
    function join(uint64 n) external nonReentrant whenNotPaused settled(msg.sender) {
        _move(stake[msg.sender] + n, total + n);
        _check();
    }
    function leave(uint64 n) external nonReentrant {
        _settle(msg.sender);
        _move(stake[msg.sender] - n, total - n);
        require(token.transfer(msg.sender, n));
    }
    function slash(address who) external onlyRole(KEEPER) {
        if (total > cap) _settle(who);
        stake[who] = 0;
    }
    function _move(uint256 own, uint256 all) private {
        stake[msg.sender] = own;
        total = all;
        emit Moved(msg.sender);
    }
    function _settle(address who) private { earned[who] += stake[who]; }
    function _check() private view { require(total <= cap); }
}
"""
STAKE = 'where.writes = "stake"\n'
SETTLE_FIRST = STAKE + 'require.calls-before = "_settle"'


def rule(body, name="law"):
    return f'[[rule]]\nid = "{name}"\nmessage = "settle before a stake changes"\n{body}\n'


def breaches(project, *args):
    found = project.report("--class=policy", *args)["findings"]
    return sorted(each["function"] for each in found if not each["suppression"] and each["state"] != "existing")


@pytest.mark.parametrize(
    ("body", "broken_by"),
    [
        (SETTLE_FIRST, ["slash"]),
        (SETTLE_FIRST + '\nwhere.except = "slash"', []),
        (STAKE + 'require.calls-after = "_check"', ["leave", "slash"]),
        (STAKE + 'require.calls = ["_settle", "_check"]', ["leave", "slash"]),
        (STAKE + 'require.writes = "total"', ["slash"]),
        (STAKE + "require.lock = true", ["slash"]),
        (STAKE + "require.pause = true", ["leave", "slash"]),
        (STAKE + 'require.condition = "cap"', ["leave", "slash"]),
        (STAKE + 'require.emits = "Moved"', ["slash"]),
        (STAKE + 'require.role = "KEEPER"', ["join", "leave"]),
        (STAKE + 'require.only = ["join", "leave"]', ["slash"]),
        (STAKE + 'require.only = "_move"', ["slash"]),
        ('where.writes = "cap"\nrequire.caller = "owner"', []),
        ('where.writes = "cap"\nrequire.caller = "KEEPER"', ["setCap"]),
        ('where.function = ["set*", "slash", "join"]\nwhere.contract = "Pool"\nrequire.caller = true', ["join"]),
        ("where.pays = true\nforbid.pause = true", []),
        ('where.function = "join"\nforbid.pause = true', ["join"]),
        ('where.calls = "token.transfer"\nforbid.writes = "total"', ["leave"]),
        ('where.calls = "_settle"\nforbid.caller = "KEEPER"', ["slash"]),
        (STAKE + 'forbid.calls-after = "transfer"', ["leave"]),
        (STAKE + 'forbid.calls-before = "transfer"', []),
        (STAKE + "forbid.pays = true", ["leave"]),
        ('where.role = "KEEPER"\nrequire.condition = "cap"', ["halt", "slash"]),
        ('where.role = ["KEEPER", "owner"]\nrequire.lock = true', ["halt", "setCap", "slash"]),
        (STAKE + 'where.role = "KEEPER"\nrequire.pause = true', ["slash"]),
    ],
)
def test_a_rule_reports_each_entry_point_that_breaks_it(project, body, broken_by):
    assert breaches(project.write({"Pool.sol": POOL, "sol-sentry.toml": rule(body)})) == broken_by


def test_an_alert_is_like_any_other(repo):
    repo.commit({"Pool.sol": POOL, "sol-sentry.toml": rule(SETTLE_FIRST + '\nseverity = "high"')})
    run = repo.run("audit", "--class=policy/law")
    assert run.status == 1
    assert "settle before a stake changes: slash() writes stake, and _settle() need not have run" in run.out
    assert "Pool.sol:29:9" in run.out
    (described,) = checked_sarif(repo.run("audit", "--class=policy", "--format=sarif").out)["tool"]["driver"]["rules"]
    assert (described["id"], described["shortDescription"]["text"]) == ("policy/law", "settle before a stake changes")
    assert 'require.calls-before = "_settle"' in repo.run("explain", "policy/law").out
    repo.write({"Pool.sol": edited(POOL, "        _settle(msg.sender);\n", "")})
    assert breaches(repo, "--changed-since=HEAD") == ["leave"]
    repo.write({"Pool.sol": edited(POOL, "function slash", "// sol-sentry: ignore[policy/law] meant\nfunction slash")})
    assert breaches(repo) == []
    repo.write({"Pool.sol": POOL}).run("baseline")
    assert breaches(repo) == []


def test_an_inherited_entry_point_is_covered(project):
    code = """import "@openzeppelin/contracts/token/ERC20/ERC20.sol";
    contract Coin is ERC20("", "") { function _vet() internal view { require(block.number > 1); } }"""
    project.write({"Coin.sol": code, "sol-sentry.toml": rule('where.function = "transfer*"\nrequire.calls = "_vet"')})
    assert breaches(project) == ["transfer", "transferFrom"]


def test_a_role_covers_what_it_shares_with_other_callers(project):
    shared = edited(POOL, "msg.sender == owner", "msg.sender == owner || hasRole(KEEPER, msg.sender)")
    project.write({"Pool.sol": shared, "sol-sentry.toml": rule('where.role = "KEEPER"\nrequire.lock = true')})
    assert breaches(project) == ["halt", "setCap", "slash"]


def test_names_resolve_against_the_whole_project(project):
    project.write({"Pool.sol": POOL, "Other.sol": "contract Other {}", "sol-sentry.toml": rule(SETTLE_FIRST)})
    assert project.run("audit", "Other.sol").status == 0


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (SETTLE_FIRST.replace('"stake"', '"stakes"'), "has no state variable 'stakes'; did you mean 'stake'?"),
        (SETTLE_FIRST.replace("_settle", "_setle"), "did you mean '_settle'?"),
        (SETTLE_FIRST + '\nwhere.contract = "Pol"', "did you mean 'Pool'?"),
        ('where.role = "KEPER"\nrequire.lock = true', "did you mean 'KEEPER'?"),
        (STAKE + 'require.emits = "Move"', "did you mean 'Moved'?"),
        (STAKE + 'require.call-before = "_settle"', "did you mean 'require.calls-before'?"),
        (STAKE, "needs a `require` or a `forbid`"),
        (STAKE + "require.lock = 3", "can only be true"),
        (STAKE + 'require.calls = "a; b"', "should be a name"),
        (SETTLE_FIRST + '\nseverity = "grave"', "should be high, medium or low"),
        (f"{SETTLE_FIRST}\n{rule(SETTLE_FIRST)}", "two rules have the id"),
    ],
)
def test_a_mistake_is_an_error_that_names_it(project, body, said):
    run = project.write({"Pool.sol": POOL, "sol-sentry.toml": rule(body)}).run("audit")
    assert run.status == 2
    assert said in run.err


def test_a_rule_follows_a_rename_in_the_change_and_fails_after_it(repo):
    repo.commit({"Pool.sol": POOL, "sol-sentry.toml": rule(SETTLE_FIRST)})
    renamed = edited(POOL, "_settle", "_accrue", "stake", "shares")
    repo.write({"Pool.sol": renamed})
    assert breaches(repo, "--changed-since=HEAD") == []
    assert "renames to '_accrue'" in repo.run("audit", "--changed-since=HEAD").err
    repo.write({"Pool.sol": edited(renamed, "        _accrue(msg.sender);\n", "")})
    assert breaches(repo, "--changed-since=HEAD") == ["leave"]
    assert repo.run("audit").status == 2


def test_check_shows_what_each_rule_covers(project):
    out = project.write({"Pool.sol": POOL, "sol-sentry.toml": rule(SETTLE_FIRST)}).run("rules", "check").out
    assert "policy/law (medium) covers 3 entry points, 1 broken" in out
    assert "holds   Pool.join(uint64)  Pool.sol:18" in out
    assert "BROKEN  Pool.slash(address)" in out


def test_suggested_rules_hold_today_and_catch_a_slip(project):
    project.write({"Pool.sol": POOL})
    suggested = project.run("rules", "suggest").out
    assert 'where.writes = "total"' in suggested
    assert breaches(project.write({"sol-sentry.toml": suggested})) == []
    assert "leave" in breaches(project.write({"Pool.sol": edited(POOL, "        _settle(msg.sender);\n", "")}))


def test_a_rule_reads_back_as_it_is_written():
    body = SETTLE_FIRST + '\nwhere.pays = true\nforbid.caller = ["a", "b"]\nrequire.lock = true\nseverity = "low"'
    (policy,) = read_policies(tomllib.loads(rule(body))["rule"], "")
    assert read_policies(tomllib.loads(as_toml(policy))["rule"], "") == (policy,)


def test_variables_that_move_together_share_a_suggestion(project):
    source = """contract Book {
        uint256 bids;
        uint256 volume;
        function add(uint64 n) external { bids += 1; volume += n; }
        function drop(uint64 n) external { bids -= 1; volume -= n; }
    }"""
    (only,) = tomllib.loads(project.write({"Book.sol": source}).run("rules", "suggest").out)["rule"]
    assert only["where"]["writes"] == ["bids", "volume"]
    assert sorted(only["require"]["writes"]) == ["bids", "volume"]


def test_a_pause_is_named_by_what_its_modifier_is_given(project):
    source = """contract Gates {
        uint8 constant DEPOSITS = 0;
        uint8 constant EXITS = 1;
        uint256 paused;
        uint256 total;
        address owner = msg.sender;
        modifier open(uint8 index) { require(paused & (1 << index) == 0); _; }
        function pause(uint256 bits) external { require(msg.sender == owner); paused = bits; }
        function deposit() external open(DEPOSITS) { total += 1; }
        function donate() external open(EXITS) { total += 2; }
    }"""
    law = rule('where.writes = "total"\nrequire.pause = "DEPOSITS"')
    assert breaches(project.write({"Gates.sol": source, "sol-sentry.toml": law})) == ["donate"]
