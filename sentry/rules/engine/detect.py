"""Run the rules over a set of files."""

import gc
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sentry.findings import Finding, Problem, ProblemKind
from sentry.flow.trace.deployment import Deployment, Flow
from sentry.flow.trace.events import Event, Frame
from sentry.flow.trace.thresholds import DEFAULT_THRESHOLDS, Thresholds
from sentry.flow.trace.trace import Trace
from sentry.rules.catalogue import KINDS
from sentry.rules.claims import Claim, Kind
from sentry.rules.engine import locate
from sentry.rules.engine.cache import Additions, Cache, Shelf
from sentry.rules.engine.contexts import contexts_of, traces_apart, traces_within
from sentry.rules.engine.heirs import with_heirs_named
from sentry.rules.engine.inspection import Inspections, inspected
from sentry.rules.engine.merge import merged
from sentry.rules.engine.parts import Context, Part
from sentry.rules.engine.workers import spread
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import File, Function
from sentry.support.collector import collector_paused
from sentry.support.limits import allow_deep_trees
from sentry.support.sources import Sources, UnreadableError

_MOST_SYNTAX_WARNINGS = 3
_MOST_KEPT_EVENTS = 150_000  # about 150 MB of traces

Worked = tuple[Part, Iterable[Deployment]]  # with the contracts that were asked


class _Verdicts(NamedTuple):
    """A trace runs through several files, and its rules are asked once."""

    claims: list[tuple[Kind, Claim, Frame, Event]]
    errors: list[tuple[ProblemKind, str]]


class Detection(NamedTuple):
    findings: list[Finding]
    problems: list[Problem]
    rests_on: Mapping[str, frozenset[str]] = {}  # with a cache: for each target, the files that its findings drew on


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
    return detect_in(Flow(Program(sources, {*project_files, *targets}), thresholds), targets, rules, on_file)


def detect_in(
    flow: Flow,
    targets: Sequence[str],
    rules: Collection[str],
    on_file: Callable[[str], None] | None = None,
    cache: Cache | None = None,
    sieve: Sieve | None = None,
    within: Collection[str] | None = None,
) -> Detection:
    """`targets` are among the program's own files. One outside `within` is judged only in the contracts inside it."""
    results: dict[str, Detection] = {}

    def work(path: str) -> tuple[Detection, Additions | None, bool]:
        return detector.file(path), shelf.additions() if shelf else None, bool(sieve and sieve.clears(path))

    with collector_paused():
        shelf = cache.of(flow.program, flow.thresholds) if cache else None
        detector = _Detector(flow, frozenset(rules), shelf, within)
        importers = flow.program.index.importers  # which meets every project's settings, whatever the cache has
        for path, (result, additions, is_clear) in spread(work, targets, lambda path: importers.get(path, ())):
            results[path] = result
            if sieve and is_clear:
                sieve.cleared.add(path)
            if shelf and additions:
                shelf.add(additions)
            if on_file:
                on_file(path)
    findings = [finding for path in targets for finding in results[path].findings]
    problems = dict.fromkeys(problem for path in targets for problem in results[path].problems)
    return Detection(findings, list(problems), {k: v for each in results.values() for k, v in each.rests_on.items()})


