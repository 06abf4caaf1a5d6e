"""GitHub's workflow commands, which put findings on the lines of a diff."""

from collections.abc import Mapping

from sentry.findings import Severity
from sentry.reports.wording import (
    acceptance,
    not_judged_text,
    problem_text,
    reach_text,
    removed_lines,
    undecided_text,
    unused_text,
    verdict_text,
)
from sentry.results import Report, Result
from sentry.support.terminal import printable

_LEVELS = {Severity.HIGH: "error", Severity.MEDIUM: "warning", Severity.LOW: "notice"}
_SHOWN_PER_LEVEL = 10
_MAX_LENGTH = 4000


def command(level: str, *lines: str, properties: Mapping[str, object] | None = None) -> str:
    message = "\n".join(map(printable, lines))[:_MAX_LENGTH]
    pairs = ",".join(
        f"{name}={_escape(printable(str(value))).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in (properties or {}).items()
        if value is not None
    )
    return f"::{level}{' ' if pairs else ''}{pairs}::{_escape(message)}\n"


def render_annotations(report: Report) -> str:
    return problem_annotations(report) + finding_annotations(report)


def finding_annotations(report: Report) -> str:
    by_level: dict[str, list[Result]] = {level: [] for level in _LEVELS.values()}
    for result in report.results:
        if result.suppression is None and result.state != "existing":
            by_level["notice" if result.is_lead else _LEVELS[result.finding.severity]].append(result)
    lines = [_annotation(level, result) for level, own in by_level.items() for result in own[:_SHOWN_PER_LEVEL]]
    if left_out := sum(len(own[_SHOWN_PER_LEVEL:]) for own in by_level.values()):
        lines.append(f"{left_out} more findings have no annotation: GitHub shows {_SHOWN_PER_LEVEL} of each level.\n")
    return "".join(lines)


def problem_annotations(report: Report) -> str:
    errors = {*report.unreadable, *report.not_judged}
    lines = [command("error", not_judged_text(report))] if report.not_judged else []
    lines += [
        command("error" if p in errors else "warning", problem_text(p), properties={"file": p.path, "line": p.line})
        for p in report.problems
        if p.path
    ]
    lines += [
        command("notice", unused_text(i), properties={"file": i.path, "line": i.line}) for i in report.unused_ignores
    ]
    lines += [command("notice", note) for note in report.notes]
    if report.undecided:
        lines.append(command("notice", undecided_text(report)))
    return "".join(lines)


def _annotation(level: str, result: Result) -> str:
    finding = result.finding
    place = result.shown_at
    properties = {"file": place.path, "line": place.line, "endLine": place.end_line}
    if place.line == place.end_line:
        properties |= {"col": place.column, "endColumn": place.end_column}
    properties["title"] = f"{'lead' if result.is_lead else finding.severity} {finding.rule}"
    evidence = [f"{step.location.path}:{step.location.line}: {step.label}" for step in finding.evidence]
    verdict = [f"Model: {verdict_text(result.verdict)}"] if result.verdict else []
    change = [*removed_lines(finding), *filter(None, [reach_text(result)])]
    meant = [f"If it is meant, {': '.join(acceptance(finding))}"] if finding.is_regression else []
    lines = [finding.message, *change, *evidence, f"Fix: {finding.fix}", *meant, *verdict]
    return command(level, *lines, properties=properties)


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")
