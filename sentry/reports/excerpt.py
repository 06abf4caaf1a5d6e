"""Source lines with a finding's evidence marked under them."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from sentry.findings import Finding, Location, Quote
from sentry.results import Report, Result
from sentry.rules.secrets.masking import Masked
from sentry.rules.secrets.search import is_secret_rule
from sentry.support.sources import UnreadableError
from sentry.support.terminal import Paint, printable, unpainted
from sentry.support.text import Text

_MAX_WIDTH = 160
_MAX_MARKS = 12


class _Mark(NamedTuple):
    location: Location
    label: str
    primary: bool


class Excerpts:
    def __init__(self, report: Report, paint: Paint = unpainted, show_path: Callable[[str], str] = str) -> None:
        # A report is copied to logs and comments, which must not spread a key any further.
        self._sources = Masked(report.sources, known=report.secrets)
        self._paint = paint
        self._show_path = show_path
        self._files: dict[str, list[str]] = {}

    def render(self, result: Result) -> list[str]:
        """The first line names the primary location. Other files follow, each under its own name."""
        marks = _marks(result)
        left_out = len(marks) - _MAX_MARKS
        marks = marks[:_MAX_MARKS]
        paths = list(dict.fromkeys(mark.location.path for mark in marks))
        numbers = [mark.location.line for mark in marks] + [quote.line for quote in result.finding.removed]
        gutter = len(str(max(numbers)))
        rows = []
        for path in paths:
            own = [mark for mark in marks if mark.location.path == path]
            arrow = self._paint("frame", "-->" if path == paths[0] else ":::")
            place = own[0].location
            rows.append(f"{'':{gutter}}{arrow} {printable(self._show_path(path))}:{place.line}:{place.column}")
            own.sort(key=lambda mark: mark.location)
            for number, group in groupby(own, lambda mark: mark.location.line):
                if (path, number) == result.finding.location[:2]:
                    rows += [self._removed(quote, path, gutter) for quote in result.finding.removed]
                rows += self._rows(path, number, list(group), gutter, result.finding)
        return rows + [f"{'':{gutter}} ... and {left_out} more places"] * (left_out > 0)

    def _removed(self, quote: Quote, path: str, gutter: int) -> str:
        elsewhere = "" if quote.path == path else f"  (in {printable(self._show_path(quote.path))})"
        return self._paint("high", f"{quote.line:>{gutter}} - {_display(quote.text[:_MAX_WIDTH]).rstrip()}") + elsewhere

    def _rows(self, path: str, number: int, marks: list[_Mark], gutter: int, finding: Finding) -> list[str]:
        line, style = self._line(path, number), finding.severity
        start = 0 if len(line) <= _MAX_WIDTH else max(0, marks[0].location.column - 20)
        end = start + _MAX_WIDTH
        if is_secret_rule(finding.rule):
            start, end = _secret_alone(line, finding)
        shown = line[start:end]
        before, after = "..." * bool(line[:start].strip()), "..." * bool(line[end:].strip(" ;,\"')"))
        rows = [f"{self._paint('frame', f'{number:>{gutter}} |')} {before}{_display(shown)}{after}".rstrip()]
        for location, label, primary in marks:
            first = max(0, location.column - 1 - start)
            last = location.end_column - 1 - start if location.end_line == number else len(shown.rstrip())
            indent = len(before) + _width(shown[:first])
            underline = ("^" if primary else "-") * max(1, _width(shown[first:last]))
            note = self._paint(style if primary else "frame", f"{underline} {printable(label)}".rstrip())
            rows.append(f"{'':{gutter}} {self._paint('frame', '|')} {'':{indent}}{note}")
        return rows

    def _line(self, path: str, number: int) -> str:
        if path not in self._files:
            try:
                self._files[path] = Text.decode(self._sources.read(path)).lines
            except UnreadableError:
                self._files[path] = []
        return "".join(self._files[path][number - 1 : number])


def _secret_alone(line: str, finding: Finding) -> tuple[int, int]:
    """From its name to its end. The rest of the line may hold a credential of a form that we do not know."""
    place, name = finding.location, finding.facts["name"]
    first = place.column - 1
    named = line.rfind(name, max(0, first - _MAX_WIDTH // 2), first) if name else -1
    start = first if named < 0 else named
    return start, min(start + _MAX_WIDTH, place.end_column - 1 if place.end_line == place.line else len(line))


def _marks(result: Result) -> list[_Mark]:
    finding = result.finding
    marks = {finding.location: _Mark(finding.location, finding.label, True)}
    partly_new = len(result.new_sites) < len(finding.sites)
    for site in result.new_sites if partly_new else ():
        marks[site.location] = _Mark(site.location, f"new: {finding.label}", True)
    for step in finding.evidence:
        marks.setdefault(step.location, _Mark(step.location, step.label, False))
    for site in finding.sites:
        marks.setdefault(site.location, _Mark(site.location, "and here", True))
    return list(marks.values())


def _display(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in _display(text))
