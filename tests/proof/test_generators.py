import pytest

from sentry.findings import Tier
from sentry.proof.generators import GENERATORS
from sentry.proof.prover import Prover
from sentry.rules.engine.detect import detect
from sentry.workspace.disk import Disk
from tests.proof.samples import MODULES, faulty, fixed


def findings_in(project, name):
    path, disk = f"src/{name}.sol", Disk(str(project.folder))
    return [each for each in detect(disk, [path], [path], GENERATORS).findings if not each.rejected]


def prover_for(project, tools, name):
    return Prover(tools, Disk(str(project.folder)), [f"src/{name}.sol"])


@pytest.mark.parametrize(
    ("name", "rule", "added"),
    [
        ("Dao", "reentrancy/state_after_call", "credit[msg.sender] = 0;"),
        ("OriginWallet", "tx_origin/authorization", 'require(msg.sender == keeper, "not the keeper");'),
        ("Pyramid", "access_control/unprotected_initializer", "function Pyramid() public {"),
        ("SharedWallet", "access_control/unprotected_initializer", "uint256 quorum) internal {"),
        ("ShareVault", "arithmetic_rounding/share_inflation", "shares -= 1000;"),
        ("Treasury", "front_running/open_initializer", "require(msg.sender == deployer);"),
    ],
)
def test_a_famous_fault_is_proven_and_its_fixed_twin_is_not(project, tools, name, rule, added):
    path = f"src/{name}.sol"
    project.write({path: faulty(name)})
    [finding] = [each for each in findings_in(project, name) if each.rule == rule]
    prover = prover_for(project, tools, name)
    proof = prover.prove(finding)
    assert proof.proven, proof.reason
    assert any(line.startswith("+") and added in line for line in proof.diff.splitlines())
    assert (project.folder / path).read_text() == faulty(name)

    with prover.bench(prover.cases(finding)[0]) as bench:
        assert bench.run(proof.test, {path: fixed(name).encode()})["test_harm"].passed
    project.write({path: fixed(name)})
    twin = prover_for(project, tools, name)
    remaining = findings_in(project, name)
    assert not [each for each in remaining if each.tier is Tier.ALERT or twin.prove(each).proven]


def test_each_fault_in_one_contract_gets_its_own_small_patch(project, tools):
    project.write({"src/Toolbox.sol": faulty("Toolbox")})
    prover = prover_for(project, tools, "Toolbox")
    alerts = [each for each in findings_in(project, "Toolbox") if each.tier is Tier.ALERT]
    proofs = {each.rule.partition("/")[2]: prover.prove(each) for each in alerts}
    assert {kind: proof.proven and proof.patch.summary for kind, proof in proofs.items()} == {
        "unprotected": "require msg.sender == owner in retire()",
        "untrusted_target": "require msg.sender == owner in run()",
        "arbitrary_from": "require payer == msg.sender",
        "low_level_call": "require that the call succeeded",
        "erc20_return": "require that the call succeeded",
    }


def test_reentry_through_another_function_is_closed_with_the_projects_own_lock(project, tools):
    project.write({"src/Ledger.sol": faulty("Ledger")})
    [finding] = [each for each in findings_in(project, "Ledger") if each.rule == "reentrancy/cross_function"]
    proof = prover_for(project, tools, "Ledger").prove(finding)
    assert proof.proven, proof.reason
    assert "+    function give(address to, uint256 amount) external alone {" in proof.diff


def test_a_remapped_librarys_guard_is_used(project, tools):
    (project.folder / "vendor").symlink_to(MODULES / "@openzeppelin")
    project.write({"src/Registry.sol": faulty("Registry"), "remappings.txt": "@openzeppelin/=vendor/"})
    [finding] = [each for each in findings_in(project, "Registry") if each.tier is Tier.ALERT]
    proof = prover_for(project, tools, "Registry").prove(finding)
    assert proof.proven, proof.reason
    assert proof.patch.summary == "add onlyOwner to setPayee()"


def test_a_function_that_is_merely_open_is_not_proven(project, tools):
    counter = "pragma solidity ^0.8.0; contract Tally { uint public n; function bump(uint by) external { n += by; } }"
    project.write({"src/Tally.sol": counter})
    [lead] = findings_in(project, "Tally")
    proof = prover_for(project, tools, "Tally").prove(lead)
    assert (proof.proven, proof.reason) == (False, "a test could show that bump() is open, but not that this does harm")


def test_a_guard_that_asks_another_contract_is_used(project, tools):
    project.write({"src/Fees.sol": faulty("Fees")})
    [finding] = [each for each in findings_in(project, "Fees") if each.tier is Tier.ALERT]
    proof = prover_for(project, tools, "Fees").prove(finding)
    assert proof.proven, proof.reason
    assert proof.patch.summary == "add onlyTimelock to setFeeRecipient()"


def test_no_owner_is_invented_beside_one_that_the_test_cannot_play(project, tools):
    code = faulty("Fees").replace("roles.requireTimelock(msg.sender)", "require(msg.sender == address(0xbeef))")
    project.write({"src/Fees.sol": code})
    [finding] = [each for each in findings_in(project, "Fees") if each.tier is Tier.ALERT]
    proof = prover_for(project, tools, "Fees").prove(finding)
    assert not proof.proven
    assert "deployer" not in proof.diff


def test_an_open_upgrade_is_proven_through_a_proxy(project, tools):
    (project.folder / "vendor").symlink_to(MODULES / "@openzeppelin")
    project.write({"src/Box.sol": faulty("Box"), "remappings.txt": "@openzeppelin/=vendor/"})
    [finding] = [each for each in findings_in(project, "Box") if each.tier is Tier.ALERT]
    proof = prover_for(project, tools, "Box").prove(finding)
    assert (proof.proven, proof.reason) == (True, "a stranger replaces the code behind the proxy")
    assert proof.patch.summary == "add onlyOwner to _authorizeUpgrade()"
