import pytest

from sentry.proof.bench import Bench
from sentry.proof.gate import Demands, Gate
from sentry.workspace.disk import Disk
from tests.proof.samples import FAUCET, MENDED, PAYOUT, TWICE, faucet_test

PATH = "src/Faucet.sol"
_BUILDS = {}


@pytest.fixture
def judge(project, tools):
    project.write({PATH: FAUCET})
    with Bench(tools, Disk(str(project.folder)), PATH, "Faucet", "Faucet", _BUILDS) as bench:
        selector = bench.artifact.selectors["refund()"]
        gate = Gate(bench, Demands(selector, selector))
        yield lambda test, body=MENDED: gate.judge(test, {PATH: FAUCET.replace(PAYOUT, body).encode()})


def test_a_sound_test_is_proven_only_by_a_sound_patch(judge):
    verdict = judge(faucet_test())
    assert (verdict.proven, verdict.reason) == (True, "one deposit is refunded twice")
    assert [(run.revision, run.test) for run in verdict.executions if not run.passed] == [("original", "test_harm")]
    assert all(run.gas and "refund()" in run.trace for run in verdict.executions)
    assert "still fails on the patched code" in judge(faucet_test(), f"due; {PAYOUT}").reason
    assert "the patched code does not compile: src/Faucet.sol:13: " in judge(faucet_test(), "oops;").reason


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"harm": "faucet.refund();"}, "passes on the original code"),
        ({"harm": 'revert("HARM: take my word");'}, "never gets through the faulty function"),
        ({"set_up": 'revert("HARM: too early");'}, "the set-up reverts on the original code"),
        ({"harm": "for (uint i; i < 9; i++) faucet.refund();"}, "not at its assertion of the harm"),
        ({"set_up": "vm.store(address(faucet), 0, 0);"}, "rewrites the contract with vm.store"),
        ({"harm": "nonsense"}, "the test does not compile: test/sol-sentry/Faucet.t.sol:24"),
    ],
)
def test_an_unsound_test_is_refused(judge, parts, reason):
    verdict = judge(faucet_test(**parts))
    assert not verdict.proven
    assert reason in verdict.reason


def test_a_patch_that_disables_the_function_is_refused(judge):
    tolerant = TWICE.replace("faucet.refund(); try", "try faucet.refund() {} catch {} try")
    assert "the patch breaks honest use" in judge(faucet_test(tolerant), "revert();").reason
    # Even when the test of honest use checks nothing.
    lax = faucet_test(tolerant, honest="try faucet.refund() {} catch {}")
    assert "never gets through the patched function" in judge(lax, "revert();").reason
    assert "no longer does what it did" in judge(lax, "due;").reason


def test_a_test_gets_no_environment_programs_or_files(judge, project, monkeypatch):
    monkeypatch.setenv("MARKER", "true")
    project.write({"foundry.toml": "[profile.default]\nffi = true\n", "note.txt": "text"})
    reaches = f"""
        require(!vm.envOr("MARKER", false), "saw the environment");
        string[] memory command = new string[](1);
        command[0] = "/bin/true";
        try vm.ffi(command) {{ revert("ran a program"); }} catch {{}}
        try vm.readFile("{project.folder}/note.txt") {{ revert("read a file"); }} catch {{}}
        try vm.readFile("foundry.toml") {{ revert("read the workspace"); }} catch {{}}
    """
    verdict = judge(faucet_test(reaches + TWICE, comment="/// forge-config: default.ffi = true"))
    assert verdict.proven, verdict.reason
