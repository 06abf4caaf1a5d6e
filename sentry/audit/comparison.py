"""The stage that compares the head with its base: findings, behaviour and storage layouts."""

from collections.abc import Collection

from sentry.audit.detection import run_rules
from sentry.audit.leaks import leaks_before
from sentry.audit.regressions import with_regressions
from sentry.audit.suppress.compare import compare as with_states
from sentry.audit.suppress.compare import fixed_alerts, new_to_both
from sentry.audit.upgrades import with_upgrades
from sentry.audit.versions import Earlier, Head
from sentry.findings import Finding
from sentry.results import Report, Result
from sentry.rules.secrets.search import is_secret_rule
from sentry.workspace.tree import is_within


def compare(report: Report, base: Earlier | None, head: Head, *, find_fixed: bool) -> Report:
    """Without `find_fixed`, the base is audited only for the kinds that the report shows."""
    if base:
        shown = {result.finding.rule for result in report.results if result.suppression is None}
        base.take_over_findings()
        before = _findings_of(base, head, head.affected, [r for r in report.rules if find_fixed or r in shown])
        report = report._replace(base=base.name, affected=head.affected)
        report = _sorted_by_age(report, base, head, before)
        report = with_regressions(report, base, head)
    return with_upgrades(report, base, head)  # the version that is deployed needs no base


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
