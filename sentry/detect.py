"""Run the rules over a set of files."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from sentry.findings import Finding, Problem
from sentry.flow.contexts import traces_for
from sentry.flow.deployment import Flow
from sentry.flow.events import Event, Frame
from sentry.flow.trace import Trace, remembered
from sentry.program.project import Program
from sentry.program.symbols import File
from sentry.rules import locate
from sentry.rules.catalogue import KINDS
from sentry.rules.claims import Claim, Kind
from sentry.rules.merge import merged
from sentry.solidity.limits import allow_deep_trees
from sentry.sources import Sources

_MOST_SYNTAX_WARNINGS = 3


class Detection(NamedTuple):
    findings: list[Finding]
    problems: list[Problem]


def detect(
    sources: Sources,
    targets: Sequence[str],
    project_files: Collection[str],
    rules: Collection[str],
    on_file: Callable[[str], None] | None = None,
) -> Detection:
    """Alerts, leads and near misses of `rules` (as class/kind) whose primary location is in `targets`.

    `project_files` are the project's own production contracts: they are searched for derived contracts and
    implementations. Any other file is a dependency. `on_file` is called as each target is finished.
    """
    allow_deep_trees()
    detector = Detector(sources, {*project_files, *targets}, rules)
    findings: list[Finding] = []
    problems: list[Problem] = []
    for path in targets:
        result = detector.file(path)
        findings += result.findings
        problems += result.problems
        if on_file:
            on_file(path)
    return Detection(findings, list(dict.fromkeys([*problems, *detector.program.resolver.problems])))


class Detector:
    """A file's result depends on the project alone, not on which other files are audited with it."""

    def __init__(self, sources: Sources, project_files: Collection[str], rules: Collection[str]) -> None:
        self.program = Program(sources, project_files)
        self.flow = Flow(self.program)
        self.kinds = [kind for kind in KINDS.values() if kind.id in rules]

    def file(self, path: str) -> Detection:
        file = self.program.file(path)
        if file is None:
            return Detection([], [Problem("unreadable", path, None, self.program.unreadable[path])])
        lines = sorted({file.text.position(offset)[0] for offset in file.unit.syntax_errors})[:_MOST_SYNTAX_WARNINGS]
        problems = [Problem("syntax", path, line, "syntax error; the rest of the file was audited") for line in lines]
        findings: list[Finding] = []
        try:
            for trace in traces_for(self.flow, file):
                findings += self._judge(trace, file, problems)
        except Exception as error:
            problems.append(Problem("internal", path, None, f"the analysis failed: {error!r}"))
        return Detection(merged(findings), problems)

    def _judge(self, trace: Trace, file: File, problems: list[Problem]) -> Iterator[Finding]:
        placed = _placed_claims(trace)
        for kind in self.kinds:
            try:
                if kind.id not in placed:
                    placed[kind.id] = _place(kind, trace)
                for claim, frame, at in placed[kind.id]:
                    if frame.function.file is file:
                        yield locate.finding(kind, trace, claim, frame, at)
            except Exception as error:
                function = trace.function
                line = file.text.position(function.node.start)[0] if function.file is file else None
                problems.append(
                    Problem("internal", file.path, line, f"{kind.id} failed on {function.name}(): {error!r}")
                )


@remembered
def _placed_claims(_: Trace) -> dict[str, list[tuple[Claim, Frame, Event]]]:
    """A trace runs through several files, and its rules are asked once."""
    return {}


def _place(kind: Kind, trace: Trace) -> list[tuple[Claim, Frame, Event]]:
    claims = kind.check(trace) if kind.check else ()
    return [(claim, *found) for claim in claims if (found := locate.holder(claim))]
