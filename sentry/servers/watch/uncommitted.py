"""The regressions of the files as they are now against HEAD, kept up to date save by save."""

from sentry.audit import Request, choose
from sentry.audit.loading import layout_for
from sentry.audit.redaction import masked_verdict, quoted_by
from sentry.audit.severity import graded
from sentry.audit.suppress.acceptance import acceptances
from sentry.audit.suppress.ignores import read_ignores
from sentry.audit.suppress.silence import apply_ignores
from sentry.audit.versions import project_in
from sentry.changes.behaviour.budget import FOR_A_SAVE
from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.changes.comparison import Part, compare_by_file
from sentry.changes.regressions.alerts import as_findings
from sentry.changes.versions import Versions
from sentry.results import Result
from sentry.rules.secrets.masking import Masked, masked_finding
from sentry.solidity.program.project import Program
from sentry.support.git import Git
from sentry.support.terminal import silent
from sentry.workspace.base import Base, base_at
from sentry.workspace.changes import is_unchanged
from sentry.workspace.tree import is_contract


class Uncommitted:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._commit: str | None = None
        self._survey: object = None  # the selection that the base was worked out for
        self._base: tuple[Base, Program] | None = None
        self._by_file: dict[str, Part] = {}

    def has_moved(self) -> bool:
        return self._git.commit("HEAD") != self._commit

    def results(self, request: Request, program: Program, stale: set[str]) -> list[Result]:
        """`stale` are the edited files, and those whose findings the edits can alter."""
        if self._survey is not request.selection or self.has_moved():
            stale = self._start_over(request, program)
        if self._base is None or self._base[0].tree is None:
            return []
        (base, earlier), tree = self._base, self._base[0].tree
        for path in filter(is_contract, stale):
            (base.changed.discard if is_unchanged(tree, request.tree, path) else base.changed.add)(path)
        # The lines that a kept regression cites may have moved.
        again = program.own_files.intersection({*stale, *program.index.dependents(stale).intersection(self._by_file)})
        near = set(filter(is_contract, base.changed)) & program.index.imported_from(again)
        near |= {path for path in base.changed if is_contract(path) and path not in program.own_files}
        self._by_file = {path: found for path, found in self._by_file.items() if path in program.own_files - again}
        if near:
            self._by_file |= compare_by_file(Versions(earlier, program, near, again), FOR_A_SAVE)[1]
        return self._with_suppressions(request, base)

    def verdicts(self, request: Request) -> list[EntryVerdict]:
        """As of the last `results`."""
        found = [each for part in self._by_file.values() for each in part.verdicts]
        versions = [Masked(tree) for tree in (request.tree, self._base and self._base[0].tree) if tree]
        for masked in versions:
            masked.scan_all(quoted_by(found))
        return [masked_verdict(each, set[str]().union(*(masked.found for masked in versions))) for each in found]

    def _start_over(self, request: Request, program: Program) -> set[str]:
        self._commit, self._survey, self._base, self._by_file = self._git.commit("HEAD"), request.selection, None, {}
        if self._commit is None:
            return set()
        base = base_at(self._git, self._commit, "HEAD", request.disk, request.tree)
        assert base.tree
        project = project_in(base.tree, layout_for(request, base.tree, silent), choose(request).project)
        self._base = base, Program(base.tree, project)
        return program.index.dependents(set(filter(is_contract, base.changed)))

    def _with_suppressions(self, request: Request, base: Base) -> list[Result]:
        assert base.tree
        before, now = Masked(base.tree), Masked(request.tree)
        found = as_findings(each for part in self._by_file.values() for each in part.regressions)
        before.scan_all(quote.path for finding in found for quote in finding.removed)
        now.scan_all(finding.location.path for finding in found)
        results = [graded(Result(masked_finding(each, before.found | now.found)), request.settings) for each in found]
        paths = sorted({result.path for result in results})
        ignores = [ignore for path in paths for ignore in read_ignores(request.tree, path, silent)]
        return apply_ignores(results, ignores, acceptances(base, request.tree, paths) if ignores else ())[0]
