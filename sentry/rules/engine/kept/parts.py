"""Findings in parts, each with the code that it rests on."""

from collections.abc import Callable, Collection, Hashable, Iterable

from sentry.findings import Finding, Problem
from sentry.flow.trace.deployment import Deployment
from sentry.solidity.program.project import Program
from sentry.support.records import Record


class Part(Record):
    """What one file's code gives inside one deployed contract, or outside any."""

    findings: list[Finding]
    problems: list[Problem]
    reached: frozenset[int]  # the file's functions that it ran, by position
    rests_on: dict[str, tuple[str, ...]]  # files whose declarations count, each with the functions whose bodies do
    cites: frozenset[str]  # files in which a moved line would change it

    def is_touched_by(self, path: str, functions: Collection[str]) -> bool:
        return path in self.cites or any(name in functions for name in self.rests_on.get(path, ()))

    def rests_on_any(self, paths: set[str]) -> bool:
        return not paths.isdisjoint(self.rests_on)


Parts = dict[Hashable, Part]  # of one file, by context


class Memo(Record):
    """The parts that hold for one version of a project, by file."""

    program: Program
    parts: dict[str, Parts]

    def forget(self, is_stale: Callable[[str, Part], bool]) -> set[str]:
        """Gives the files that lost a part."""
        stale = [(path, key) for path, parts in self.parts.items() for key in parts if is_stale(path, parts[key])]
        for path, key in stale:
            self.parts[path] = {other: part for other, part in self.parts[path].items() if other != key}
        return {path for path, _ in stale}


def basis_of(deployments: Iterable[Deployment]) -> dict[str, tuple[str, ...]]:
    names: dict[str, set[str]] = {}
    for deployment in deployments:
        contracts, functions = deployment.basis()
        for contract in contracts:
            names.setdefault(contract.file.path, set())
        for function in functions:
            names.setdefault(function.file.path, set()).add(function.name)
    return {path: tuple(found) for path, found in names.items()}


def cited_by(findings: Iterable[Finding]) -> set[str]:
    return {
        place.location.path
        for finding in findings
        for place in (*finding.sites, *finding.evidence, finding.subject, finding.entry, *finding.related)
        if place
    }
