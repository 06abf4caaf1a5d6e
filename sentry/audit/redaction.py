"""The stage that masks, in every text of a report, each secret that the run has found in any file."""

from collections.abc import Collection, Iterator

from sentry.audit.versions import Earlier, Head
from sentry.changes.outlines import Difference, Outline
from sentry.findings import Finding, Problem
from sentry.results import Ignore, Report, Result
from sentry.rules.secrets import masking
from sentry.rules.secrets.masking import masked_finding, without


def redact(report: Report, base: Earlier | None, head: Head) -> Report:
    head.masked.scan_all(_quoted_now(report))
    if base:
        base.masked.scan_all(_quoted_before(report))
    secrets = frozenset(head.masked.found | (base.masked.found if base else set()))
    problems = {_problem(p, secrets) for p in report.problems}
    report = report._replace(problems=sorted(problems, key=lambda p: (p.path, p.line or 0, p.message)))
    if not secrets:
        return report
    return report._replace(
        secrets=secrets,
        results=[_result(result, secrets) for result in report.results],
        fixed=[masked_finding(finding, secrets) for finding in report.fixed],
        differences=[masked_difference(each, secrets) for each in report.differences],
        added_ignores=[_ignore(ignore, secrets) for ignore in report.added_ignores],
        unused_ignores=[_ignore(ignore, secrets) for ignore in report.unused_ignores],
    )


def masked_outline(outline: Outline, secrets: Collection[str]) -> Outline:
    """A condition can quote a key."""
    calls, pauses = (tuple(without(text, secrets) for text in each) for each in (outline.calls, outline.pauses))
    return outline._replace(who=without(outline.who, secrets), calls=calls, pauses=pauses)


def masked_difference(difference: Difference, secrets: Collection[str]) -> Difference:
    return difference._replace(
        before=difference.before and masked_outline(difference.before, secrets),
        after=difference.after and masked_outline(difference.after, secrets),
        notes=tuple(without(note, secrets) for note in difference.notes),
    )


def _quoted_now(report: Report) -> Iterator[str]:
    for result in report.results:
        yield from _cited(result.finding)
    yield from (each.after.location.path for each in report.differences if each.after)
    yield from (ignore.path for ignore in (*report.added_ignores, *report.unused_ignores))


def _quoted_before(report: Report) -> Iterator[str]:
    for finding in report.fixed:
        yield from _cited(finding)
    yield from (quote.path for result in report.results for quote in result.finding.removed)
    yield from (each.before.location.path for each in report.differences if each.before)


def _cited(finding: Finding) -> list[str]:
    places = finding.location, *(step.location for step in finding.evidence), *(r.location for r in finding.related)
    return [place.path for place in places]


def _result(result: Result, secrets: Collection[str]) -> Result:
    cause = result.suppression and result.suppression._replace(reason=without(result.suppression.reason, secrets))
    return result._replace(finding=masked_finding(result.finding, secrets), suppression=cause)


def _problem(problem: Problem, secrets: Collection[str]) -> Problem:
    message, accepted = (without(masking.redact(text), secrets) for text in (problem.message, problem.accepted))
    return problem._replace(message=message, accepted=accepted)


def _ignore(ignore: Ignore, secrets: Collection[str]) -> Ignore:
    return ignore._replace(reason=without(ignore.reason, secrets))
