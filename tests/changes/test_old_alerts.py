"""An alert is matched by what it is about, against a base and against a baseline."""

import json

import pytest

from tests.support.changed import edited
from tests.support.contracts import REENTRANT, SAFE, UNCHECKED

CALL = '(bool ok,) = msg.sender.call{value: due}("");\n        require(ok);'
HELPER = 'function pay(uint256 n) private { (bool ok,) = msg.sender.call{value: n}(""); require(ok); }'
DEPOSIT = "function deposit"
SHARED = edited(
    REENTRANT, "function withdraw() external", "function out() external { take(); }\nfunction take() private"
)
SECOND_WAY = edited(SHARED, DEPOSIT, f"function leave() external {{ take(); }}\n{DEPOSIT}")
COPY = REENTRANT[REENTRANT.index("function withdraw") :].replace("withdraw", "leave")
REFACTORS = {
    "contract renamed": (REENTRANT, "Vault", "Safe"),
    "function renamed": (REENTRANT, "withdraw", "leave"),
    "variable renamed": (UNCHECKED, "owner", "keeper"),
    "all renamed": (REENTRANT, "Vault", "Safe", "withdraw", "leave", "balances", "held"),
    "helper renamed": (SHARED, "take", "settle"),
    "helper extracted": (REENTRANT, CALL, "pay(due);", DEPOSIT, f"{HELPER}\n{DEPOSIT}"),
    "local inlined": (REENTRANT, "uint256 due = balances[msg.sender];", "", "due}", "balances[msg.sender]}"),
    "require as revert": (UNCHECKED, "require(msg.sender == owner);", "if (msg.sender != owner) revert();"),
}
NEW = {
    "second way": (SHARED, SECOND_WAY),
    "copy": (REENTRANT, REENTRANT.rstrip().removesuffix("}") + COPY),
    "mended, and made again elsewhere": (REENTRANT, SAFE.rstrip().removesuffix("}") + COPY),
}


def states(repo, before, after):
    """Of the alerts after the change: against the base, and whether a baseline leaves any."""
    repo.commit({"A.sol": before})
    repo.run("baseline")
    repo.write({"A.sol": after})
    return {state for _, _, state in repo.alerts("--changed-since=HEAD", "--no-baseline")}, bool(repo.alerts())


@pytest.mark.parametrize("name", REFACTORS)
def test_a_refactor_leaves_an_alert_old(repo, name):
    assert states(repo, REFACTORS[name][0], edited(*REFACTORS[name])) == ({"existing"}, False)


@pytest.mark.parametrize("name", NEW)
def test_another_way_to_a_fault_is_new(repo, name):
    found, stands = states(repo, *NEW[name])
    assert "new" in found
    assert stands


def test_the_base_tells_a_new_way_where_a_baseline_has_only_fingerprints(repo):
    repo.commit({"A.sol": SHARED})
    repo.run("baseline")
    baseline = json.loads((repo.folder / "sol-sentry-baseline.json").read_text())
    for entry in baseline["findings"]:
        del entry["ways"]
    repo.commit({"sol-sentry-baseline.json": json.dumps(baseline)})
    assert repo.alerts() == []
    repo.write({"A.sol": SECOND_WAY})
    run = repo.run("audit", "--changed-since=HEAD")
    assert (run.status, "newly reached through leave()" in run.out) == (1, True)


PAYER = """pragma solidity ^0.8.24;
contract Payer {
    mapping(address => uint256) held;
    function put() external payable { held[msg.sender] += msg.value; }
    function take() external {
        uint256 n = held[msg.sender];
        held[msg.sender] = 0;
        %s
    }
}"""


@pytest.mark.parametrize(("test", "expected"), [("ok || !ok", {"existing"}), ("ok", {"new"})])
def test_an_alert_is_old_where_the_code_is_proved_the_same(repo, test, expected):
    call = 'msg.sender.call{value: n}("");'
    assert states(repo, PAYER % f"(bool ok,) = {call} require({test});", PAYER % call)[0] == expected
