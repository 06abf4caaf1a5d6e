"""The stage that compares what each entry point does with what it did in the base."""

from collections.abc import Collection

from sentry.audit.request import Request
from sentry.audit.scope import base_project
from sentry.audit.select import Selection
from sentry.audit.suppress.twins import told_once
from sentry.changes.outlines import Difference, Outline
from sentry.findings import REGRESSION, Finding, Problem
from sentry.flow.trace.deployment import Flow
from sentry.results import Report, Result
from sentry.rules.secrets.masking import Masked, without
from sentry.solidity.program.project import Program
from sentry.support.collector import collector_paused
from sentry.workspace.base import Base
from sentry.workspace.tree import is_contract


class Traced:
    """What the rules have already traced of the two versions, which the comparison then need not trace again."""

    head: Flow | None = None
    base: Flow | None = None

    def keep_head(self, flow: Flow) -> None:
        self.head = flow

    def keep_base(self, flow: Flow) -> None:
        self.base = flow


def with_regressions(
    report: Report, request: Request, program: Program, selection: Selection, traced: Traced
) -> Report:
    base, rules = request.base, {rule for rule in report.rules if rule.startswith(f"{REGRESSION}/")}
    if not (base and base.tree and rules):
        return report
    findings, differences, problems = compared(request, base, program, selection, report.affected, traced)
    if base.others:
        findings = _of_a_merge(request, base, findings, program, selection)
    audited = set(report.files)
    results = [
        Result(finding, state="new", new_sites=finding.sites)
        for finding in findings
        if finding.rule in rules and (finding.location.path in audited or base.others)
    ]
    shown = [each for each in differences if not each.after or each.home in audited]
    return report._replace(
        results=told_once(report.results, results),
        differences=shown,
        problems=[*report.problems, *problems],
        files=sorted(audited.union(result.path for result in results)),
        affected={*report.affected, *(result.path for result in results)},
    )


def compared(
    request: Request,
    base: Base,
    program: Program,
    selection: Selection,
    affected: Collection[str],
    traced: Traced | None = None,
) -> tuple[list[Finding], list[Difference], list[Problem]]:
    changed = set(filter(is_contract, base.changed))
    if not (changed and base.tree):
        return [], [], []
    with collector_paused():
        from sentry.changes.comparison import compare_versions
        from sentry.changes.versions import Versions

    traced = traced or Traced()
    if traced.base:
        earlier = traced.base.program
    else:
        project = base_project(request, base.tree, selection)
        same_files = project == program.own_files and changed == base.changed and changed <= project
        earlier = program.revised(base.tree, changed) if same_files else Program(base.tree, project)
    versions = Versions(earlier, program, changed, affected, (traced.base, traced.head))
    found = compare_versions(versions)
    before, now = Masked(base.tree), Masked(request.tree)
    findings = [now.finding(before.quotes(finding)) for finding in found.findings]
    return findings, [_masked(each, before, now) for each in found.differences], found.problems


def masked_outline(outline: Outline, masked: Masked) -> Outline:
    """A condition can quote a key."""
    if not (values := masked.values(outline.location.path)):
        return outline
    calls, pauses = (tuple(without(text, values) for text in each) for each in (outline.calls, outline.pauses))
    return outline._replace(who=without(outline.who, values), calls=calls, pauses=pauses)


def _masked(difference: Difference, base: Masked, head: Masked) -> Difference:
    path, before, after = difference.latest.location.path, difference.before, difference.after
    values = base.values(path) | head.values(path)
    return difference._replace(
        before=before and masked_outline(before, base),
        after=after and masked_outline(after, head),
        notes=tuple(without(note, values) for note in difference.notes) if values else difference.notes,
    )


def _of_a_merge(
    request: Request, base: Base, findings: list[Finding], program: Program, selection: Selection
) -> list[Finding]:
    """What every parent had, and what one of them added. What a parent took away itself was judged there."""

    def lost_since(other: Base) -> list[Finding]:
        changed = set(filter(is_contract, other.changed))
        return compared(request, other, program, selection, changed | program.index.affected_by(changed))[0]

    def keyed(found: list[Finding]) -> dict[tuple[str, str, str], Finding]:
        return {(each.rule, each.location.path, each.subject.name): each for each in found}

    parents = [keyed(findings), *(keyed(lost_since(other)) for other in base.others)]
    every = {key: finding for parent in reversed(parents) for key, finding in parent.items()}
    old = keyed(lost_since(base.ancestor)) if base.ancestor and every else every
    return [finding for key, finding in every.items() if key not in old or all(key in parent for parent in parents)]
