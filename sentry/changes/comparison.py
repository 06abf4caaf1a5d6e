"""Compare what two versions of a project do."""

from collections.abc import Iterator

from sentry.changes.alerts import as_findings
from sentry.changes.entries import ContractChange
from sentry.changes.outlines import Difference
from sentry.changes.regressions import Regression, in_contract, in_entry, in_function
from sentry.changes.surface import difference
from sentry.changes.versions import Versions
from sentry.facts.summary.sites import routine_of
from sentry.findings import Finding, Problem
from sentry.rules.engine.workers import spread
from sentry.solidity.program.symbols import Contract
from sentry.support.collector import collector_paused
from sentry.support.limits import allow_deep_trees
from sentry.support.records import Record

_FILES_FOR_A_WORKER = 7
_MOST_KEPT_EVENTS = 100_000


class Comparison(Record):
    findings: list[Finding]
    differences: list[Difference]
    problems: list[Problem]


class _Part(Record):
    regressions: list[Regression]
    differences: list[Difference]
    problems: list[Problem]
    ran: set[tuple[str, str]]  # the base's functions that a compared entry point ran


def compare_versions(versions: Versions) -> Comparison:
    allow_deep_trees()
    paths = versions.affected
    with collector_paused():
        by_path = dict(spread(lambda path: _in_file(versions, path), paths, len(paths) // _FILES_FOR_A_WORKER))
        parts = [by_path[path] for path in paths]
        parts.append(_apart(versions, {key for part in parts for key in part.ran}))
    return Comparison(
        as_findings(each for part in parts for each in part.regressions),
        [*(each for part in parts for each in part.differences), *_removed(versions)],
        [problem for part in parts for problem in part.problems],
    )


def regressions_by_file(versions: Versions) -> dict[str, list[Regression]]:
    """By the file of the deployed contract, or of a function that none of them runs."""
    allow_deep_trees()
    parts = {path: _in_file(versions, path) for path in versions.affected}
    for each in _apart(versions, {key for part in parts.values() for key in part.ran}).regressions:
        if part := parts.get(each.edit.location.path):
            part.regressions.append(each)
    return {path: part.regressions for path, part in parts.items() if part.regressions}


def _in_file(versions: Versions, path: str) -> _Part:
    part, file = _Part([], [], [], set()), versions.head.program.file(path)
    for contract in file.contracts if file else ():
        if versions.base.size + versions.head.size > _MOST_KEPT_EVENTS:
            versions.base.forget_traces()
            versions.head.forget_traces()
        try:
            if is_deployed(contract):
                _compare(ContractChange.of(versions, contract), part)
        except Exception as error:  # one contract's failure must not cost the others
            part.problems.append(
                Problem("internal", path, None, f"comparing {contract.name} with the base failed: {error!r}")
            )
    return part


def is_deployed(contract: Contract) -> bool:
    """An abstract contract that nothing in the project inherits is deployed by others."""
    is_leaf = contract.node.kind == "contract" and next(contract.file.program.heirs(contract), None) is None
    return contract.is_deployable or is_leaf


def _compare(contract: ContractChange, part: _Part) -> None:
    for before, after in contract.pairs():
        part.regressions.extend(in_entry(before, after, contract))
        if found := difference(None if contract.is_new_heir else before, after, contract):
            part.differences.append(found)
        if before and before.is_whole:
            part.ran.update(routine.key for routine in before.identity.runs)
        elif before:
            part.ran.update(routine.key for routine in before.identity.runs if not routine.is_view)
    part.regressions.extend(in_contract(contract))


def _apart(versions: Versions, ran: set[tuple[str, str]]) -> _Part:
    part = _Part([], [], [], set())
    for old, new in versions.edited:
        try:
            if routine_of(old).key not in ran and old.node.kind == "function" and not new.is_entry:
                part.regressions.extend(in_function(versions, old, new))
        except Exception as error:
            part.problems.append(
                Problem("internal", new.file.path, None, f"comparing {new.name}() with the base failed: {error!r}")
            )
    return part


def _removed(versions: Versions) -> Iterator[Difference]:
    for old in filter(is_deployed, versions.removed_contracts):
        contract = ContractChange(versions, old, None)
        yield from filter(None, (difference(before, None, contract) for before, _ in contract.pairs()))
