"""The stages in order."""

from functools import partial

from sentry.audit.comparison import compare
from sentry.audit.detection import detect
from sentry.audit.loading import load
from sentry.audit.redaction import redact, save_without_secrets
from sentry.audit.request import Request
from sentry.audit.screening import dependent_files, may_add_alert
from sentry.audit.severity import with_team_severities
from sentry.audit.suppress.silence import suppress, suppressed_again
from sentry.audit.undecided import with_missing_packages
from sentry.audit.versions import Earlier, Head
from sentry.results import Report


def audit(request: Request) -> Report:
    """Every lead is in the report; `with_lead_limit` trims them."""
    head, base = load(request)
    find_fixed = request.find_fixed or bool(request.review)
    report = _detected(head, base, request, screens=not (find_fixed or request.settings.leads))
    report = compare(report, base, head, find_fixed=find_fixed, dates_leads=request.settings.leads)
    judged = [path for path in head.targets if head.within is None or path in head.within]
    report = suppress(report, request.base, judged, request.baseline, request.approval, head.warn)
    report = redact(with_missing_packages(report, head.program), base, head)
    if request.cache:
        save_without_secrets(request.cache, base, head)
    if request.review:
        again = partial(suppressed_again, request.baseline, request.approval)
        report = request.review.apply(report, head.project, again, request.base)
    return with_team_severities(report, request.settings)


def _detected(head: Head, base: Earlier | None, request: Request, *, screens: bool) -> Report:
    head.within = dependent_files(base, head) if base and screens else None
    report = detect(head, request.progress)
    if base and head.within is not None and may_add_alert(report, base, head):
        head.within = None
        report = detect(head, request.progress)
    return report._replace(notes=request.notes)
