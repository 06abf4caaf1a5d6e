"""A file's findings come in parts, each with the code that it rests on."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from sentry.findings import Finding, Problem

Context = tuple[str, int]  # a deployed contract: its file, and its position there


class Part(NamedTuple):
    """What one file's code gives inside one deployed contract, outside any, or as it is written."""

    findings: Sequence[Finding] = ()
    problems: Sequence[Problem] = ()
    reached: frozenset[int] = frozenset()  # the file's functions that it ran, by position
    contexts: Sequence[Context] = ()  # in a file's first part, which has no findings
    # For the cache:
    given: Hashable = None  # what else it was worked out from
    rules: frozenset[str] = frozenset()
    needs: Sequence[frozenset[int]] = ()  # the digests of the functions that it read, and of the files that it cites
    rests_on: frozenset[str] = frozenset()  # the files of the contracts that it asked about


def cited_by(findings: Iterable[Finding]) -> set[str]:
    return {
        place.location.path
        for finding in findings
        for place in (*finding.sites, *finding.evidence, finding.subject, finding.entry, *finding.related)
        if place
    }
