"""Values, branches and the real libraries' locks and initializers."""

import re
from pathlib import Path

import pytest

from sentry.facts.initializers import runs_once
from sentry.facts.locks import locks_held
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.values import constant
from sentry.solidity.program.project import Program
from sentry.workspace.disk import Disk
from tests.engine import findings, trace

ROOT = Path(__file__).parents[2]
INITIALIZABLE = [
    "@openzeppelin/contracts-upgradeable/proxy/utils/Initializable.sol",
    "solady/src/utils/Initializable.sol",
]


@pytest.mark.parametrize(("one", "other"), [(2**256 - 1, 4095), (1, 2**61), (-1, -2)])
def test_numbers_with_one_hash_have_two_keys(one, other):
    assert hash(one) == hash(other)
    assert constant(one).key != constant(other).key
    assert constant(one).key == constant(one).key


def test_a_load_after_a_write_is_a_new_value():
    found = trace(
        "contract A { uint x; uint y; function f(uint a) external { y = x; y = x; x = a; y = x; } }", "A", "f"
    )
    first, second, third = (read.value.key for read in found.reads)
    assert first == second != third


@pytest.mark.parametrize(("body", "enforced"), [("", [True]), ("require(x > 0);", [False, False, True, True])])
def test_a_right_side_is_a_branch_only_if_it_can_revert(body, enforced):
    code = f"""contract A {{ uint x;
        function g() internal view returns (bool) {{ {body} return x > 1; }}
        function f(bool a) external {{ require(a || g()); }} }}"""
    checks = trace(code, "A", "f").checks
    assert [check.enforced for check in checks] == enforced
    assert checks[-1].condition.op == "||"


def heir(tmp_path, library, installed, members):
    if installed:
        (copy := tmp_path / "node_modules" / library).parent.mkdir(parents=True)
        copy.write_bytes((ROOT / "node_modules" / library).read_bytes())
    (tmp_path / "A.sol").write_text(f'import "{library}"; contract A is {Path(library).stem} {{ uint x; {members} }}')
    program = Program(Disk(tmp_path), ["A.sol"])
    contract = program.file("A.sol").contracts[0]
    assert not contract.has_missing_base
    return Flow(program).deployment(contract).trace(contract.member("f")[0])


@pytest.mark.parametrize("installed", [True, False])
@pytest.mark.parametrize("library", INITIALIZABLE)
@pytest.mark.parametrize("modifier", ["initializer", "reinitializer(3)", "onlyInitializing", ""])
def test_the_libraries_initializers_run_once_by_what_they_do(tmp_path, library, installed, modifier):
    found = heir(tmp_path, library, installed, f"function f(uint a) public {modifier} {{ x = a; }}")
    assert runs_once(found) == bool(modifier)


@pytest.mark.parametrize("modifier", ["nonReentrant", "nonReadReentrant"])
def test_soladys_transient_guard_is_a_lock(tmp_path, modifier):
    members = f'function f() external {modifier} {{ msg.sender.call(""); }}'
    found = heir(tmp_path, "solady/src/utils/ReentrancyGuardTransient.sol", True, members)
    assert bool(locks_held(found, found.calls[0])) == (modifier == "nonReentrant")


def test_the_architectures_example_gives_the_finding_that_it_shows():
    code, message = re.findall(r"```\w+\n(.*?)\n```", (ROOT / "docs/architecture.md").read_text(), re.S)[:2]
    assert [finding.message for finding in findings(code) if finding.tier == "alert"] == [message]
