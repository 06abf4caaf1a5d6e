"""The stage that sorts findings into new, existing and fixed."""

from collections.abc import Callable

from sentry.audit.detection import detect
from sentry.audit.leaks import leaks_before
from sentry.audit.request import Request
from sentry.audit.scope import base_project, layout_for
from sentry.audit.select import Selection
from sentry.audit.suppress.compare import compare, fixed_alerts, new_to_both
from sentry.findings import Finding
from sentry.flow.trace.deployment import Flow
from sentry.results import Report, Result
from sentry.rules.engine.kept.parts import Memo
from sentry.rules.secrets.masking import Masked
from sentry.rules.secrets.search import is_secret_rule
from sentry.solidity.program.project import Program
from sentry.support.terminal import silent
from sentry.workspace.base import Base
from sentry.workspace.changes import steers_imports
from sentry.workspace.tree import is_contract, is_within

_FILES_FOR_A_MEMO = 14  # with fewer, comparing the two versions costs more than it saves


def shares_findings(base: Base, affected: set[str]) -> bool:
    """The base has most of what is found in the affected files, unless imports now lead elsewhere."""
    return base.tree is not None and len(affected) >= _FILES_FOR_A_MEMO and not any(map(steers_imports, base.changed))


def base_findings(
    request: Request,
    selection: Selection,
    affected: set[str],
    rules: list[str],
    head: Memo | None,
    keep: Callable[[Flow], None] | None = None,
) -> list[Finding]:
    if not (rules and affected and request.base and request.base.tree):
        return []
    tree = request.base.tree
    project = base_project(request, tree, selection)
    if head:
        from sentry.rules.engine.kept.reach import carried_over

        memo = carried_over(head, tree, project, set(filter(is_contract, request.base.changed)))
        program, kept = memo.program, memo.parts
    else:
        program, kept = Program(tree, project), None
    findings = detect(
        request, program, sorted((project & affected).difference(request.base.in_full)), rules, kept, keep=keep
    ).findings
    return list(map(Masked(tree).finding, findings))


def compared_with(request: Request, base: Base, report: Report, selection: Selection, before: list[Finding]) -> Report:
    # A finding is fixed only if its file was audited in full, or is gone.
    gone = {
        path
        for path in {finding.location.path for finding in before}
        if not request.tree.is_file(path) and any(is_within(path, named) for named in request.paths)
    }
    settled = report.audited_in_full | gone
    fixed = fixed_alerts(before, [result.finding for result in report.results], request.tree)
    results = compare(
        report.results, [f for f in before if f.location.path not in base.in_full], report.affected, request.tree
    )
    for other in base.others:
        results = new_to_both(results, _findings_of(other, request, report, selection, results))
    return report._replace(
        results=results,
        fixed=[finding for finding in fixed if finding.location.path in settled],
        skipped={path: cause for path, cause in sorted(selection.skipped.items()) if path in base.changed},
    )


def _findings_of(
    other: Base, request: Request, report: Report, selection: Selection, results: list[Result]
) -> list[Finding]:
    """What another parent has, of the kinds and in the files that still look new."""
    new = [result for result in results if result.new_sites]
    rules = [rule for rule in report.rules if any(result.finding.rule == rule for result in new)]
    paths = {result.path for result in new}.union(path for path in other.changed if path not in request.tree.files)
    code_rules = [rule for rule in rules if not is_secret_rule(rule)]
    findings = base_findings(request._replace(base=other), selection, paths, code_rules, None)
    if rules != code_rules:
        findings += leaks_before(paths, request.tree, other, layout_for(request, request.tree, silent), rules)
    return findings
