"""Passing over a function must change no finding."""

import re
from pathlib import Path

import pytest

from sentry.flow.trace.deployment import Flow
from sentry.rules.engine import contexts
from sentry.rules.engine.trivial import only_shuffles
from tests.engine import contract, findings

FIXTURES = {path.name: path.read_text() for path in (Path(__file__).parents[1] / "rules/fixtures").glob("*.sol")}
SET = """pragma solidity ^0.8.0;
library Keys {
    struct Set { mapping(uint => bool) has; }
    function add(Set storage set, uint key) internal { if (!set.has[key]) put(set, key); }
    function put(Set storage set, uint key) private { %s }
}"""


def as_libraries(code):
    """Each kind's example, where no entry point reaches it."""
    code = re.sub(r"\b(?:abstract )?contract (\w+)[^{;]*\{", r"library \1 {", code)
    return re.sub(r"(\)[^(){};]*)\b(?:public|external)\b(?=[^;]*?\{)", r"\1internal", code)


def test_every_kinds_example_gives_the_same_findings_in_a_library(monkeypatch):
    files = {name: as_libraries(code) for name, code in FIXTURES.items()}
    monkeypatch.setattr("sentry.rules.engine.workers.spare_cores", lambda: 1)
    passed_over = []

    def recording(deployment, function, known):
        passed_over.append(only_shuffles(deployment, function, known))
        return passed_over[-1]

    monkeypatch.setattr(contexts, "only_shuffles", recording)
    found = findings(files)
    monkeypatch.setattr(contexts, "only_shuffles", lambda *_: False)
    assert found == findings(files)
    assert len({finding.rule for finding in found}) > 20
    assert sum(passed_over) > 20


@pytest.mark.parametrize(
    ("body", "trivial"),
    [
        ("set.has[key] = true; /* no call */", True),
        ("assembly { mstore(0, key) sstore(keccak256(0, 32), add(key, 1)) }", True),
        ("set.has[key + 1] = true;", False),
        ("set.has[key] = tx.origin != address(0);", False),
        ("assembly { pop(call(gas(), key, 0, 0, 0, 0, 0)) }", False),
        ("assembly { sstore(key, prevrandao()) }", False),
        ("assembly { for {} lt(sload(0), timestamp()) {} { sstore(0, key) } }", False),
        ("Missing.act(key);", False),
        ("add(set, key);", False),
    ],
)
def test_a_function_is_trivial_only_if_all_that_it_calls_is(body, trivial):
    library = contract(SET % body, "Keys")
    deployment = Flow(library.file.program).deployment(library)
    assert only_shuffles(deployment, library.member("add")[0], {}) == trivial
