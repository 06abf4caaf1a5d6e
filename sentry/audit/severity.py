"""The stage that gives each alert the severity that the team has set.

It comes last. The comparison and the baseline go by the rules' own severities, so a new setting makes no alert new.
"""

from sentry.audit.suppress.silence import in_order
from sentry.findings import Finding, Severity, Tier
from sentry.results import WEIGHT, Report, Result
from sentry.rules.names import covers
from sentry.settings import Settings
from sentry.workspace.patterns import compile_glob
from sentry.workspace.tree import relative_to


def with_team_severities(report: Report, settings: Settings) -> Report:
    if not settings.severities:
        return report
    return report._replace(
        results=in_order([graded(result, settings) for result in report.results]),
        fixed=[_graded(finding, settings) for finding in report.fixed],
    )


def graded(result: Result, settings: Settings) -> Result:
    return result._replace(finding=_graded(result.finding, settings))


def _graded(finding: Finding, settings: Settings) -> Finding:
    """An alert that tells of several kinds is as severe as the gravest."""
    if finding.tier is not Tier.ALERT:
        return finding
    path = relative_to(finding.location.path, settings.home)
    here = [o for o in settings.severities if not o.paths or any(compile_glob(p).match(path) for p in o.paths)]

    def level(rule: str) -> Severity | None:
        fitting = (o.level for o in reversed(here) if not o.rules or any(covers(name, rule) for name in o.rules))
        return next(fitting, None)

    levels = [level(finding.rule) or finding.severity, *filter(None, map(level, finding.stands_for))]
    return finding._replace(severity=max(levels, key=WEIGHT.__getitem__))
