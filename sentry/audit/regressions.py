"""The stage that compares what each entry point does with what it did in the base."""

from typing import TYPE_CHECKING

from sentry.audit.places import in_project
from sentry.audit.refactors import broken_claims
from sentry.audit.suppress.twins import told_once
from sentry.audit.versions import Earlier, Head
from sentry.changes.behaviour.verdicts import EntryVerdict, overall
from sentry.findings import POLICY, REGRESSION, Finding
from sentry.results import Report, Result
from sentry.support.collector import collector_paused

if TYPE_CHECKING:
    from sentry.changes.comparison import Comparison

_ABOUT_THE_TEXT = (POLICY, "invariants", "upgrade_safety")


def with_regressions(report: Report, base: Earlier, head: Head) -> Report:
    rules = {rule for rule in report.rules if rule.startswith(f"{REGRESSION}/")}
    report = report._replace(is_compared=base.is_known and bool(head.code_rules))
    if not (report.is_compared and (base.changed or base.relinked or base.others)):
        return report
    found = compared(base, head)
    findings = _of_a_merge(base, head, found.findings) if base.others else found.findings
    audited = set(report.files)
    if audited:
        findings = [(f.location.path in base.links.new and in_project(f, head)) or f for f in findings]
    verdicts = [each for each in found.verdicts if each.home in audited or not head.tree.is_file(each.home)]
    claims = list(broken_claims(verdicts, head.program)) if head.settings.expect_same else []
    results = [
        Result(finding, state="new", new_sites=finding.sites)
        for finding in (*findings, *claims)
        if finding.rule in rules and (finding.location.path in audited or base.others or finding in claims)
    ]
    dated = report.results if overall(verdicts) == "differs" else [_dated(r, verdicts, base) for r in report.results]
    return report._replace(
        results=told_once(dated, results),
        fixed=[each for each in report.fixed if _is_gone(each, verdicts, findings)],
        verdicts=verdicts,
        unaffected=found.unaffected,
        problems=[*report.problems, *found.problems],
        files=sorted(audited.union(result.path for result in results)),
        affected={*report.affected, *(result.path for result in results)},
    )


def _dated(result: Result, verdicts: list[EntryVerdict], base: Earlier) -> Result:
    """A rule can see in one wording what it missed in another. Where nothing behaves otherwise, no fault is new."""
    finding = result.finding
    if (
        result.state != "new"
        or not finding.entry
        or finding.class_name in _ABOUT_THE_TEXT
        or result.path in base.in_full
    ):
        return result
    paths = {finding.entry.location.path, result.path, *(step.location.path for step in finding.evidence)}
    near = [each for each in verdicts if each.home in paths or each.contract == finding.entry.contract]
    is_proved = any(f"{each.contract}.{each.name}" == finding.entry.name for each in near) and overall(near) == "same"
    return result._replace(state="existing", new_sites=(), new_entries=()) if is_proved else result


def _is_gone(fixed: Finding, verdicts: list[EntryVerdict], regressions: list[Finding]) -> bool:
    """A rule also falls silent on code that behaves as before, or that has gone wrong in another way."""
    name = (fixed.entry or fixed.subject).name
    answers = {each.answer for each in verdicts if f"{each.contract}.{each.name}" == name}
    return answers != {"same"} and not any(name in each.reaches for each in regressions)


def compared(base: Earlier, head: Head) -> "Comparison":
    """Nothing in it is masked yet."""
    with collector_paused():
        from sentry.changes.comparison import compare_versions
        from sentry.changes.versions import Versions

    old, new = base.with_dependencies if base.links.new else (base, head)
    changed, traced = base.changed | base.relinked, (old.flow, new.flow)
    found = compare_versions(
        Versions(old.program, new.program, changed, base.affected, traced, base.relinked, base.tree.files)
    )
    outside = base.links.old | base.links.new
    return found._replace(verdicts=[each for each in found.verdicts if each.home not in outside])


def _of_a_merge(base: Earlier, head: Head, findings: list[Finding]) -> list[Finding]:
    """What every parent had, and what one of them added. What a parent took away itself was judged there."""

    def keyed(found: list[Finding]) -> dict[tuple[str, str, str], Finding]:
        return {(each.rule, each.location.path, each.subject.name): each for each in found}

    parents = [keyed(findings), *(keyed(compared(other, head).findings) for other in base.others)]
    every = {key: finding for parent in reversed(parents) for key, finding in parent.items()}
    old = keyed(compared(base.ancestor, head).findings) if base.ancestor and every else every
    return [finding for key, finding in every.items() if key not in old or all(key in parent for parent in parents)]
