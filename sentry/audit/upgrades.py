"""The stage that compares storage layouts with the base, or with the version that is deployed."""

from collections.abc import Callable, Collection, Iterator, Set
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sentry.audit.deployed import Deployed
from sentry.audit.versions import Earlier, Head, Version
from sentry.changes.layouts.edits import declares_otherwise, marked
from sentry.findings import Finding, Problem
from sentry.results import Report, Result
from sentry.rules.catalogue import KINDS
from sentry.rules.engine.detect import Sieve
from sentry.settings import FILE_NAME
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract
from sentry.support.git import GitError
from sentry.workspace.tree import is_contract, join

if TYPE_CHECKING:
    from sentry.changes.layouts import findings as layouts

_UNRELEASED = (
    '. If this layout is not live yet, set `deployed = "<git ref>"` to what is, or `deployed = false` before a launch'
)
_FETCH = "fetch that version, or correct the setting"
_FILES_FOR_A_TEST = 14  # with fewer there are no workers, and this process has parsed them anyway


def layout_test(head: Head) -> Sieve | None:
    """Says that a file has no fault which shows without another version, so that it need not be parsed again."""
    program, targets = head.program, head.targets
    if len(targets) < _FILES_FOR_A_TEST or not _layout_rules(head.rules):
        return None
    if not (alone := _judged_alone(program, program.own_files.intersection(targets))):
        return Sieve(lambda _: True)
    from sentry.changes.layouts.findings import layout_findings

    version = _version(head)

    def clears(path: str) -> bool:
        if path not in alone or not (file := program.file(path)):
            return True
        with suppress(Exception):  # the stage itself meets it again, and reports it
            has_facet = any(version.proxies.is_facet(each) for each in file.contracts if each.node.kind == "contract")
            return not (has_facet or layout_findings(version, [path], None, (), ""))  # facets are judged together
        return False

    return Sieve(clears)


def _layout_rules(rules: Collection[str]) -> set[str]:
    return {rule for rule in rules if rule.startswith("upgrade_safety/") and not KINDS[rule].check}


def _judged_alone(program: Program, own: Set[str]) -> set[str]:
    return program.index.dependents(marks) & own if (marks := marked(program, own)) else marks


def with_upgrades(report: Report, base: Earlier | None, head: Head) -> Report:
    rules = _layout_rules(report.rules)
    if not rules or not any(map(is_contract, report.files)):
        return report
    live = Deployed(head.settings, head.program)
    for scope in live.unknown_scopes():
        head.warn(f"{FILE_NAME}: deployed names '{scope}', which is neither a contract nor a path with contracts")
    for position, ref in enumerate(live.refs):
        reference, advice = (None if ref is False else base), _UNRELEASED
        if isinstance(ref, str):
            try:
                reference = Earlier(head.find_version(ref), head)
                advice = f". The layout is compared with {ref}, which is deployed"
            except GitError as error:
                report = _without_reference(report, join(head.settings.home, FILE_NAME), ref, error)
        stage = _Stage(head, report.files, advice, partial(live.is_at, ref), judges_alone=not position)
        report = _compared(report, stage, base, reference, head)
    return report


def _compared(report: Report, stage: "_Stage", base: Earlier | None, reference: Earlier | None, head: Head) -> Report:
    rules, cleared = _layout_rules(report.rules), head.sieve.cleared if head.sieve else set()
    told = {result.finding.sites for result in report.results if result.finding.rule in rules and result.is_alert}
    try:
        found = [f for f in stage.findings(head, reference, cleared) if f.rule in rules and f.sites not in told]
        earlier = list(stage.already_in(base, reference)) if found and base else []
    except Exception as error:
        problem = Problem("internal", report.files[0], None, f"the comparison of storage layouts failed: {error!r}")
        return report._replace(problems=[*report.problems, problem])
    known = {(finding.fingerprint, finding.tier, finding.table) for finding in earlier}
    results = [_result(finding, base, known) for finding in found]
    # An edit to one file can bring two others into conflict.
    affected = {*report.affected, *(result.path for result in results if result.state == "new")}
    report = report._replace(results=[*report.results, *results], affected=affected if base else report.affected)
    if reference and reference.is_known and "upgrade_safety/storage_moved" in rules and reference.imports_differ:
        from sentry.audit.dependencies import with_dependencies

        return with_dependencies(report, reference, base, head, _version(reference).proxies, stage.covers)
    return report


def _result(finding: Finding, base: Earlier | None, known: Collection[object]) -> Result:
    if base is None:
        return Result(finding)
    if (finding.fingerprint, finding.tier, finding.table) in known:
        return Result(finding, state="existing")
    return Result(finding, state="new", new_sites=finding.sites)


def _without_reference(report: Report, path: str, ref: str, error: GitError) -> Report:
    """It fails the run whichever files a change touches."""
    problem = Problem("unreadable", path, None, f"layouts were not compared with deployed = '{ref}': {error}", _FETCH)
    affected = {*report.affected, path} if report.base else report.affected
    return report._replace(problems=[*report.problems, problem], affected=affected)


class _Stage:
    """For the contracts that are compared with one version."""

    def __init__(
        self, head: Head, files: Collection[str], advice: str, covers: Callable[[Contract], bool], judges_alone: bool
    ) -> None:
        self._head, self._advice, self.covers, self._judges_alone = head, advice, covers, judges_alone
        self._files = set(filter(is_contract, files))

    def already_in(self, base: Earlier, reference: Earlier | None) -> Iterator[Finding]:
        """What the base has itself, or another parent of a merge."""
        for parent in (base, *base.others):
            if parent.is_known:
                yield from self.findings(parent, None if reference is parent else reference)

    def findings(self, version: Version, reference: Earlier | None, cleared: Set[str] = frozenset()) -> list[Finding]:
        program = version.program
        own = self._files & program.own_files
        alone = set() if own <= cleared or not self._judges_alone else _judged_alone(program, own) - cleared
        old, compared = None, set[str]()
        if reference and reference.is_known:
            earlier = reference.program
            changed = reference.changed | version.changed if isinstance(version, Earlier) else reference.changed
            changed = changed & (program.own_files | earlier.own_files)
            edited = {path for path in changed if declares_otherwise(path, earlier, program)} | reference.relinked
            if edited := edited | (version.relinked if isinstance(version, Earlier) else set()):
                old, compared = _version(reference), program.index.dependents(edited)
        if not alone and not compared:
            return []
        from sentry.changes.layouts.findings import layout_findings

        found = layout_findings(_version(version), alone, old, compared, self._advice, self.covers)
        return [finding for finding in found if finding.location.path in self._files or version is not self._head]


def _version(version: Version) -> "layouts.Version":
    from sentry.changes.layouts import findings as layouts
    from sentry.solidity.storage.proxies import Proxies

    return layouts.Version(version.program, Proxies(version.program, version.tree.files))
