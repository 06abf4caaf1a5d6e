"""Run the checks that read each function as it is written."""

from collections.abc import Iterator, Sequence

from sentry.findings import Finding, Problem, Way
from sentry.flow.trace.deployment import Deployment, Flow
from sentry.flow.trace.expand import MAX_STATEMENTS
from sentry.rules.claims import Kind
from sentry.rules.engine import fingerprints, locate
from sentry.rules.engine.parts import Part
from sentry.rules.source import Source
from sentry.solidity.program.symbols import File
from sentry.support.sources import UnreadableError


class Inspections:
    """The checks that concern a function, by the kinds of node that it has."""

    def __init__(self, kinds: Sequence[Kind]) -> None:
        self.kinds = kinds
        self._chosen: dict[frozenset[type], list[Kind]] = {}

    def of(self, source: Source) -> list[Kind]:
        if source.kinds not in self._chosen:
            self._chosen[source.kinds] = [kind for kind in self.kinds if not kind.reads or source.has(*kind.reads)]
        return self._chosen[source.kinds]


def inspected(flow: Flow, inspections: Inspections, file: File) -> tuple[Part, set[Deployment]]:
    """A function with a syntax error or past the limit is reported as such by the other parts."""
    findings: list[Finding] = []
    problems: list[Problem] = []
    deployments: set[Deployment] = set()
    errors = file.unit.syntax_errors
    for function in file.all_functions:
        start, end = function.node.start, function.node.end
        if not function.has_body or file.text.data.count(b";", start, end) > MAX_STATEMENTS:
            continue
        deployments.add(deployment := flow.deployment(function.contract))
        try:
            source = Source(deployment, function)
            if not (errors and any(start <= offset <= end for offset in errors)):
                findings += _findings(source, inspections.of(source), problems)
        except UnreadableError:
            continue
    return Part(findings, problems), deployments


def _findings(source: Source, kinds: Sequence[Kind], problems: list[Problem]) -> Iterator[Finding]:
    function = source.function
    for kind in kinds:
        try:
            for claim in kind.inspect(source) if kind.inspect else ():
                finding = locate.finding(kind, source.deployment.trace(function), claim, source.frame, claim.at)
                # The fault is in the text, whichever function holds it and whatever leads there.
                yield finding._replace(ways=(Way(finding.fingerprint, "", fingerprints.shape(kind.id, claim.at)),))
        except UnreadableError:
            raise
        except Exception as error:
            line = function.file.text.position(function.node.start)[0]
            problems.append(
                Problem("internal", function.file.path, line, f"{kind.id} failed on {function.name}(): {error!r}")
            )
