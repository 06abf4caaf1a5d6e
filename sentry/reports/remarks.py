"""A model's finding as a comment on its line of a pull request."""

from sentry.reports.markup import code, fenced, prose, sentence
from sentry.results import Report, Result
from sentry.rules.logic import OPEN, REPLACEMENT
from sentry.rules.secrets.masking import Masked
from sentry.support.text import Text


def remark(result: Result, suggested: list[str], is_elsewhere: bool) -> str:
    finding = result.finding
    level = "Open question" if result.is_open else finding.severity.capitalize()
    place = f" · at {code(f'{result.path}:{finding.location.line}')}" if is_elsewhere else ""
    parts = [
        f"**{level}:** {sentence(finding.message)}",
        f"**Not settled:** {prose(finding.facts[OPEN])}" if result.is_open else "",
        f"**Fix:** {sentence(finding.fix)}",
        fenced(suggested, "suggestion") if suggested else "",
        f"<sub>{code(finding.rule)}{place} · from sol-sentry's model, which can be wrong</sub>",
    ]
    return "\n\n".join(filter(None, parts))


def outdated(body: str) -> str:
    """Without its suggestion, which must not be accepted any more."""
    return f"**Outdated:** sol-sentry no longer reports this.\n\n> {body.splitlines()[0]}"


def suggested_lines(result: Result, report: Report) -> list[str]:
    """To stand in place of the finding's lines, whole. None where they hold a secret, which a comment would spread."""
    place, replacement = result.finding.location, result.finding.facts.get(REPLACEMENT)
    if not replacement:
        return []
    versions = report.sources, Masked(report.sources, known=report.secrets)
    lines, masked = (Text.decode(each.read(place.path)).lines[place.line - 1 : place.end_line] for each in versions)
    whole = lines[0][: place.column - 1] + replacement + lines[-1][place.end_column - 1 :]
    return whole.split("\n") if lines == masked else []
