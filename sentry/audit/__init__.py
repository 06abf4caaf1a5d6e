"""One audit, from a request to a report."""

from sentry.audit.choices import with_choices_folded
from sentry.audit.leads import with_lead_limit
from sentry.audit.loading import choose
from sentry.audit.pipeline import audit
from sentry.audit.request import Progress, Request

__all__ = ["Progress", "Request", "audit", "choose", "with_choices_folded", "with_lead_limit"]
