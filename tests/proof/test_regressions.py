"""The patch for a regression gives back the base's code."""

import json

import pytest

from sentry.proof.edits import edited as patched
from sentry.proof.prover import Prover
from sentry.workspace.disk import Disk
from tests.support.changed import comparison, edited

BASE = """pragma solidity ^0.8.20;
contract Pot {
    address keeper = msg.sender;
    bool stopped;
    bool named;
    uint256 public name;
    uint256 public fee;
    mapping(address => uint256) public held;
    modifier onlyKeeper() {
        require(msg.sender == keeper);
        _;
    }
    function stop() external onlyKeeper { stopped = true; }
    function christen(uint256 chosen) external {
        require(!named);
        named = true;
        name = chosen;
    }
    function setFee(uint256 next) external onlyKeeper {
        require(next <= 500);
        fee = next;
    }
    function put() external payable {
        require(!stopped);
        _credit(msg.sender, msg.value);
    }
    function _credit(address who, uint256 n) internal {
        held[who] += n;
    }
}
"""
SLIPS = {
    "access_opened": ("        require(msg.sender == keeper);\n", ""),
    "new_open_entry": ("n) internal", "n) public"),
    "runs_again": ("        require(!named);\n", ""),
    "pause_lost": ("        require(!stopped);\n", ""),
}


@pytest.mark.parametrize("kind", SLIPS)
def test_a_slip_is_proven_and_undone(project, tools, kind):
    head = edited(BASE, *SLIPS[kind])
    [finding] = comparison({"src/Pot.sol": BASE}, {"src/Pot.sol": head}).findings
    disk = Disk(str(project.write({"src/Pot.sol": head}).folder))
    proof = Prover(tools, disk, ["src/Pot.sol"]).prove(finding)
    assert (finding.rule, proof.proven) == (f"regression/{kind}", True), proof.reason
    assert patched(disk, proof.patch.edits) == {"src/Pot.sol": BASE.encode()}


def proof_of_change(project, base, head, *options):
    project.git("init", "--quiet")
    project.commit({"src/Pot.sol": base})
    run = project.write({"src/Pot.sol": head}).run("prove", "--changed-since=HEAD", "--format=json", *options)
    [proof] = [each["proof"] for each in json.loads(run.out)["findings"] if each["proof"]]
    return proof


@pytest.mark.parametrize(
    ("old", "new", "harm"),
    [
        ("        require(next != 77);\n", "", "setFee() with next = 77 succeeds, where the base refused"),
        ("next != 77", "next != 77 && next != 78", "setFee() with next = 78 reverts, where the base succeeded"),
        ("fee = next;", "fee = next / 2;", "setFee() stores, pays or returns other than the base did"),
    ],
)
def test_the_input_on_which_the_versions_differ_is_run(project, old, new, harm):
    base = edited(BASE, "next <= 500", "next != 77")
    proof = proof_of_change(
        project, base, edited(base, old, new), "--expect-same", "--class=regression/refactor_differs"
    )
    assert (proof["status"], proof["reason"]) == ("proven", harm)


def test_a_set_up_whose_initializer_reverts_proves_nothing(project):
    base = """pragma solidity ^0.8.20;
    contract Pot {
        address owner; address public keeper; bool done;
        constructor() { done = true; }
        function initialize(address first) external { require(!done); done = true; owner = first; }
        function setKeeper(address next) external { require(msg.sender == owner); keeper = next; }
    }"""
    proof = proof_of_change(project, base, edited(base, "require(msg.sender == owner);", ""), "--class=regression")
    assert proof["reason"] == "the set-up reverts on the original code: initialize() reverts among stand-ins"
