"""The findings of a project, kept up to date by auditing only what a save can have changed."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from sentry import settings
from sentry.audit import Request, audit, choose
from sentry.audit.suppress import baseline
from sentry.audit.suppress.compare import compare, fixed_alerts
from sentry.findings import REGRESSION, Problem
from sentry.results import Report, Result
from sentry.rules.engine.cache import Cache
from sentry.servers.watch.uncommitted import Uncommitted
from sentry.solidity.program.index import OUTLINES, ProjectIndex
from sentry.solidity.program.project import PARSED, Program
from sentry.solidity.program.stamps import edited_bodies
from sentry.support.git import Git
from sentry.workspace.changes import steers_imports
from sentry.workspace.layout import DEPENDENCY, Layout, marks_project
from sentry.workspace.tree import is_contract, is_within

_EDITOR_LOCK = ".#"  # Emacs puts a dangling link beside a file while it is edited


class Update(NamedTuple):
    report: Report  # its results are the whole project's, and its files those that were audited again
    waiting: list[Problem]  # half-typed files: they, and what depends on them, keep their last findings


class Session:
    """`fresh` gives a request for the project as it is now. With `git`, regressions against HEAD are found too."""

    def __init__(self, fresh: Callable[[], Request], git: Git | None = None) -> None:
        PARSED.versions = OUTLINES.versions = 2 if git else 1  # HEAD's and the latest, so that memory stays flat
        self.uncommitted = Uncommitted(git) if git else None
        self._regressions: list[Result] = []
        self._unjudged: set[str] = set()  # files that wait to be compared with HEAD
        self._fresh = fresh
        self.request = request = self._survey()
        self._files = _present(request)
        self.program, self._cache = _pinned(Program(request.disk, choose(request).project)), Cache(request.disk.root)
        self.first = audit(request._replace(program=self.program, cache=self._cache))
        self._rests_on = dict(self.first.rests_on)
        self._results = self.first.results
        self._sound = _sound(self.first)
        self.first = self._with_regressions(self.first, set())
        self._pending: set[str] = set()
        self._withheld: set[str] = set()  # files that keep their findings because of a half-typed one

    def load(self) -> None:
        """A large audit runs in other processes. With every body read now, saves are quick and add no memory."""
        program = self.program
        for file in filter(None, map(program.file, program.own_files)):
            for function in file.all_functions:
                _ = function.node.body
        # Its symbols would keep each file's first version alive.
        self.program = _pinned(program.revised(self.request.disk, ()))

    def update(self, events: Collection[str]) -> Update | None:
        """None when no file of interest changed. After a `UsageError`, the events are kept for the next call."""
        self._pending.update(events)
        files = self._files
        if not all(map(self._leaves_layout, self._pending)):
            self.request = self._survey()
            files = _present(self.request)
        request = self.request
        if not (changed := self._changed(request, files)):
            self._pending.clear()
            return self._after_a_commit()
        whole = any(_bears_on_all(path, request) for path in changed)
        earlier, project = self.program, choose(request).project
        if whole or files != self._files or project != earlier.own_files:
            program = _pinned(Program(request.disk, project))
        else:
            program = _pinned(earlier.revised(request.disk, changed))
        stale = files | self._files if whole else self._stale(set(filter(is_contract, changed)), earlier, program)
        stale |= changed | self._withheld
        report = audit(request._replace(only=None if whole else stale & files, program=program, cache=self._cache))
        waiting = [p for p in report.problems if p.kind != "internal" and p.path in changed & self._sound]
        if whole:
            stale |= {result.path for result in (*report.results, *self._results)}
        if half_typed := {problem.path for problem in waiting}:
            self._withheld |= self._resting_on(_dependents(half_typed, earlier, program))
        else:
            self._withheld = set()
        stale -= self._withheld
        self.program, self._files, self._pending = program, files, half_typed
        self._rests_on = {path: on for path, on in {**self._rests_on, **report.rests_on}.items() if path in project}
        self._sound = (self._sound - stale) | (_sound(report) & stale)
        merged = self._merged(report, stale)
        return Update(self._with_regressions(merged, changed | stale, hold=bool(half_typed)), waiting)

    def _stale(self, contracts: set[str], before: Program, after: Program) -> set[str]:
        """The files whose findings may differ. The cache has the parts of them that cannot."""
        if _deployers(before.index) != _deployers(after.index):
            return contracts | after.own_files
        known = all(before.index.content(path) and after.index.content(path) for path in contracts)
        if known and all(edited_bodies(before.file(path), after.file(path)) is not None for path in contracts):
            return self._resting_on(contracts)
        # A base or a library may now be judged inside other contracts, and stand for other implementations.
        near = before.index.affected_by(contracts) | after.index.affected_by(contracts)
        is_reparented = before.index.heirs != after.index.heirs or before.own_files != after.own_files
        return near | self._resting_on(_dependents(near | contracts if is_reparented else contracts, before, after))

    def _resting_on(self, paths: set[str]) -> set[str]:
        return paths.union(path for path, others in self._rests_on.items() if not paths.isdisjoint(others))

    def _after_a_commit(self) -> Update | None:
        """What was committed is no longer a change."""
        if not (self._regressions and self.uncommitted and self.uncommitted.has_moved()):
            return None
        unchanged = self.first._replace(files=[], results=[], problems=[], unused_ignores=[])
        return Update(self._with_regressions(self._merged(unchanged, set()), set()), [])

    def _with_regressions(self, report: Report, stale: set[str], *, hold: bool = False) -> Report:
        """With `hold` they stay as they were, since half-typed code has lost nothing yet."""
        before = [result.finding for result in self._regressions if not result.suppression]
        self._unjudged |= stale
        if self.uncommitted and not hold and any(rule.startswith(f"{REGRESSION}/") for rule in report.rules):
            found = self.uncommitted.results(self.request, self.program, self._unjudged)
            self._regressions, self._unjudged = [each for each in found if each.finding.rule in report.rules], set()
        now = [result.finding for result in self._regressions]
        paths = {finding.location.path for finding in (*before, *now)}
        differing = {finding.location.path for finding in (*before, *now) if (finding in before) != (finding in now)}
        results = compare(self._regressions, before, paths) if report.base else self._regressions
        return report._replace(
            results=[*results, *report.results],
            files=sorted({*report.files, *differing}),
            fixed=[*report.fixed, *fixed_alerts(before, now)],
        )

    def _survey(self) -> Request:
        request = self._fresh()
        return request._replace(selection=choose(request))

    def _leaves_layout(self, path: str) -> bool:
        """Whether an event leaves the settings and the list of files as they were, as most saves do."""
        disk = self.request.disk
        if _bears_on_all(path, self.request) or path.endswith(".gitignore"):
            return False
        if path not in self._files:  # an editor's passing file
            return not disk.exists(path) and not any(is_within(file, path) for file in self._files)
        audited = not is_contract(path) or path in self.program.own_files
        return audited and disk.is_file(path) and disk.link_target(path) is None

    def _changed(self, request: Request, files: set[str]) -> set[str]:
        """A folder that is moved gives one event, not one for each file in it."""
        events = self._pending
        folders = tuple(f"{path}/" for path in events - files if path)
        touched = (events & files) | {path for path in files if path.startswith(folders)}
        return touched | (files ^ self._files) | {path for path in events if _bears_on_all(path, request)}

    def _merged(self, report: Report, stale: set[str]) -> Report:
        before = [result.finding for result in self._results if result.path in stale and not result.suppression]
        after = [result for result in report.results if result.path in stale]
        kept = [result for result in self._results if result.path not in stale]
        self._results = compare([*after, *kept], before, stale, self.request.tree)
        return report._replace(
            base="the last save",
            affected=stale,
            files=[path for path in report.files if path in stale],
            results=self._results,
            fixed=fixed_alerts(before, [result.finding for result in after]),
            problems=[problem for problem in report.problems if problem.path in stale],
            unused_ignores=[ignore for ignore in report.unused_ignores if ignore.path in stale],
        )


def _pinned(program: Program) -> Program:
    """Read now what the next save is compared with, while the files are as this version has them."""
    _ = program.index.importers, program.index.heirs, _deployers(program.index)
    return program


def _deployers(index: ProjectIndex) -> object:
    """These bear on initializers anywhere in the project."""
    return index.projects_with_proxies, index.deployed_by_others


def _dependents(paths: set[str], *versions: Program) -> set[str]:
    return paths.union(*(version.index.dependents(paths) for version in versions))


def _present(request: Request) -> set[str]:
    """Includes what git ignores, if the user named it."""
    disk = request.disk
    files = set(disk.files)
    for path in request.paths:
        if disk.is_file(path):
            files.add(path)
        elif not any(is_within(file, path) for file in files):
            files.update(disk.walk(path))
    return {path for path in files if _EDITOR_LOCK not in path and (is_contract(path) or disk.exists(path))}


def _sound(report: Report) -> set[str]:
    return set(report.files) - {problem.path for problem in report.problems if problem.kind != "internal"}


def _bears_on_all(path: str, request: Request) -> bool:
    name = path.rpartition("/")[2]
    if is_contract(path):
        is_dependency = Layout(request.disk, lambda _: None).skipped_as(path) == DEPENDENCY
        return is_dependency and not request.disk.is_folder(path)
    return steers_imports(path) or marks_project(name) or name in (settings.FILE_NAME, baseline.FILE_NAME)