class _Detector:
    """A file's result depends on the project alone, not on which other files are audited with it."""

    def __init__(self, flow: Flow, rules: frozenset[str], shelf: Shelf | None, within: Collection[str] | None) -> None:
        allow_deep_trees()
        self.program, self.flow = flow.program, flow
        self._rules, self._shelf, self._homes = rules, shelf, within
        self._judges_style = any(rule.startswith("invariants/") for rule in rules)
        self._inspections = Inspections([kind for kind in KINDS.values() if kind.id in rules and kind.inspect])
        self._kinds: dict[str, list[Kind]] = {}
        for kind in KINDS.values():
            if kind.id in rules and kind.check:
                self._kinds.setdefault(kind.needs, []).append(kind)
        self._verdicts: dict[Trace, _Verdicts] = {}

    def file(self, path: str) -> Detection:
        if self.flow.size > _MOST_KEPT_EVENTS:
            self._verdicts.clear()
            self.flow.forget_traces()
            gc.collect()
        parts: list[Part] = []
        try:
            parts.extend(self._parts(path))
        except Exception as error:
            parts.append(Part((), [Problem("internal", path, None, f"the analysis failed: {error!r}")]))
        problems = [*(problem for part in parts for problem in part.problems), *self.program.resolver.problems]
        rests_on = frozenset[str]().union(*(part.rests_on for part in parts))
        return Detection(merged(with_heirs_named(self.program, parts)), problems, {path: rests_on})

    def _parts(self, path: str) -> Iterator[Part]:
        yield (first := self._cached(path, "contexts", None, self._contexts))
        if any(problem.kind == "unreadable" for problem in first.problems):
            return
        homes = None if self._homes is None or path in self._homes else self._homes
        reached: frozenset[int] = frozenset()
        for context in first.contexts:
            if homes is None or context[0] in homes:
                yield (part := self._cached(path, context, None, partial(self._within, context)))
                reached |= part.reached
        if homes is None:
            yield self._cached(path, "apart", (reached, self._judges_style), partial(self._apart, reached))
            if self._inspections.kinds:
                yield self._cached(path, "as written", None, partial(inspected, self.flow, self._inspections))

    def _cached(self, path: str, which: Hashable, given: Hashable, work_out: Callable[[File], Worked]) -> Part:
        shelf = self._shelf
        if shelf and (part := shelf.get((path, which), given, self._rules)):
            return part
        if (file := self.program.file(path)) is None:
            return Part((), [Problem("unreadable", path, None, self.program.unreadable[path])])
        part, deployments = work_out(file)
        cited = [path] * (which in ("apart", "as written"))  # any edit can make one more function worth a look
        part = part._replace(given=given, rules=self._rules)
        return shelf.put((path, which), part, deployments, cited) if shelf else part

    def _contexts(self, file: File) -> Worked:
        lines = sorted({file.text.position(offset)[0] for offset in file.unit.syntax_errors})[:_MOST_SYNTAX_WARNINGS]
        errors = [Problem("syntax", file.path, at, "syntax error; the rest of the file was audited") for at in lines]
        contexts = [(each.file.path, each.file.positions[each]) for each in contexts_of(self.program, file)]
        return Part((), errors, contexts=contexts), ()

    def _within(self, context: Context, file: File) -> Worked:
        home = self.program.file(context[0])
        assert home
        deployment, reached = self.flow.deployment(home.contracts[context[1]]), set[Function]()
        part = self._part(list(traces_within(deployment, file, reached)), file)
        positions = frozenset([file.positions[each] for each in reached if each in file.positions])
        return part._replace(reached=positions), [deployment]

    def _apart(self, reached: frozenset[int], file: File) -> Worked:
        functions = {file.all_functions[position] for position in reached}
        traces = list(traces_apart(self.flow, file, functions, every_function=self._judges_style))
        owners = {function.contract for function in file.all_functions if function not in functions}
        return self._part(traces, file), [self.flow.deployment(owner) for owner in owners]

    def _part(self, traces: list[Trace], file: File) -> Part:
        problems: list[Problem] = []
        return Part([finding for trace in traces for finding in self._findings(trace, file, problems)], problems)

    def _findings(self, trace: Trace, file: File, problems: list[Problem]) -> Iterator[Finding]:
        if (verdicts := self._verdicts.get(trace)) is None:
            self._ask(trace, verdicts := self._verdicts.setdefault(trace, _Verdicts([], [])))
        for kind, claim, frame, at in verdicts.claims:
            if frame.function.file is file:
                yield locate.finding(kind, trace, claim, frame, at)
        function = trace.function
        line = file.text.position(function.node.start)[0] if verdicts.errors and function.file is file else None
        problems += [Problem(cause, file.path, line, message) for cause, message in verdicts.errors]

    def _ask(self, trace: Trace, verdicts: _Verdicts) -> None:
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
