"""The stage that masks, in every text of a report, each secret that the run has found in any file."""

from collections.abc import Collection, Iterable, Iterator

from sentry.audit.versions import Earlier, Head
from sentry.changes.behaviour.verdicts import Difference, EntryVerdict
from sentry.changes.outlines import Outline
from sentry.findings import Finding, Problem
from sentry.results import Ignore, Report, Result
from sentry.rules.engine.cache import Cache
from sentry.rules.secrets import masking
from sentry.rules.secrets.masking import masked_finding, without
from sentry.solidity.known import KNOWN_PREFIX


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
        verdicts=[masked_verdict(each, secrets) for each in report.verdicts],
        added_ignores=[_ignore(ignore, secrets) for ignore in report.added_ignores],
        unused_ignores=[_ignore(ignore, secrets) for ignore in report.unused_ignores],
    )


def save_without_secrets(cache: Cache, base: Earlier | None, head: Head) -> None:
    head.masked.scan_all(cache.cited)
    for other in (base, *base.others) if base else ():
        other.masked.scan_all(cache.cited & other.changed)
        cache.secrets |= other.masked.found
    cache.secrets |= head.masked.found
    cache.cited.clear()
    secrets = frozenset(cache.secrets)

    def holds_secret(finding: Finding) -> bool:
        rest = f"{finding.facts} {finding.choice}"
        return masked_finding(finding, secrets) != finding or without(rest, secrets) != rest

    if cache.is_due:
        cache.save(holds_secret if secrets else None)


def masked_outline(outline: Outline, secrets: Collection[str]) -> Outline:
    """A condition can quote a key."""
    calls, pauses = (tuple(without(text, secrets) for text in each) for each in (outline.calls, outline.pauses))
    return outline._replace(who=without(outline.who, secrets), calls=calls, pauses=pauses)


def masked_verdict(verdict: EntryVerdict, secrets: Collection[str]) -> EntryVerdict:
    return verdict._replace(
        before=verdict.before and masked_outline(verdict.before, secrets),
        after=verdict.after and masked_outline(verdict.after, secrets),
        reason=without(verdict.reason, secrets),
        differences=tuple(_difference(each, secrets) for each in verdict.differences),
    )


def _difference(difference: Difference, secrets: Collection[str]) -> Difference:
    given, whole = (
        tuple((without(name, secrets), without(value, secrets)) for name, value in pairs)
        for pairs in (difference.given, difference.input)
    )
    edits = tuple(e._replace(was=without(e.was, secrets), now=without(e.now, secrets)) for e in difference.edits)
    assumes = tuple(without(each, secrets) for each in difference.assumes)
    return Difference(difference.kind, without(difference.says, secrets), edits, given, whole, assumes)


def quoted_by(verdicts: Iterable[EntryVerdict]) -> set[str]:
    """The files, of either version, that their texts can show something of."""
    shown = [each for each in verdicts if each.answer != "same"]
    edited = {edit.location.path for each in shown for difference in each.differences for edit in difference.edits}
    paths = edited.union(*((each.location.path, *each.quotes) for each in shown))
    return {path for path in paths if not path.startswith(KNOWN_PREFIX)}


def _quoted_now(report: Report) -> Iterator[str]:
    for result in report.results:
        yield from _cited(result.finding)
    yield from quoted_by(report.verdicts)
    yield from (ignore.path for ignore in (*report.added_ignores, *report.unused_ignores))


def _quoted_before(report: Report) -> Iterator[str]:
    for finding in report.fixed:
        yield from _cited(finding)
    yield from (quote.path for result in report.results for quote in result.finding.removed)
    yield from quoted_by(report.verdicts)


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
