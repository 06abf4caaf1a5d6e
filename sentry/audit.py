"""The pipeline: select, detect, compare, screen, review."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import count
from typing import TYPE_CHECKING

from sentry.detect import Detection, detect_in
from sentry.findings import Finding, Tier
from sentry.leaks import Leaks, changed_among, leaks_before, searchable
from sentry.memo.parts import Memo, Parts
from sentry.program.index import ProjectIndex
from sentry.program.project import Program
from sentry.records import Record
from sentry.results import WEIGHT, Report, Result, Suppression
from sentry.rule_names import chosen_rules
from sentry.screen.base import Base
from sentry.screen.baseline import Entry, apply_baseline
from sentry.screen.compare import compare, fixed_alerts
from sentry.screen.silence import screened_again, with_ignores
from sentry.secrets.masking import Masked, redact
from sentry.secrets.search import is_leak_place, is_secret_rule, search
from sentry.settings import Settings
from sentry.sources import Sources
from sentry.terminal import Warn, silent
from sentry.workspace.changes import steers_imports
from sentry.workspace.disk import Disk
from sentry.workspace.layout import Layout
from sentry.workspace.select import Selection, select
from sentry.workspace.tree import Tree, is_contract, is_within

if TYPE_CHECKING:
    from sentry.review.plan import Plan

Progress = Callable[[int, int], None]  # files done, files in all
_FILES_FOR_A_MEMO = 14  # with fewer, comparing the two versions costs more than it saves


class Request(Record):
    disk: Disk
    tree: Tree  # what is audited: the disk, the index or a commit
    paths: Sequence[str]
    settings: Settings
    warn: Warn
    baseline: Sequence[Entry] = ()
    base: Base | None = None
    trusted: Sources | None = None  # where the project's layout is read from, if not from `tree`
    whole: bool = False  # with a base: audit the files that the change cannot have touched too
    reach_outside: bool = False  # with a base: audit affected files that lie outside `paths` too
    find_fixed: bool = True  # without it, the base is audited only for the kinds that the report shows
    only: Collection[str] | None = None  # of the files under `paths`, audit just these
    progress: Progress | None = None
    review: "Plan | None" = None
    memo: Memo | None = None  # of `tree`
    selection: Selection | None = None  # what `choose` gives, where that is known already


def audit(request: Request) -> Report:
    """Every lead is in the report; `with_lead_limit` trims them."""
    request = request._replace(warn=cache(request.warn))  # the same foundry.toml is met more than once
    tree, base, settings = request.tree, request.base, request.settings
    rules = chosen_rules(settings.classes, settings.ignore)
    code_rules = [rule for rule in rules if not is_secret_rule(rule)]
    selection = choose(request) if code_rules else Selection([], set(), {}, [])
    program = request.memo.program if request.memo else Program(tree, selection.project)
    targets, affected = _scope(request, selection, program.index) if code_rules else ([], set[str]())
    memo = request.memo or (Memo(program, {}) if base and _shares_findings(base, affected) else None)
    masked = Masked(tree)
    done = count(1)

    def on_file(path: str) -> None:
        if (base is None or request.whole) and rules != code_rules:
            masked.sift(path)  # this process would otherwise only wait for the workers
        if request.progress:
            request.progress(next(done), len(targets))

    findings, problems = _detect(request, program, targets, code_rules, memo.parts if memo else None, on_file)
    leaks = _leaks(request, masked, selection, rules) if rules != code_rules else Leaks()
    results = [_result(finding) for finding in map(masked.finding, findings)]
    shown = {result.finding.rule for result in results if result.is_alert or (result.is_lead and settings.leads)}
    compared = code_rules if request.find_fixed or request.review else [rule for rule in code_rules if rule in shown]
    before = _base_findings(request, selection, affected, compared, memo)
    results += map(_result, leaks.findings)
    problems = [p._replace(message=redact(p.message)) for p in {*selection.problems, *problems}]
    problems.sort(key=lambda p: (p.path, p.line or 0, p.message))
    # Beside the contracts, the report names only the searched files that it has something to say about.
    named = {f.location.path for f in (*leaks.findings, *leaks.before)} | {
        entry.path for entry in request.baseline if is_secret_rule(entry.rule)
    }
    files = sorted({*targets, *(named.intersection(leaks.searched) if code_rules else leaks.searched)})
    report = Report(tree, files, rules, results, settings.fail_on, problems, fail_on_model=settings.fail_on_model)
    report = report._replace(project=selection.project)
    if base:
        report = report._replace(base=base.name, affected=affected.union(leaks.changed))
        report = _compared(request, base, report, selection, [*before, *leaks.before])
    report = with_ignores(report, base, set(targets), masked, request.warn)
    results = apply_baseline(report.results, request.baseline, tree) if request.baseline else report.results
    report = report._replace(results=sorted(results, key=_order))
    if request.review:
        return request.review.apply(report, selection.project, partial(screened_again, request.baseline))
    return report


def choose(request: Request) -> Selection:
    """The contracts under the request's paths."""
    if request.selection:
        return request.selection
    tree = request.tree
    paths = [path for path in request.paths if not (is_leak_place(path) and tree.is_file(path))]
    return select(
        request.disk, tree, paths, partial(_layout, request, tree, request.warn), request.settings.force_exclude
    )


