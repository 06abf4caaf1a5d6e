"""The report for a terminal."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from sentry.reports.wording import (
    acceptance,
    acceptance_counts,
    behaviour_count,
    headline,
    not_judged_text,
    partly_read_text,
    problem_line,
    proof_text,
    reach_text,
    table_lines,
    undecided_text,
    unreviewed_text,
    verdict_text,
    with_twins,
)
from sentry.results import Report, Result, Unreviewed
from sentry.rules.logic import OPEN
from sentry.rules.secrets.search import is_secret_rule
from sentry.support.terminal import Paint, plural, printable, unpainted

_STYLES = {"high": "1;31", "medium": "1;33", "low": "1;36", "lead": "1;35", "frame": "34", "fix": "1;32", "bold": "1"}
_SUPPRESSED = {"ignore": "ignored", "baseline": "in the baseline", "dismissed": "dismissed", "withdrawn": "withdrawn"}
_MOST_UNREVIEWED = 5
_MOST_ALIKE = 3


def render_text(report: Report, *, colour: bool = False, root: str = ".") -> str:
    paint = _ansi if colour else unpainted
    shown = [r for r in report.results if r.suppression is None and r.state != "existing"]
    blocks = _blocks(shown, report, paint, root) if shown else ()
    verdict = " ".join(filter(None, [_total(report), not_judged_text(report)]))
    total = filter(None, [*map(printable, (*report.notes, undecided_text(report))), paint("bold", printable(verdict))])
    return "\n\n".join([*blocks, *_acceptances(report), *_review(report), "\n".join(total)]) + "\n"


def _blocks(results: Sequence[Result], report: Report, paint: Paint, root: str) -> Iterator[str]:
    """A file with hundreds of keys must not push everything else off the screen."""
    from sentry.reports.excerpt import Excerpts

    excerpts = Excerpts(report, paint, lambda path: _from_here(os.path.join(root, path)))
    totals = Counter(map(_likeness, results))
    seen: Counter[object] = Counter()
    for result, twins in with_twins(results):
        seen[likeness := _likeness(result)] += 1
        if likeness and seen[likeness] > _MOST_ALIKE:
            continue
        table = [f"  {line}" for line in table_lines(result.finding.table)]
        rows = [
            _title(result, paint),
            *excerpts.render(result),
            *table,
            *(f"  {printable(text)}" for text in [reach_text(result)] if text),
            *(f"  also {_title(twin, paint)}" for twin in twins),
            *_fix(result, paint),
            *_opinions(result, paint),
        ]
        if likeness and seen[likeness] == _MOST_ALIKE and (more := totals[likeness] - _MOST_ALIKE):
            rows.append(f"  ... and {more:,} more like it in this file, which the JSON report lists")
        yield "\n".join(rows)


def _likeness(result: Result) -> tuple[str, str] | None:
    return (result.path, result.finding.message) if is_secret_rule(result.finding.rule) else None


def _from_here(path: str) -> str:
    try:
        return min(os.path.relpath(path), os.path.abspath(path), key=len)
    except ValueError:  # another drive
        return path


def _ansi(style: str, text: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def _title(result: Result, paint: Paint) -> str:
    finding = result.finding
    level = "lead" if result.is_lead else finding.severity
    origin = "" if finding.origin == "static" else f" (origin: {finding.origin})"
    return f"{paint(level, f'{level} {finding.rule}')}{origin}: {paint('bold', printable(finding.message))}"


def _fix(result: Result, paint: Paint) -> list[str]:
    finding = result.finding
    lines = [f"  {paint('fix', 'fix:')} {printable(finding.fix)}"] if finding.fix else []
    if finding.is_regression:
        where, comment = acceptance(finding)
        lines += [f"  {paint('fix', 'meant?')} {printable(where)}:", f"    {comment}"]
    return lines


def _opinions(result: Result, paint: Paint) -> list[str]:
    lines = [f"  {paint('lead', 'model:')} {printable(verdict_text(result.verdict))}"] if result.verdict else []
    if result.is_open:
        lines.append(f"  {paint('lead', 'not settled:')} {printable(result.finding.facts[OPEN])}")
    if proof := result.proof:
        status = paint("high" if proof.proven else "bold", f"{proof.status}:")
        lines.append(f"  {status} {printable(proof_text(proof))}")
        lines += [f"    {printable(line)}" for line in proof.printed if proof.proven]
    return lines


def _acceptances(report: Report) -> list[str]:
    def named(result: Result) -> str:
        return f"{result.finding.severity} {result.finding.rule} at {result.path}:{result.shown_at.line}"

    lines = [f"accepted {named(r)}: {r.suppression.reason}" for r in report.accepted if r.suppression]
    lines += [f"not judged: {problem_line(problem)}" for problem in report.accepted_problems]
    lines += [f"awaiting approval: {named(result)}" for result in report.awaiting_approval]
    return ["\n".join(map(printable, lines))] if lines else []


def _review(report: Report) -> list[str]:
    if report.review is None:
        return []
    left = report.review.unreviewed
    lines = [f"{report.mode.capitalize()} with {report.review.model}: {report.spent}."]
    for cause in dict.fromkeys(each.cause for each in left):
        lines += _unreviewed([each for each in left if each.cause == cause])
    return ["\n".join(map(printable, lines))]


def _unreviewed(left: Sequence[Unreviewed]) -> list[str]:
    """These share their cause."""
    if len(left) <= _MOST_UNREVIEWED:
        return [f"  {each.path}: {unreviewed_text(each)}" for each in left]
    files = plural(len({each.path for each in left}), "file")
    return [f"  {files} not fully reviewed ({left[0].cause}); the JSON report has the list"]


def _total(report: Report) -> str:
    unreadable = {problem.path for problem in report.unreadable}
    if not report.files and not unreadable and not report.fixed and not report.not_judged:
        what = "files" if report.rules and all(map(is_secret_rule, report.rules)) else "contracts"
        return f"No {what} changed since {report.base}." if report.base else f"No {what} to audit."
    first = f"{headline(report)} in {plural(len(set(report.files) - unreadable), 'file')}"
    parts = [first[0].upper() + first[1:] + (f" since {report.base}" if report.base else "")]
    parts += acceptance_counts(report)
    if promoted := sum(r.finding.origin != "static" and not r.is_proven for r in report.new_alerts):
        parts.append(f"{promoted:,} from the model{'' if report.fail_on_model else ', not blocking'}")
    if unreadable:
        parts.append(f"{plural(len(unreadable), 'file')} could not be read")
    parts += filter(None, [partly_read_text(report), behaviour_count(report)])
    if internal := sum(problem.kind == "internal" for problem in report.problems):
        parts.append(plural(internal, "internal error"))
    suppressed = Counter(result.suppression.kind for result in report.results if result.suppression)
    suppressed.subtract(result.suppression.kind for result in report.accepted if result.suppression)
    counts = {"fixed": len(report.fixed), "existing": len(report.alerts) - len(report.new_alerts)}
    counts["undecided"] = len(report.undecided)
    counts |= {_SUPPRESSED[kind]: number for kind, number in sorted(suppressed.items()) if kind in _SUPPRESSED}
    parts += [f"{number:,} {what}" for what, number in counts.items() if number]
    leads = [result for result in report.results if result.is_lead]
    if new_leads := sum(result.state != "existing" for result in leads):
        parts.append(plural(new_leads, "lead"))
    if unshown := max(0, len(report.new_leads) - new_leads):
        parts.append(f"{plural(unshown, 'new lead')} not shown ({'--limit' if leads else '--leads'})")
    if report.hidden_leads and not report.base:
        parts.append(f"{plural(report.hidden_leads, 'lead')} not shown ({'--limit' if leads else '--leads'})")
    return "; ".join(parts) + "."
