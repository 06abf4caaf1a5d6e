"""What must not change a result, and what must not break a run."""

import random
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from sentry.flow.trace import expand
from sentry.rules.catalogue import KINDS
from sentry.rules.engine import detect as engine
from sentry.rules.engine import workers
from tests import shapes
from tests.engine import RULES, Memory, alerts, findings
from tests.rules import rewrites

FIXTURES = {
    p.name: rewrites.without_comments(p.read_text()) for p in sorted((Path(__file__).parent / "fixtures").glob("*.sol"))
}
IGNORED_CALL = "unchecked_external_call/low_level_call"


def identities(name, code):
    found = findings({"common.sol": FIXTURES["common.sol"], name: code}, [name])
    return sorted(
        (f.rule, f.severity, sorted(site.fingerprint for site in f.sites))
        for f in found
        if f.tier == "alert" and not f.rejected
    )


@pytest.mark.parametrize("rewrite", [rewrites.reformatted, rewrites.commented, rewrites.reordered, rewrites.renamed])
@pytest.mark.parametrize(
    "name", [name for name in FIXTURES if name not in ("common.sol", "invariants.sol") and FIXTURES[name].isascii()]
)
def test_a_change_of_form_changes_no_alert_and_no_fingerprint(name, rewrite):
    expected = identities(name, FIXTURES[name])
    assert expected
    for seed in range(3):
        assert identities(name, rewrite(FIXTURES[name], random.Random(seed))) == expected


def test_fingerprints_are_those_that_baselines_store():
    assert [f.fingerprint for f in findings(shapes.expression(1)) if f.rule == IGNORED_CALL] == [
        "b6c159552134bf00929f969ea8c92666"
    ]


def test_a_second_site_has_a_fingerprint_of_its_own():
    code = f"contract A {{ function f() public {{ {shapes.FAULT} {shapes.FAULT} }} }}"
    (found,) = [f for f in findings(code) if f.rule == IGNORED_CALL]
    assert len({site.fingerprint for site in found.sites}) == 2


@pytest.mark.parametrize("seed", range(10))
def test_wrecked_code_causes_no_internal_error(seed):
    rng = random.Random(seed)
    files = {name: rewrites.mutated(code, rng) for name, code in FIXTURES.items()}
    result = engine.detect(Memory(files), list(files), files, list(KINDS))
    assert result.findings
    assert [problem for problem in result.problems if problem.kind == "internal"] == []


SHAPES = {
    "one_function": 200, "else_if": 300, "expression": 1000, "one_file": 1000, "inheritance": 300, "diamonds": 60,
    "call_chain": 500, "fan_out": 40, "recursion": 40, "deposits": 300, "signatures": 300, "loops": 300,
}  # fmt: skip


def audit_under_caps(folder):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = [sys.executable, "-m", "sentry", "audit"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, preexec_fn=cap)


def test_long_and_tangled_code_is_audited_under_caps_on_memory_and_time(tmp_path):
    for shape, size in SHAPES.items():
        (tmp_path / f"{shape}.sol").write_text(getattr(shapes, shape)(size))
    done = audit_under_caps(tmp_path)
    assert (done.returncode, done.stdout.count(IGNORED_CALL)) == (1, len(SHAPES))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (shapes.one_function(6000), "f() has more than the limit of 10,000 statements"),
        (shapes.expression(3000), "limit"),
        (shapes.inheritance(2000), "2,000 contracts"),
        (
            shapes.expression(2000).replace(
                "x = ", "x = " + "a + " * 400 + "a;x = " + ("a + " * 2000 + "a; x = ") * 15
            ),
            "operations",
        ),
    ],
    ids=["statements", "nesting", "contracts", "operations"],
)
def test_a_file_past_a_limit_is_refused_and_the_others_are_reported(tmp_path, code, cause):
    (tmp_path / "Huge.sol").write_text(code)
    (tmp_path / "Small.sol").write_text(shapes.expression(1))
    done = audit_under_caps(tmp_path)
    assert done.returncode == 2
    assert "Huge.sol" in done.stderr and cause in done.stderr
    assert IGNORED_CALL in done.stdout


TWO_FAULTS = f"contract A {{ function f() public {{ {shapes.FAULT} }} function g() public {{ {shapes.FAULT} }} }}"


def test_a_failing_rule_costs_one_function(monkeypatch):
    kind = KINDS[IGNORED_CALL]

    def check(trace):
        return 1 / 0 if trace.function.name == "f" else kind.check(trace)

    monkeypatch.setitem(KINDS, kind.id, kind._replace(check=check))
    result = engine.detect(Memory({"A.sol": TWO_FAULTS}), ["A.sol"], [], [kind.id])
    assert [finding.subject.function for finding in result.findings] == ["g"]
    assert [(p.kind, p.message.partition(":")[0]) for p in result.problems] == [
        ("internal", f"{kind.id} failed on f()")
    ]


def test_a_function_that_cannot_be_followed_costs_only_itself(monkeypatch):
    trace = expand.Expander.expand
    monkeypatch.setattr(
        expand.Expander, "expand", lambda self, function: 1 / 0 if function.name == "f" else trace(self, function)
    )
    result = engine.detect(Memory({"A.sol": TWO_FAULTS}), ["A.sol"], [], [IGNORED_CALL])
    assert [finding.subject.function for finding in result.findings] == ["g"]
    assert [problem.kind for problem in result.problems] == ["internal"]


def test_workers_and_a_small_memory_budget_change_no_result(monkeypatch):
    alone = engine.detect(Memory(FIXTURES), list(FIXTURES), FIXTURES, RULES)
    monkeypatch.setattr(workers, "spare_cores", lambda: 3)
    monkeypatch.setattr(workers, "SECONDS_FOR_A_WORKER", 0)
    monkeypatch.setattr(engine, "_MOST_KEPT_EVENTS", 500)
    assert engine.detect(Memory(FIXTURES), list(FIXTURES), FIXTURES, RULES) == alone


def test_a_rollup_in_the_build_settings_makes_the_sequencer_an_alert():
    files = {name: FIXTURES[name] for name in ("common.sol", "oracle_integrity.sol")}
    sequencer = ("oracle_integrity/sequencer", "fresh")
    assert sequencer not in alerts(files)
    assert sequencer in alerts({**files, "foundry.toml": '[rpc_endpoints]\narbitrum = "${ARBITRUM_URL}"'})