def with_lead_limit(report: Report, settings: Settings) -> Report:
    """Keep the first `limit` leads of each class and file, if leads are wanted at all."""
    seen: Counter[tuple[str, str]] = Counter()
    shown = []
    for result in report.results:
        if result.is_lead:
            seen[group := (result.path, result.finding.class_name)] += 1
            if settings.leads and not 0 < settings.limit < seen[group]:
                shown.append(result)
        elif settings.leads or result.is_rejected or result.verdict or result.finding.tier is Tier.ALERT:
            shown.append(result)
    return report._replace(results=shown, hidden_leads=seen.total() - sum(result.is_lead for result in shown))


def _scope(request: Request, selection: Selection, index: ProjectIndex) -> tuple[list[str], set[str]]:
    """The contracts to audit, and those that the change affects."""
    targets = [path for path in selection.targets if request.only is None or path in request.only]
    if request.base is None:
        return targets, set()
    affected = _affected(request, request.base, selection, index)
    if request.reach_outside:
        return sorted(affected & selection.project), affected
    return [path for path in targets if request.whole or path in affected], affected


def _leaks(request: Request, masked: Masked, selection: Selection, rules: list[str]) -> Leaks:
    tree, base, only = request.tree, request.base, request.only
    layout_below = partial(_layout, request, tree, request.warn)
    files = searchable(tree, request.paths, layout_below, request.settings.force_exclude, only)
    files.update(path for path in selection.targets if only is None or path in only)
    # git holds a link, not the file that it points to.
    files = {path for path in files if path in request.paths or request.disk.link_target(path) is None}
    changed = changed_among(files, tree, base) if base else set()
    if base and not request.whole:
        files = changed
    findings = list(search(masked, sorted(files), rules))
    for path in sorted(files.intersection(masked.unreadable).difference(selection.targets)):
        if (is_contract(path) or is_leak_place(path) or path in request.paths) and tree.is_file(path):
            request.warn(f"{path}: not searched for secrets: {masked.unreadable[path]}")
    if base and (findings or request.find_fixed):
        return Leaks(files, findings, changed, leaks_before(changed, tree, base, layout_below(""), rules))
    return Leaks(files, findings, changed)


def _result(finding: Finding) -> Result:
    return Result(finding, None if finding.rejected is None else Suppression("rejected", finding.rejected))


def _layout(request: Request, tree: Tree, warn: Warn, top: str = "") -> Layout:
    settings = request.settings
    return Layout(
        tree,
        warn,
        exclude=settings.exclude,
        include=settings.include,
        home=settings.home,
        top=top,
        trusted=request.trusted,
    )


def _detect(
    request: Request,
    program: Program,
    targets: Sequence[str],
    rules: Sequence[str],
    kept: dict[str, Parts] | None,
    on_file: Callable[[str], None] | None = None,
) -> Detection:
    if not targets:
        return Detection([], [])
    return detect_in(program, targets, rules, on_file, request.settings.thresholds, kept)


def _affected(request: Request, base: Base, selection: Selection, index: ProjectIndex) -> set[str]:
    changed = {path for path in base.changed if is_contract(path)}
    if base.tree is None:
        return changed
    if any(steers_imports(path) for path in base.changed):
        return changed | selection.project
    if not changed:
        return changed
    affected = changed | index.affected_by(changed)
    # What a deleted file was tied to shows only in the base.
    if deleted := changed.difference(request.tree.files):
        affected |= ProjectIndex(base.tree, _base_project(request, base.tree, selection)).affected_by(deleted)
    return affected


def _base_project(request: Request, tree: Tree, selection: Selection) -> set[str]:
    layout = _layout(request, tree, silent)
    return {p for p in tree.files if is_contract(p) and (p in selection.project or not layout.skipped_as(p))}


def _shares_findings(base: Base, affected: set[str]) -> bool:
    """The base has most of what is found in the affected files, unless imports now lead elsewhere."""
    return base.tree is not None and len(affected) >= _FILES_FOR_A_MEMO and not any(map(steers_imports, base.changed))


def _base_findings(
    request: Request, selection: Selection, affected: set[str], rules: list[str], head: Memo | None
) -> list[Finding]:
    if not (rules and affected and request.base and request.base.tree):
        return []
    tree = request.base.tree
    project = _base_project(request, tree, selection)
    if head:
        from sentry.memo.reach import carried_over

        memo = carried_over(head, tree, project, set(filter(is_contract, request.base.changed)))
        program, kept = memo.program, memo.parts
    else:
        program, kept = Program(tree, project), None
    findings = _detect(request, program, sorted(project & affected), rules, kept).findings
    return list(map(Masked(tree).finding, findings))


def _compared(request: Request, base: Base, report: Report, selection: Selection, before: list[Finding]) -> Report:
    # A finding is fixed only if its file was audited in full, or is gone.
    gone = {
        path
        for path in {finding.location.path for finding in before}
        if not request.tree.is_file(path) and any(is_within(path, named) for named in request.paths)
    }
    settled = report.audited_in_full | gone
    fixed = fixed_alerts(before, [result.finding for result in report.results])
    return report._replace(
        results=compare(report.results, before, report.affected),
        fixed=[finding for finding in fixed if finding.location.path in settled],
        skipped={path: cause for path, cause in sorted(selection.skipped.items()) if path in base.changed},
    )


def _order(result: Result) -> tuple[object, ...]:
    finding = result.finding
    weight = WEIGHT[finding.severity] if finding.tier is Tier.ALERT else 0
    return result.suppression is not None, -weight, -finding.rank, finding.location, finding.rule, finding.fingerprint
