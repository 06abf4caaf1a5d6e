"""The patch for a regression gives back the base's code."""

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
    "condition_lost": ("        require(next <= 500);\n", ""),
}


@pytest.mark.parametrize("kind", SLIPS)
def test_a_slip_is_proven_and_undone(project, tools, kind):
    head = edited(BASE, *SLIPS[kind])
    [finding] = comparison({"src/Pot.sol": BASE}, {"src/Pot.sol": head}).findings
    disk = Disk(str(project.write({"src/Pot.sol": head}).folder))
    proof = Prover(tools, disk, ["src/Pot.sol"]).prove(finding)
    assert (finding.rule, proof.proven) == (f"regression/{kind}", True), proof.reason
    assert patched(disk, proof.patch.edits) == {"src/Pot.sol": BASE.encode()}
