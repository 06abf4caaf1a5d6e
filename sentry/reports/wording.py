"""Sentences that more than one format uses."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sentry.findings import NOT_JUDGED, Finding, Problem, Severity
from sentry.results import WEIGHT, Ignore, Report, Result, Unreviewed, Verdict
from sentry.support.terminal import plural, printable

if TYPE_CHECKING:
    from sentry.results import Proof

_MOST_PACKAGES = 8
_MOST_ENTRIES = 12
_MOST_NAMES = 8
_ACCEPT = f"accept it with `// sol-sentry: ignore[{NOT_JUDGED}] REASON`"
_MENDS = {
    "syntax": f"mend it or, if the compiler takes it, {_ACCEPT}",
    "internal": f"report this fault of sol-sentry, read the code yourself, and {_ACCEPT}",
    "unreadable": "make it readable, or list it under `exclude`",
}


def alert_count(alerts: Sequence[Result], noun: str) -> str:
    """For example `3 new alerts (1 high, 2 medium)`."""
    if not alerts:
        return f"no {noun}s"
    return f"{plural(len(alerts), noun)} ({', '.join(_by_severity(alerts))})"


def _by_severity(alerts: Sequence[Result]) -> list[str]:
    counts = Counter(result.finding.severity for result in alerts)
    return [f"{counts[severity]:,} {severity}" for severity in Severity if counts[severity]]


def acceptance_counts(report: Report) -> list[str]:
    """For a headline: what the change accepts, and what it asks to."""
    alerts, unjudged, waiting = report.accepted, len(report.accepted_problems), len(report.awaiting_approval)
    parts = ", ".join([*_by_severity(alerts), *[f"{unjudged:,} not judged"] * bool(unjudged)])
    accepted = [f"{len(alerts) + unjudged:,} accepted ({parts})"] if parts else []
    return [*accepted, *[f"{waiting:,} awaiting approval"] * bool(waiting)]


def headline(report: Report) -> str:
    count = alert_count(report.new_alerts, "new alert" if report.base else "alert")
    tried = [result for result in report.new_alerts if result.proof]
    return f"{count}, {sum(result.is_proven for result in tried):,} proven" if tried else count


def behaviour_count(report: Report) -> str:
    """For a headline that has no alert to tell of, so that its tick is not read as "nothing changed"."""
    if report.new_alerts:
        return ""
    differing, unknown = (sum(each.answer == answer for each in report.verdicts) for answer in ("differs", "unknown"))
    if not (differing or unknown):
        return "behaviour is the same" if report.verdicts and report.behaviour == "same" else ""
    if not differing:
        return f"{plural(unknown, 'entry point')} not decided"
    also = f", {unknown:,} not decided" if unknown else ""
    return f"{plural(differing, 'entry point')} {'differs' if differing == 1 else 'differ'}{also}"


def not_judged_text(report: Report) -> str:
    """What was not judged and how to mend it, for the headline. Empty if nothing was left."""
    if not (problems := report.not_judged):
        return ""
    more = f" (and {len(problems) - 1:,} more)" if problems[1:] else ""
    return f"Not judged: {problem_line(problems[0]).rstrip('.')}{more}. To mend: {problem_fix(problems[0])}."


def partly_read_text(report: Report) -> str:
    """For the files whose syntax errors do not keep the run from passing."""
    paths = {p.path for p in report.problems if p.kind == "syntax"} - {p.path for p in report.not_judged}
    return f"{plural(len(paths), 'file')} read only in part" if paths else ""


def undecided_text(report: Report) -> str:
    """Empty when every finding was decided."""
    if not (undecided := report.undecided):
        return ""
    packages = report.missing_packages
    named = ", ".join(packages[:_MOST_PACKAGES]) + (" and more" if packages[_MOST_PACKAGES:] else "")
    them = "it" if len(undecided) == 1 else "them"
    cause = f"{plural(len(undecided), 'finding')} undecided, because code that may guard {them} could not be read."
    return f"{cause} To settle that, install {named}." if packages else cause


def reach_text(result: Result) -> str:
    """The entry points that a change affects. Empty where the message has named the only one."""
    finding = result.finding
    if result.new_entries:
        return f"an old fault, newly reached through {', '.join(f'{name}()' for name in result.new_entries)}"
    if finding.reaches in ((), (finding.subject.name,)):
        return ""
    more = len(finding.reaches) - _MOST_ENTRIES
    return f"affects {', '.join(finding.reaches[:_MOST_ENTRIES])}{f' and {more:,} more' if more > 0 else ''}"


def acceptance(finding: Finding) -> tuple[str, str]:
    """For a regression that is meant: where the comment goes, and the comment."""
    subject = finding.subject
    place = f"{subject.function}()" if subject.function else subject.contract
    return (
        f"put this above {place}, with your reason",
        f"// sol-sentry: ignore[{finding.facts.get('to_ignore', finding.rule)}] REASON",
    )


def with_twins(results: Sequence[Result]) -> list[tuple[Result, list[Result]]]:
    """A regression comes with the other new alerts in the function that it edits, since one edit brought them all."""
    told: dict[int, tuple[Result, list[Result]]] = {}
    regressions = {r.finding.subject.location: i for i, r in reversed([*enumerate(results)]) if r.finding.is_regression}
    for index, result in enumerate(results):
        finding, host = result.finding, regressions.get(result.finding.subject.location, index)
        is_brief = result.is_alert and not (finding.is_regression or finding.table or result.proof or result.verdict)
        if is_brief and host != index and WEIGHT[finding.severity] <= WEIGHT[results[host].finding.severity]:
            told.setdefault(host, (results[host], []))[1].append(result)
        else:
            told.setdefault(index, (result, []))
    return list(told.values())


def removed_lines(finding: Finding) -> list[str]:
    return [f"Removed, {quote.path}:{quote.line}: {quote.text.strip()}" for quote in finding.removed]


def proof_text(proof: "Proof") -> str:
    parts = [proof.reason]
    if proof.proven:
        parts += [f"The test acts as {'; as '.join(proof.poses)}"] * bool(proof.poses)
        parts += [f"Patch: {proof.patch.summary}"] if proof.patch else []
    return ". ".join([*parts, *proof.notes])


def verdict_text(verdict: Verdict) -> str:
    judged = f"{'an instance' if verdict.instance else 'ruled out'}, confidence {verdict.confidence} of 5"
    return f"{judged}: {verdict.reason}" if verdict.reason else judged


def unread_text(report: Report) -> str:
    """For a headline. Empty if a review read all that it should."""
    left = [each for each in (report.review.unreviewed if report.review else ()) if each.class_name == "logic"]
    count = sum(len(each.unread) for each in left) if all(each.unread for each in left) else 0
    return f"{plural(count, 'function') if count else 'some code'} not read by the model" if left else ""


def unreviewed_text(left: Unreviewed) -> str:
    if left.class_name == "logic" and not left.candidates:
        more = len(left.unread) - _MOST_NAMES
        names = ", ".join(left.unread[:_MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")
        return f"not read: {names or 'the file'} ({left.cause})"
    what = f"{plural(left.candidates, 'candidate')} unreviewed" if left.candidates else "exploration unfinished"
    return f"{left.class_name}: {what} ({left.cause})"


def problem_text(problem: Problem) -> str:
    lead_in = {"unreadable": "not audited: ", "internal": "internal error: "}.get(problem.kind, "")
    text = problem.message if problem.message.startswith(lead_in[:-2]) else lead_in + problem.message
    return f"{text} (accepted: {problem.accepted})" if problem.accepted else text


def problem_fix(problem: Problem) -> str:
    return problem.fix or _MENDS.get(problem.kind, _ACCEPT)


def problem_line(problem: Problem) -> str:
    place = f"{problem.path}:{problem.line}" if problem.line else problem.path
    return f"{place}: {problem_text(problem)}" if place else problem_text(problem)


def unused_text(ignore: Ignore) -> str:
    return f"unused ignore[{', '.join(ignore.names)}]: nothing is reported here, so the comment can go"


def table_lines(table: Sequence[Sequence[str]]) -> list[str]:
    """In columns, for a fixed-width font."""
    rows = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
