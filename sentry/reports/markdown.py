"""The summary for a pull request or a workflow run."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from sentry import __version__
from sentry.changes.behaviour.groups import Group
from sentry.findings import Finding, Problem, Severity
from sentry.reports.behaviour import behaviour_items, same_text
from sentry.reports.excerpt import Excerpts
from sentry.reports.markup import code, fenced, prose, sentence, table
from sentry.reports.wording import (
    acceptance,
    acceptance_counts,
    behaviour_count,
    headline,
    not_judged_text,
    partly_read_text,
    problem_fix,
    problem_text,
    proof_text,
    reach_text,
    undecided_text,
    unread_text,
    unreviewed_text,
    verdict_text,
    with_twins,
)
from sentry.results import Ignore, Proof, Report, Result
from sentry.rules.logic import OPEN
from sentry.support.terminal import plural

_DOTS = {Severity.HIGH: "🔴", Severity.MEDIUM: "🟠", Severity.LOW: "🟡"}
_IN_FULL = 20  # further new alerts get one line each
_LONGEST_PROOF_PART = 10_000
_FRAME = 300  # room for a section's title and its note on what was left out


class Page(NamedTuple):
    """`head_url` and `base_url` end just before the path, as in https://github.com/o/r/blob/COMMIT/."""

    head_url: str | None = None
    base_url: str | None = None
    scope: str = ""
    notes: Sequence[str] = ()
    max_bytes: int = 1_000_000
    commit: str = ""


class _Section(NamedTuple):
    title: str
    items: list[str]
    folded: bool = True
    separator: str = "\n"
    ending: str = ""


