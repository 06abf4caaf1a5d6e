"""Run the rules over a set of files."""

import gc
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sentry.findings import Finding, Problem, ProblemKind
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment, Flow
from sentry.flow.trace.events import Event, Frame
from sentry.flow.trace.thresholds import DEFAULT_THRESHOLDS, Thresholds
from sentry.flow.trace.trace import Trace
from sentry.rules.catalogue import KINDS
from sentry.rules.claims import Claim, Kind
from sentry.rules.engine import locate
from sentry.rules.engine.contexts import contexts_of, traces_apart, traces_within
from sentry.rules.engine.heirs import with_heirs_named
from sentry.rules.engine.inspection import Inspections, inspected
from sentry.rules.engine.kept.parts import Part, Parts, basis_of, cited_by
from sentry.rules.engine.merge import merged
from sentry.rules.engine.workers import spread
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract, File, Function
from sentry.support.collector import collector_paused
from sentry.support.limits import allow_deep_trees
from sentry.support.sources import Sources, UnreadableError

_MOST_SYNTAX_WARNINGS = 3
_FILES_FOR_A_WORKER = 7  # below this a second process costs more than it saves
_MOST_KEPT_EVENTS = 150_000  # about 150 MB of traces

Placed = tuple[Kind, Claim, Frame, Event]


class Detection(NamedTuple):
    findings: list[Finding]
    problems: list[Problem]


class Sieve:
    """A later stage's test of a target. It runs in the worker that has just parsed that file."""

    def __init__(self, clears: Callable[[str], bool]) -> None:
        self.clears = clears
        self.cleared: set[str] = set()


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
    return detect_in(Program(sources, {*project_files, *targets}), targets, rules, on_file, thresholds)


def detect_in(
    program: Program,
    targets: Sequence[str],
    rules: Collection[str],
    on_file: Callable[[str], None] | None,
    thresholds: Thresholds,
    kept: dict[str, Parts] | None = None,
    flow: Flow | None = None,
    sieve: Sieve | None = None,
) -> Detection:
    """`targets` are among the program's own files. The parts in `kept` are reused, and the others are added to it.

    A caller that wants the traces afterwards gives the program's `flow`.
    """
    detector = _Detector(flow or Flow(program, thresholds), rules, kept)
    results: dict[str, Detection] = {}

    def work(path: str) -> tuple[Detection, Parts, bool]:
        return *detector.file(path), bool(sieve and sieve.clears(path))

    workers = len(targets) // _FILES_FOR_A_WORKER
    with collector_paused():
        for path, (result, parts, is_clear) in spread(work, targets, workers, program.index.importers_of):
            results[path] = result
            if sieve and is_clear:
                sieve.cleared.add(path)
            if kept is not None:
                kept[path] = parts
            if on_file:
                on_file(path)
    findings = [finding for path in targets for finding in results[path].findings]
    problems = dict.fromkeys(problem for path in targets for problem in results[path].problems)
    return Detection(findings, list(problems))


class _Detector:
    """A file's result depends on the project alone, not on which other files are audited with it."""

    def __init__(self, flow: Flow, rules: Collection[str], known: dict[str, Parts] | None) -> None:
        allow_deep_trees()
        self.program, self.flow = flow.program, flow
        self._known = known
        self._judges_style = any(rule.startswith("invariants/") for rule in rules)
        self._inspections = Inspections([kind for kind in KINDS.values() if kind.id in rules and kind.inspect])
        self._kinds: dict[str, list[Kind]] = {}
        for kind in KINDS.values():
            if kind.id in rules and kind.check:
                self._kinds.setdefault(kind.needs, []).append(kind)

    def file(self, path: str) -> tuple[Detection, Parts]:
        """The parts are given only if there is a memo to keep them."""
        if self.flow.size > _MOST_KEPT_EVENTS:
            self.flow.forget_traces()
            gc.collect()
        parts: Parts = {}
        problems: list[Problem] = []
        try:
            file = self.program.file(path)
            if file is None:
                return Detection([], [Problem("unreadable", path, None, self.program.unreadable[path])]), {}
            lines = sorted({file.text.position(offset)[0] for offset in file.unit.syntax_errors})
            for line in lines[:_MOST_SYNTAX_WARNINGS]:
                problems.append(Problem("syntax", path, line, "syntax error; the rest of the file was audited"))
            for context, part in self._parts(file):
                parts[context] = part
                problems += part.problems
        except Exception as error:
            problems.append(Problem("internal", path, None, f"the analysis failed: {error!r}"))
        findings = merged(with_heirs_named(self.program, list(parts.values())))
        return Detection(findings, [*problems, *self.program.resolver.problems]), {} if self._known is None else parts

    def _parts(self, file: File) -> Iterator[tuple[Hashable, Part]]:
        known = self._known.get(file.path, {}) if self._known else {}
        reached: frozenset[int] = frozenset()
        for contract in contexts_of(self.program, file):
            context = contract.file.path, contract.file.positions[contract]
            part = known.get(context) or self._within(contract, file)
            reached |= part.reached
            yield context, part
        yield reached, known.get(reached) or self._apart(file, reached)
        if self._inspections.kinds:
            kept = self._known is not None
            yield "as written", known.get("as written") or inspected(self.flow, file, self._inspections, kept=kept)

    def _within(self, contract: Contract, file: File) -> Part:
        deployment, reached = self.flow.deployment(contract), set[Function]()
        part = self._part(list(traces_within(deployment, file, reached)), [deployment], file)
        return part._replace(reached=frozenset([file.positions[each] for each in reached if each in file.positions]))

    def _apart(self, file: File, reached: frozenset[int]) -> Part:
        functions = {file.all_functions[position] for position in reached}
        traces = list(traces_apart(self.flow, file, functions, every_function=self._judges_style))
        owners = {function.contract for function in file.all_functions if function.in_library}
        deployments = {*map(self.flow.deployment, owners), *(trace.deployment for trace in traces)}
        part = self._part(traces, deployments, file)
        return part._replace(cites=part.cites | {file.path})  # any edit can make one more function worth a look

    def _part(self, traces: list[Trace], deployments: Iterable[Deployment], file: File) -> Part:
        problems: list[Problem] = []
        findings = [finding for trace in traces for finding in self._findings(trace, file, problems)]
        if self._known is None:
            return Part(findings, problems, frozenset(), {}, frozenset())
        cites = frozenset(cited_by(findings).union(problem.path for problem in problems))
        return Part(findings, problems, frozenset(), basis_of(deployments), cites)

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
        self.errors: list[tuple[ProblemKind, str]] = []


@remembered
def _verdicts(_: Trace) -> _Verdicts:
    return _Verdicts()
