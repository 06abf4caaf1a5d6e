"""Candidates in words, without what the code beside them or an earlier candidate already says."""

import re
from collections import Counter
from collections.abc import Sequence

from sentry.findings import Finding, Location, Step
from sentry.review.messages import one_line

_MOST_STEPS = 8
# Labels that one word can say.
_PLAIN_LABELS = {"it comes down to this": "see", "this comes after": "then"}
_ENTRY_LABEL = "the entry point"
_RECEIVER = re.compile(r"(?<=\s)[\w$]+\([^\s]*\)\.(?=[\w$]+\(\)(?:[ ,]|$))")
_EXPLANATION = re.compile(r",? (?:which|though|so|and) [^()\[\]]*$")


def cited_steps(finding: Finding) -> list[Step]:
    """The primary place first. The entry point is named, and needs no line."""
    steps = {step.location: step.label for step in finding.evidence[:_MOST_STEPS] if step.label != _ENTRY_LABEL}
    steps.pop(finding.location, None)
    return [Step(finding.location, finding.label), *(Step(*each) for each in steps.items())]


def describe(findings: Sequence[Finding]) -> str:
    places = {(step.location.path, step.location.line) for finding in findings for step in cited_steps(finding)}
    files_with = Counter(line for _, line in places)
    several_files = len({finding.location.path for finding in findings}) > 1
    several_kinds = len({finding.rule for finding in findings}) > 1
    several_classes = len({finding.class_name for finding in findings}) > 1

    def place(location: Location) -> str:
        file = f"{location.path.rpartition('/')[2]} " if several_files or files_with[location.line] > 1 else ""
        return f"{file}L{location.line}"

    rows: list[str] = []
    said: dict[tuple[str, str], int] = {}
    for number, finding in enumerate(findings, 1):
        primary, *others = cited_steps(finding)
        kind = finding.rule if several_classes else finding.rule.partition("/")[2] if several_kinds else ""
        entry = finding.entry
        through = f"via {entry.function}" if entry and entry.location != finding.subject.location else ""
        head = " ".join(filter(None, (kind, place(primary.location), through)))
        # The primary place's label restates the message.
        steps = [_step(place(location), label) for location, label in others]
        first = said.setdefault((finding.rule, "\n".join((_message(finding), *steps, ""))), number)
        clauses = [f"as {first}"] if first != number else [_abridged(finding, number, said), *steps]
        rows.append(f"{number}. {one_line(head)}: {'; '.join(map(one_line, clauses))}")
    return "\n".join(rows)


def _step(place: str, label: str) -> str:
    return f"{_PLAIN_LABELS[label]} {place}" if label in _PLAIN_LABELS else f"{place} {label.removesuffix(' here')}"


def _message(finding: Finding) -> str:
    """The cited line shows whose method it is."""
    return _RECEIVER.sub("", finding.message.removeprefix(f"{finding.subject.function}() "))


def _abridged(finding: Finding, number: int, said: dict[tuple[str, str], int]) -> str:
    """Refers to an earlier candidate that has the same message, or the same explanation at its end."""
    message = _message(finding)
    if (first := said.setdefault((finding.rule, message), number)) != number:
        return f"as {first}"
    explanation = _EXPLANATION.search(message)
    if explanation and (first := said.setdefault((finding.rule, explanation[0]), number)) != number:
        return f"{message[: explanation.start()]}, as {first}"
    return message
