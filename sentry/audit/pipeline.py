"""The stages in order."""

from functools import partial

from sentry.audit.comparison import compare
from sentry.audit.detection import detect
from sentry.audit.loading import load
from sentry.audit.redaction import redact
from sentry.audit.request import Request
from sentry.audit.severity import with_team_severities
from sentry.audit.suppress.silence import suppress, suppressed_again
from sentry.audit.undecided import with_missing_packages
from sentry.results import Report


def audit(request: Request) -> Report:
    """Every lead is in the report; `with_lead_limit` trims them."""
    head, base = load(request)
    report = detect(head, request.progress)._replace(notes=request.notes)
    report = compare(report, base, head, find_fixed=request.find_fixed or bool(request.review))
    report = suppress(report, request.base, head.targets, request.baseline, request.approval, head.warn)
    report = redact(with_missing_packages(report, head.program), base, head)
    if request.review:
        again = partial(suppressed_again, request.baseline, request.approval)
        report = request.review.apply(report, head.project, again, request.base)
    return with_team_severities(report, request.settings)
