"""What a reviewer is shown of a change, and what a refactor is held to."""

import json

import pytest

from sentry.changes.behaviour import compare
from tests.support.changed import edited, verdicts
from tests.support.contracts import REENTRANT

VAULT = """pragma solidity ^0.8.24;
interface IToken { function transfer(address to, uint256 amount) external returns (bool); }
contract Vault {
    uint256 constant WAD = 10 ** 18;
    IToken token;
    address feeTo;
    uint256 rate;
    mapping(address => uint256) public held;
    function deposit(uint256 assets) external { held[msg.sender] += assets - _charge(assets); }
    function mint(uint256 assets, address to) external { held[to] += assets - _charge(assets); }
    function rateNow() external view returns (uint256) { return rate; }
    function hash(bytes memory data) external pure returns (bytes32 h) {
        assembly { h := keccak256(add(data, 32), mload(data)) }
    }
    function _charge(uint256 assets) private returns (uint256 fee) {
        require(rate < WAD, "rate");
        fee = assets * rate / WAD;
        require(token.transfer(feeTo, fee));
    }
}
"""
FORMULA = ("rate / WAD;", "rate / (WAD - rate);")
MESSAGE = ('require(rate < WAD, "rate");', 'if (rate >= WAD) revert("too high");')
ASSEMBLY = ("assembly { h := keccak256(add(data, 32), mload(data)) }", "h = keccak256(data);")


@pytest.fixture
def change(repo):
    def make(*edits):
        repo.commit({"Vault.sol": VAULT})
        return repo.write({"Vault.sol": edited(VAULT, *edits)})

    return make


def test_a_difference_is_told_once_for_its_edit(change):
    lines = change(*FORMULA).run("surface", "--changed-since=HEAD").out.splitlines()
    assert lines[:2] == [
        "Vault.sol:17, reached by deposit and mint",
        "  fee was assets * rate / WAD, and is assets * rate / (WAD - rate)",
    ]
    assert "calls token.transfer() with amount " in lines[2]
    assert lines[-1] == "4 other entry points behave the same."


def test_the_example_is_true_of_the_formulas(change):
    (difference,) = change(*FORMULA).report("--changed-since=HEAD")["behaviour"][0]["differences"]
    assets, rate = (int(eval(difference["input"][name].replace("e", "*10**"))) for name in ("assets", "rate"))
    said = difference["message"].rpartition("amount ")[2].split(", now ")
    assert [eval(each.replace("e", "*10**")) for each in said] == [
        assets * rate // 10**18,
        assets * rate // (10**18 - rate),
    ]


@pytest.mark.parametrize(
    ("edits", "behaviour", "alerts", "status"),
    [
        (MESSAGE, "same", [], 0),
        (("10 ** 18", "10e18"), "differs", ["regression/refactor_differs"], 1),
        (("function rateNow", "function feeRate"), "differs", ["regression/refactor_differs"] * 2, 1),
        (ASSEMBLY, "unknown", ["regression/refactor_unknown"], 0),
    ],
)
def test_a_refactor_is_held_to_its_claim(change, edits, behaviour, alerts, status):
    repo = change(*edits)
    run = repo.run("audit", "--changed-since=HEAD", "--expect-same", "--format=sarif")
    (sarif,) = json.loads(run.out)["runs"]
    found = [each["ruleId"] for each in sarif["results"] if each["ruleId"].startswith("regression/")]
    assert (sarif["properties"]["behaviour"], found, run.status) == (behaviour, alerts, status)
    assert repo.run("audit", "--changed-since=HEAD").status == 0


def test_the_claim_needs_a_base(project):
    run = project.write({"Vault.sol": VAULT}).run("audit", "--expect-same")
    assert (run.status, "--changed-since" in run.err) == (2, True)


def test_a_label_makes_the_claim(workflow):
    workflow.merged({"src/Vault.sol": VAULT})
    job = workflow.pull_request({"src/Vault.sol": edited(VAULT, *FORMULA)}, labels=["Refactor"])
    outcome = job.run()
    assert outcome.status == 1
    assert "is meant to behave as before" in outcome.summary


def test_the_summary_says_what_is_proved_and_what_is_not(change):
    summary = change(*MESSAGE).run("audit", "--changed-since=HEAD", "--format=markdown").out
    assert summary.startswith("### ✅ sol-sentry: no new alerts, behaviour is the same")
    assert "2 of them revert with another message" in summary
    summary = change(*ASSEMBLY).run("audit", "--changed-since=HEAD", "--format=markdown").out
    assert "1 entry point not decided" in summary
    assert "- `Vault.sol:13`, not decided for `hash`\n  - assembly that uses memory" in summary


def test_code_in_a_difference_stays_text(change):
    edits = "require(token.transfer(feeTo, fee));", 'require(fee > 1, "`@team <img src=x> `[a](b)");'
    summary = change(*edits).run("audit", "--changed-since=HEAD", "--format=markdown").out
    from cmarkgfm import github_flavored_markdown_to_html

    page = github_flavored_markdown_to_html(summary)
    assert "&lt;img" in page
    assert "<img" not in page
    assert 'href="b"' not in page


def test_past_the_limit_the_verdict_is_unknown(monkeypatch):
    monkeypatch.setattr(compare, "FOR_A_CHANGE", 1)
    found = verdicts(VAULT, edited(VAULT, *FORMULA))
    assert {(each.answer, "limit of work" in each.reason) for each in found} == {("unknown", True)}


def test_an_alert_is_not_fixed_by_an_edit_that_breaks_the_function(repo):
    repo.commit({"A.sol": REENTRANT})
    repo.write({"A.sol": edited(REENTRANT, "balances[msg.sender] = 0;", "")})
    report = repo.report("--changed-since=HEAD")
    assert "regression/step_lost" in [each["rule"] for each in report["findings"]]
    assert report["fixed"] == []


def test_heirs_are_counted_and_new_views_share_a_line(repo):
    text = f"{VAULT}contract Heir is Vault {{}}\n"
    repo.commit({"Vault.sol": text})
    more = "uint256 public cap; uint256 public floor; function setCap(uint256 n) external { cap = n; }"
    repo.write({"Vault.sol": edited(text, *FORMULA, "function rateNow", f"{more} function rateNow")})
    lines = repo.run("surface", "--changed-since=HEAD").out.splitlines()
    assert "Vault.sol:17, reached by deposit and mint in 2 contracts" in lines
    assert lines[1:3] == ["  setCap(uint256) is new; who: anyone; writes: cap", "  cap() and floor() are new"]


@pytest.mark.parametrize(("argument", "note"), [("owner", "it reverts with another message"), ("(msg.sender)", "")])
def test_another_argument_of_an_error_is_a_note(argument, note):
    text = """pragma solidity ^0.8.20;
    contract Case {
        error Denied(address who); address owner;
        function f() external view { if (msg.sender != owner) revert Denied(%s); }
    }"""
    assert [(each.answer, each.reason) for each in verdicts(text % "msg.sender", text % argument)] == [("same", note)]
