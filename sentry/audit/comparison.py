"""The stage that sorts findings into new, existing and fixed."""

from typing import TYPE_CHECKING

from sentry.audit.detection import detect
from sentry.audit.request import Request
from sentry.audit.scope import base_project
from sentry.engine.kept.parts import Memo
from sentry.findings import Finding
from sentry.program.project import Program
from sentry.results import Report
from sentry.screen.base import Base
from sentry.screen.compare import compare, fixed_alerts
from sentry.secrets.masking import Masked
from sentry.workspace.changes import steers_imports
from sentry.workspace.select import Selection
from sentry.workspace.tree import is_contract, is_within

if TYPE_CHECKING:
    pass

_FILES_FOR_A_MEMO = 14  # with fewer, comparing the two versions costs more than it saves


def shares_findings(base: Base, affected: set[str]) -> bool:
    """The base has most of what is found in the affected files, unless imports now lead elsewhere."""
    return base.tree is not None and len(affected) >= _FILES_FOR_A_MEMO and not any(map(steers_imports, base.changed))


def base_findings(
    request: Request, selection: Selection, affected: set[str], rules: list[str], head: Memo | None
) -> list[Finding]:
    if not (rules and affected and request.base and request.base.tree):
        return []
    tree = request.base.tree
    project = base_project(request, tree, selection)
    if head:
        from sentry.engine.kept.reach import carried_over

        memo = carried_over(head, tree, project, set(filter(is_contract, request.base.changed)))
        program, kept = memo.program, memo.parts
    else:
        program, kept = Program(tree, project), None
    findings = detect(request, program, sorted(project & affected), rules, kept).findings
    return list(map(Masked(tree).finding, findings))


def compared_with(request: Request, base: Base, report: Report, selection: Selection, before: list[Finding]) -> Report:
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
