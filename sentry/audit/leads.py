"""The stage that trims the leads."""

from collections import Counter

from sentry.findings import Tier
from sentry.results import Report
from sentry.settings import Settings


def with_lead_limit(report: Report, settings: Settings) -> Report:
    """Keep the first `limit` leads of each class and file, if leads are wanted at all."""
    seen: Counter[tuple[str, str]] = Counter()
    shown = []
    for result in report.results:
        if result.is_open:
            shown.append(result)
        elif result.is_lead:
            seen[group := (result.path, result.finding.class_name)] += 1
            if settings.leads and not 0 < settings.limit < seen[group]:
                shown.append(result)
        elif settings.leads or result.is_rejected or result.verdict or result.finding.tier is Tier.ALERT:
            shown.append(result)
    hidden = sum(result.is_lead for result in report.results) - sum(result.is_lead for result in shown)
    new = [result for result in report.results if result.is_lead and result.state == "new" and not result.is_open]
    return report._replace(results=shown, hidden_leads=hidden, new_leads=new)