def render_markdown(report: Report, page: Page | None = None) -> str:
    page = page or Page()
    top = [
        _verdict(report, page),
        *(f"> {_note(note)}" for note in [*report.notes, *page.notes[:10], undecided_text(report)] if note),
    ]
    if report.verdicts and report.behaviour == "same":
        top.append(same_text(report.verdicts, report.unaffected))
    footer = _footer(report, page)
    sections = [section for section in _sections(report, page) if section.items]
    room = page.max_bytes - _size("\n\n".join([*top, footer])) - _FRAME * len(sections)
    blocks = []
    for index, section in enumerate(sections):
        # A long list must not crowd out the ones after it.
        later = min(room // 2, sum(min(2000, _size("\n".join(other.items))) for other in sections[index + 1 :]))
        kept = list(_fitting(section.items, room - later))
        room -= sum(_size(item) + 2 for item in kept)
        blocks.append(_render_section(section, kept))
    return "\n\n".join([*top, *blocks, footer]) + "\n"


def has_news(report: Report) -> bool:
    """Whether the summary would tell a pull request's author anything about their change."""
    doubtful = [*report.undecided, *(result for result in report.results if result.is_lead)]
    new_doubts = any(result.state != "existing" for result in doubtful)
    is_edited = any(each.answer != "same" for each in report.verdicts) or bool(unread_text(report))
    changes = report.new_alerts or report.fixed or report.added_ignores or is_edited or report.new_leads
    return bool(changes or acceptance_counts(report) or report.unreadable or report.not_judged or new_doubts)


def _note(text: str) -> str:
    """Our warnings quote a permission or an input as `name: value`."""
    parts = re.split(r"`([a-z-]+: [a-z]+|exclude|// sol-sentry: ignore\[\w+\] REASON)`", text)
    return "".join(code(part) if index % 2 else prose(part) for index, part in enumerate(parts))


def _verdict(report: Report, page: Page) -> str:
    text = ", ".join([headline(report), *acceptance_counts(report)])
    if count := behaviour_count(report):
        text += f", {count}"
    if report.unreadable:
        text += f", but {plural(len(report.unreadable), 'file')} could not be read"
    if partly_read := partly_read_text(report):
        text += f", {partly_read}"
    if report.fixed:
        text += f", {len(report.fixed):,} fixed"
    if report.new_leads:
        text += f", {plural(len(report.new_leads), 'new lead')}"
    if report.open_claims:
        text += f", {plural(len(report.open_claims), 'open question')}"
    if unread := unread_text(report):
        text += f", {unread}"
    if report.undecided:
        text += f", {len(report.undecided):,} undecided"
    if report.added_ignores:
        text += f", {plural(len(report.added_ignores), 'ignore comment')} added"
    if report.new_alerts and not report.exit_status:
        text += ", not blocking"
    if report.not_judged:
        text += f". {_note(not_judged_text(report))}"
    is_clean = not (report.new_alerts or report.unreadable or acceptance_counts(report) or report.open_claims or unread)
    sign = "❌" if report.exit_status else "✅" if is_clean else "⚠️"
    return f"### {sign} sol-sentry{f' ({prose(page.scope)})' if page.scope else ''}: {text}"


def _sections(report: Report, page: Page) -> list[_Section]:
    def place(path: str, line: int | None, url: str | None = page.head_url) -> str:
        return _linked(code(f"{path}:{line}" if line else path), path, line, url)

    def row(finding: Finding, url: str | None = page.head_url, mark: str = "") -> str:
        link = place(*finding.location[:2], url)
        return f"- {mark}{link} {sentence(finding.message)} ({finding.severity}, {code(finding.rule)})"

    def rows(results: Iterable[Result]) -> list[str]:
        return [row(r.finding, mark=f"{_DOTS[r.finding.severity]} " * r.is_alert) + _why(r) for r in results]

    def problem_row(problem: Problem) -> str:
        where = f"{place(problem.path, problem.line)}: " if problem.path else ""
        fix = f". To mend: {_note(problem_fix(problem))}" if problem in blocking else ""
        return f"- {where}{prose(problem_text(problem))}{fix}"

    def ignore_row(ignore: Ignore) -> str:
        names = ", ".join(map(code, ignore.names))
        return f"- {place(ignore.path, ignore.line)} ignores {names} for this {ignore.scope}: {prose(ignore.reason)}"

    def edit_link(group: Group) -> str:
        path, line = group.location[:2]
        return place(path, line, page.head_url if report.sources.is_file(path) else page.base_url)

    blocking = set(report.not_judged)
    excerpts, new = Excerpts(report), with_twins(report.new_alerts)
    full = [_alert(r, place(*r.shown_at[:2]), excerpts, twins) for r, twins in new[:_IN_FULL]]
    accepted, unjudged = report.accepted, report.accepted_problems
    suppressed = [
        r for r in report.results if r.suppression and (r.state != "existing" or r.suppression.kind == "dismissed")
    ]
    problems = [problem_row(problem) for problem in report.problems if problem not in unjudged]
    unreviewed = report.review.unreviewed if report.review else ()
    changes = behaviour_items(report.verdicts, edit_link)
    doubts = report.open_claims
    leads = [
        *report.new_leads,
        *(r for r in report.results if r.is_lead and r not in doubts and not (report.new_leads and r.state == "new")),
    ]
    return [
        _Section("", full, folded=False, separator="\n\n"),
        _Section("More alerts", rows(r for first, twins in new[_IN_FULL:] for r in (first, *twins)), folded=False),
        _Section("Open questions: the model could not settle these", rows(doubts), folded=False),
        _Section("Accepted by this change", [*rows(accepted), *map(problem_row, unjudged)], folded=False),
        _Section("Awaiting approval", rows(report.awaiting_approval), folded=False),
        _Section("Ignore comments that this change adds", [ignore_row(i) for i in report.added_ignores], folded=False),
        _Section("What this change does", changes, folded=False, ending=same_text(report.verdicts, report.unaffected)),
        _Section("Not fully audited", problems, folded=not (report.unreadable or blocking)),
        _Section("Fixed", [row(finding, url=page.base_url) for finding in report.fixed]),
        _Section("Existing alerts", rows(r for r in report.alerts if r.state == "existing")),
        _Section("Leads: worth a look, never blocking", rows(leads)),
        _Section(
            "Ignored, dismissed, withdrawn or in the baseline",
            rows(r for r in suppressed if not (r.is_rejected or r in accepted)),
        ),
        _Section(
            "Undecided: code that may guard them could not be read",
            rows(r for r in suppressed if r in report.undecided),
        ),
        _Section(
            "Rejected: near misses that are protected",
            rows(r for r in suppressed if r.is_rejected and not r.finding.is_undecided),
        ),
        _Section(
            "Not reviewed by the model",
            [f"- {place(u.path, None)} {prose(unreviewed_text(u))}" for u in unreviewed],
            folded=not unread_text(report),
        ),
        _Section("Unused ignore comments", [ignore_row(ignore) for ignore in report.unused_ignores]),
        _Section("Changed, but not audited", [f"- {place(p, None)}: {why}" for p, why in report.skipped.items()]),
    ]


def _linked(name: str, path: str, line: int | None, url: str | None) -> str:
    return f"[{name}]({url}{quote(os.fsencode(path))}{f'#L{line}' if line else ''})" if url else name


def _why(result: Result) -> str:
    if result.is_open:
        return f"<br>**Not settled:** {prose(result.finding.facts[OPEN])}"
    if result.suppression is None:
        return f"<br>**Model:** {prose(verdict_text(result.verdict))}" if result.verdict else ""
    kind, reason = result.suppression
    return f"<br>**{'Ignored' if kind == 'ignore' else kind.capitalize()}:** {prose(reason)}"


def _alert(result: Result, link: str, excerpts: Excerpts, twins: list[Result]) -> str:
    finding = result.finding
    origin = "" if finding.origin == "static" else f" · origin: {prose(finding.origin)}"
    reach, (where, comment) = reach_text(result), acceptance(finding)
    parts = [
        f"#### {_DOTS[finding.severity]} {sentence(finding.message)}",
        f"**{finding.severity.capitalize()}** · {code(finding.rule)} · {link}{origin}",
        fenced(excerpts.render(result)[1:]),
        table(finding.table),
        prose(reach[:1].upper() + reach[1:]),
        *(f"**Also** {code(twin.finding.rule)}: {sentence(twin.finding.message)}" for twin in twins),
        finding.fix and f"**Fix:** {sentence(finding.fix)}",
        f"**Meant?** {prose(where[0].upper() + where[1:])}: {code(comment)}" if finding.is_regression else "",
        f"**Model:** {prose(verdict_text(result.verdict))}" if result.verdict else "",
        *(_proof(result.proof) if result.proof else ()),
    ]
    return "\n\n".join(filter(None, parts))


def _proof(proof: Proof) -> list[str]:
    parts = [f"**{proof.status.capitalize()}:** {prose(proof_text(proof))}"]
    if proof.proven and proof.printed:
        parts.append(fenced(proof.printed))
    if proof.proven and _size(proof.diff) <= _LONGEST_PROOF_PART:
        parts.append(fenced(proof.diff.splitlines(), "diff"))
    if proof.proven and _size(proof.test) <= _LONGEST_PROOF_PART:
        test = f"{code(proof.test_path)}\n\n{fenced(proof.test.splitlines(), 'solidity')}"
        parts.append(f"<details><summary>The regression test</summary>\n\n{test}\n\n</details>")
    return parts


def _fitting(items: Iterable[str], room: int) -> Iterable[str]:
    for item in items:
        room -= _size(item) + 2
        if room < 0:
            return
        yield item


def _render_section(section: _Section, kept: list[str]) -> str:
    body = section.separator.join(kept)
    if left_out := len(section.items) - len(kept):
        body += f"\n\n_{left_out:,} more left out to fit GitHub's size limit. The SARIF file has every finding._"
    title, body = f"{section.title} ({len(section.items):,})", "\n\n".join(filter(None, [body, section.ending]))
    if section.folded:
        return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
    return f"#### {title}\n\n{body}" if section.title else body


def _footer(report: Report, page: Page) -> str:
    audited = f"{plural(len(report.files), 'file')} audited" + (f" at {page.commit[:7]}" if page.commit else "")
    audited += f" against {prose(report.base)}" if report.base else ""
    policy = "never fails" if report.fail_on == "never" else f"fails on {report.fail_on}"
    parts = [audited, f"{report.mode} mode, {prose(report.spent)}", policy, f"sol-sentry {__version__}"]
    hint = (
        "Not a bug? Put `// sol-sentry: ignore[rule] reason` above the line.\n\n"
        if any(not result.finding.is_regression for result in report.new_alerts)
        else ""
    )
    return f"{hint}<sub>{' · '.join(parts)}</sub>"


def _size(text: str) -> int:
    return len(text.encode())
