"""Seeded refactors leave each summary equal but for its identity, and raise no alert."""

import random
from pathlib import Path

import pytest

from sentry.audit.suppress.compare import compare
from sentry.changes.regressions.entries import ContractChange
from sentry.changes.versions import Versions
from sentry.results import Result
from tests.changes.test_regressions import VAULT
from tests.engine import Memory, findings, program
from tests.proof.samples import faulty
from tests.support import refactors
from tests.support.changed import comparison

SAMPLES = [
    VAULT,
    *(faulty(path.stem) for path in sorted((Path(__file__).parents[1] / "proof/contracts").glob("*.sol"))),
]


def refactored(files, pick):
    while not (changed := pick.choice(refactors.ALL)(pick.choice(refactors.targets(files, "A.sol")), pick)):
        pass
    return changed


@pytest.mark.parametrize("seed", range(90))
def test_a_refactor_changes_nothing(seed):
    pick = random.Random(seed)
    before = {"A.sol": VAULT if seed % 3 == 0 else pick.choice(SAMPLES)}
    after = refactored(before, pick)
    assert after != before
    versions = Versions(program(before), program(after), before, before)
    deployed = [each for each in versions.head.program.file("A.sol").contracts if each.is_deployable]
    for contract in (ContractChange.of(versions, each) for each in deployed):
        assert contract.before.summaries == contract.after.summaries
    found = comparison(before, after)
    assert found.findings == []
    results = compare([Result(each) for each in findings(after)], findings(before), before, Memory(after))
    assert [
        each.finding.message for each in results if each.is_alert and not each.finding.rejected and each.state == "new"
    ] == []
