"""Run the rules over a set of files."""

import gc
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from sentry.collector import collector_paused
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
from sentry.sources import Sources, UnreadableError
from sentry.thresholds import DEFAULT_THRESHOLDS, Thresholds
from sentry.workers import spread

_MOST_SYNTAX_WARNINGS = 3
_FILES_FOR_A_WORKER = 24  # below this a second process costs more than it saves
_MOST_KEPT_EVENTS = 150_000  # about 150 MB of traces

Placed = tuple[Kind, Claim, Frame, Event]


class Detection(NamedTuple):
    findings: list[Finding]
    problems: list[Problem]


def detect(
    sources: Sources,
    targets: Sequence[str],
    project_files: Collection[str],
    rules: Collection[str],
    on_file: Callable[[str], None] | None = None,
    thresholds: Thresholds = DEFAULT_THRESHOLDS,
) -> Detection:
    """Alerts, leads and near misses of `rules` (as class/kind) whose primary location is in `targets`.

    `project_files` are the project's own production contracts: they are searched for derived contracts and
    implementations. Any other file is a dependency. `on_file` is called as each target is finished.
    """
    detector = Detector(sources, {*project_files, *targets}, rules, thresholds)
    results: dict[str, Detection] = {}
    with collector_paused():
        for path, result in spread(detector.file, targets, len(targets) // _FILES_FOR_A_WORKER):
            results[path] = result
            if on_file:
                on_file(path)
    findings = [finding for path in targets for finding in results[path].findings]
    return Detection(findings, list(dict.fromkeys(problem for path in targets for problem in results[path].problems)))


class Detector:
    """A file's result depends on the project alone, not on which other files are audited with it."""

    def __init__(
        self,
        sources: Sources,
        project_files: Collection[str],
        rules: Collection[str],
        thresholds: Thresholds = DEFAULT_THRESHOLDS,
    ) -> None:
        allow_deep_trees()
        self.program = Program(sources, project_files)
        self.flow = Flow(self.program, thresholds)
        self._judges_style = any(rule.startswith("invariants/") for rule in rules)
        self._kinds: dict[str, list[Kind]] = {}
        for kind in KINDS.values():
            if kind.id in rules and kind.check:
                self._kinds.setdefault(kind.needs, []).append(kind)

    def file(self, path: str) -> Detection:
        if self.flow.size > _MOST_KEPT_EVENTS:
            self.flow.forget_traces()
            gc.collect()
        findings: list[Finding] = []
        problems: list[Problem] = []
        try:
            file = self.program.file(path)
            if file is None:
                return Detection([], [Problem("unreadable", path, None, self.program.unreadable[path])])
            lines = sorted({file.text.position(offset)[0] for offset in file.unit.syntax_errors})
            for line in lines[:_MOST_SYNTAX_WARNINGS]:
                problems.append(Problem("syntax", path, line, "syntax error; the rest of the file was audited"))
            for trace in traces_for(self.flow, file, every_function=self._judges_style):
                findings += self._findings(trace, file, problems)
        except Exception as error:
            problems.append(Problem("internal", path, None, f"the analysis failed: {error!r}"))
        return Detection(merged(findings), [*problems, *self.program.resolver.problems])

    def _findings(self, trace: Trace, file: File, problems: list[Problem]) -> Iterator[Finding]:
        verdicts = _verdicts(trace)
        if not verdicts.asked:
            self._ask(trace, verdicts)
        for kind, claim, frame, at in verdicts.claims:
            if frame.function.file is file:
                yield locate.finding(kind, trace, claim, frame, at)
        function = trace.function
        line = file.text.position(function.node.start)[0] if verdicts.errors and function.file is file else None
        problems += [Problem(cause, file.path, line, message) for cause, message in verdicts.errors]

    def _ask(self, trace: Trace, verdicts: "_Verdicts") -> None:
        verdicts.asked = True
        name = trace.function.name
        if isinstance(trace.failure, UnreadableError):
            verdicts.errors.append(("unreadable", f"{name}() {trace.failure}"))
        elif trace.failure:
            verdicts.errors.append(("internal", f"the analysis failed on {name}(): {trace.failure!r}"))
        for needs, kinds in self._kinds.items():
            for kind in kinds if getattr(trace, needs) else ():
                try:
                    for claim in kind.check(trace) if kind.check else ():
                        # A near miss is what would have been an alert, so a protected lead is nothing.
                        if not (claim.lead and claim.rejected) and (found := locate.holder(claim)):
                            verdicts.claims.append((kind, claim, *found))
                except Exception as error:
                    verdicts.errors.append(("internal", f"{kind.id} failed on {name}(): {error!r}"))


class _Verdicts:
    """A trace runs through several files, and its rules are asked once."""

    def __init__(self) -> None:
        self.asked = False
        self.claims: list[Placed] = []
        self.errors: list[tuple[str, str]] = []  # the kind of problem, and its message


@remembered
def _verdicts(_: Trace) -> _Verdicts:
    return _Verdicts()
