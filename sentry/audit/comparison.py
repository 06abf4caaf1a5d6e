"""The stage that compares the head with its base: findings, behaviour and storage layouts."""

from collections.abc import Collection, Iterator

from sentry.audit.detection import run_rules
from sentry.audit.leaks import leaks_before
from sentry.audit.places import in_project
from sentry.audit.regressions import with_regressions
from sentry.audit.suppress.compare import compare as with_states
from sentry.audit.suppress.compare import fixed_alerts, new_to_both
from sentry.audit.upgrades import with_upgrades
from sentry.audit.versions import Earlier, Head
from sentry.findings import NOT_JUDGED, Finding, Problem, Severity
from sentry.results import Report, Result
from sentry.rules.secrets.search import is_secret_rule
from sentry.workspace.changes import steers_imports
from sentry.workspace.pins import is_manifest, submodules_in
from sentry.workspace.tree import is_contract, is_within


def compare(report: Report, base: Earlier | None, head: Head, *, find_fixed: bool, dates_leads: bool) -> Report:
    """Without `find_fixed`, the base is asked only about the alerts, and with `dates_leads` about the leads."""
    if base:
        before = _findings_before(report, base, head, find_fixed, dates_leads)
        report = report._replace(base=base.name, affected=head.affected)
        report = report._replace(problems=[*report.problems, *_without_base(base, head), *_unread_in_base(base, head)])
        report = _sorted_by_age(report, base, head, before)
        report = _with_dependency_faults(report, base, head)
        report = with_regressions(report, base, head)
    report = with_upgrades(report, base, head)  # the version that is deployed needs no base
    return report._replace(problems=[*report.problems, *_doubtful_layouts(report, base, head)]) if base else report


def _findings_before(report: Report, base: Earlier, head: Head, find_fixed: bool, dates_leads: bool) -> list[Finding]:
    """What is not asked of the base is taken to be there."""
    if find_fixed:
        return _findings_of(base, head, head.affected, report.rules)

    def is_asked(result: Result) -> bool:
        is_settled = head.within is not None and not is_secret_rule(result.finding.rule)
        return not is_settled and (result.is_alert or (dates_leads and result.is_lead))

    asked = {result.finding.rule for result in report.results if is_asked(result)}
    before = _findings_of(base, head, head.affected, [rule for rule in report.rules if rule in asked])
    return before + [result.finding for result in report.results if not is_asked(result)]


def _with_dependency_faults(report: Report, base: Earlier, head: Head) -> Report:
    """The faults that a change to a dependency brings into the project's own entry points."""
    if not (base.links.new and head.targets):
        return report
    old, new = base.with_dependencies
    found, problems, _ = run_rules(new, sorted(base.links.new), head.code_rules, head.settings)
    alerts = [Result(each) for each in found if each.is_alert]
    rules = sorted({result.finding.rule for result in alerts})
    before = run_rules(old, sorted(old.project & base.changed), rules, head.settings).findings
    fresh = (each.finding for each in with_states(alerts, before, base.links.new, head.tree) if each.state == "new")
    told = filter(None, (in_project(finding, head) for finding in fresh))
    # A problem is accepted in its file, which must therefore be the project's.
    users = sorted((base.relinked or base.changed).intersection(head.targets))[:1]
    own = [problem for problem in problems if problem.path in base.links.new]
    problems = [p._replace(path=user, line=None, message=f"in {p.path}: {p.message}") for p in own for user in users]
    return report._replace(
        results=[*report.results, *(Result(finding, state="new", new_sites=finding.sites) for finding in told)],
        problems=[*report.problems, *problems],
    )


def _without_base(base: Earlier, head: Head) -> list[Problem]:
    """A change to nothing that is compiled needs none."""
    if base.is_known or not head.code_rules:
        return []
    submodules = submodules_in(head.tree, "")
    if not any(is_contract(p) or steers_imports(p) or is_manifest(p) or p in submodules for p in base.source.changed):
        return []
    message = f"{base.source.failure}, so behaviour and storage layouts were not compared"
    return [Problem("base", "", None, message, "give the job `contents: read`, and run it again")]


def _unread_in_base(base: Earlier, head: Head) -> Iterator[Problem]:
    """Such a file would pass for a new one, which has nothing to lose."""
    for path in sorted(base.changed.intersection(head.targets)) if base.is_known else ():
        if path in base.tree.files and base.program.file(path) is None and head.program.file(path):
            cause = base.program.unreadable[path]
            yield Problem("base", path, None, f"its version in {base.name} cannot be compared with: {cause}")


def _doubtful_layouts(report: Report, base: Earlier, head: Head) -> Iterator[Problem]:
    """Moves that hang on code which cannot be read, unless that code is the same in both versions."""
    troubled = {problem.path for problem in report.problems}
    for result in report.results:
        finding, path = result.finding, result.path
        is_grave = result.is_lead and result.state == "new" and finding.severity is Severity.HIGH
        if not (is_grave and finding.class_name == "upgrade_safety" and finding.table) or path in troubled:
            continue
        index, earlier = head.program.index, base.program.file(path)
        gained = index.bases_in(path) - base.program.index.bases_in(path) - index.definers.keys()
        if (earlier and (gained or earlier.unit.syntax_errors)) or path in base.relinked:
            accept = f"`// sol-sentry: ignore[{NOT_JUDGED}] REASON`"
            fix = f"make that code readable, or compare the layouts yourself and add {accept}"
            yield Problem("layout", path, finding.location.line, f"{finding.message}: {finding.label}", fix)


def _findings_of(earlier: Earlier, head: Head, paths: Collection[str], rules: list[str]) -> list[Finding]:
    if not earlier.is_known:
        return []
    code_rules = [rule for rule in rules if not is_secret_rule(rule)]
    targets = sorted(earlier.project.intersection(paths).difference(earlier.in_full)) if paths and code_rules else []
    findings = run_rules(earlier, targets, code_rules, head.settings).findings
    return findings + leaks_before(earlier, head, paths, rules) if rules != code_rules else findings


def _sorted_by_age(report: Report, base: Earlier, head: Head, before: list[Finding]) -> Report:
    """Into new, existing and fixed."""
    paths = {finding.location.path for finding in before}
    report = report._replace(files=sorted(paths.intersection(head.searched).union(report.files)))
    # A finding is fixed only if its file was audited in full, or is gone.
    gone = {p for p in paths if not head.tree.is_file(p) and any(is_within(p, named) for named in head.paths)}
    settled = report.audited_in_full | gone
    fixed = fixed_alerts(before, [result.finding for result in report.results], head.tree)
    judged = [finding for finding in before if finding.location.path not in base.in_full]
    results = with_states(report.results, judged, report.affected, head.tree)
    for other in base.others:
        results = new_to_both(results, _also_in(other, head, results))
    skipped = head.selection.skipped
    return report._replace(
        results=results,
        fixed=[finding for finding in fixed if finding.location.path in settled],
        skipped={path: skipped[path] for path in sorted(base.changed.intersection(skipped))},
    )


def _also_in(other: Earlier, head: Head, results: list[Result]) -> list[Finding]:
    """What another parent has, of the kinds and in the files that still look new."""
    new = [result for result in results if result.new_sites]
    rules = [rule for rule in head.rules if any(result.finding.rule == rule for result in new)]
    return _findings_of(other, head, other.changed.difference(head.tree.files).union(r.path for r in new), rules)
