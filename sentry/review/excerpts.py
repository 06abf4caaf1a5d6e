"""Code as a model sees it: without comments or indentation, and long functions cut to what matters."""

import re
from collections.abc import Collection
from functools import cache

from sentry.findings import Location
from sentry.program.project import Program
from sentry.solidity.text import COMMENT_OR_STRING

_WHOLE_UP_TO = 20  # lines
_MOST_LINES = 80
_AROUND = 3
_LONGEST_LINE = 240
_CITED = re.compile(r"L\d+: ")
_EVENT = re.compile(r"emit [\w.]+\([^()]*\);$")
_DECIDES = re.compile(r"\b(?:require|assert|revert|if|else|for|while|return|unchecked|try|catch)\b")

# Words and spaces that cost tokens and change no meaning.
_NEEDLESS = re.compile(
    r"(?<=\bint)256\b|(?<=\buint)256\b| (?:virtual|override(?: ?\([\w, ]*\))?)(?![\w$])|(?<=[(\[]) | (?=[)\]]|\.\w)"
)


class Excerpts:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.lines = cache(self._lines)

    def _lines(self, path: str) -> list[str]:
        file = self.program.file(path)
        code = bare_code(file.text.data) if file else ""
        return [" ".join(line.split())[:_LONGEST_LINE] for line in code.split("\n")]

    def span(self, location: Location) -> range:
        """The lines of the function at a location; outside any function, those of the location."""
        if file := self.program.file(location.path):
            for owner in (*file.unit.contracts, file.unit):
                for function in owner.functions:
                    start, end = file.text.position(function.start), file.text.position(function.end)
                    if start <= (location.line, location.column) < end:
                        return range(start[0], end[0] + 1)
        return range(location.line, min(location.end_line, location.line + _AROUND) + 1)

    def excerpt(self, path: str, span: range, cited: Collection[int]) -> str:
        """Only cited lines carry their number."""
        lines = self.lines(path)
        numbers = [number for number in span if 0 < number <= len(lines) and lines[number - 1]]
        numbers = [number for number in numbers if number in cited or not _EVENT.match(lines[number - 1])]
        kept = set(numbers)
        if len(numbers) > _WHOLE_UP_TO:
            header = next((at for at, number in enumerate(numbers) if "{" in lines[number - 1]), 0)
            near = {number + step for number in cited for step in range(-_AROUND, _AROUND + 1)}
            wanted = [
                *(number for number in numbers if number in cited),
                *numbers[: header + 1],
                *(number for number in numbers if number in near),
                *(number for number in numbers if _DECIDES.search(lines[number - 1])),
            ]
            kept = set(list(dict.fromkeys(wanted))[:_MOST_LINES])
        shown: list[str] = []
        for number in numbers:
            if number in kept:
                shown.append(f"L{number}: {lines[number - 1]}" if number in cited else lines[number - 1])
            elif shown[-1:] != ["..."]:
                shown.append("...")
        # A line break is a token of its own, so only a cited line starts one.
        code = "".join(f"\n{line}" if _CITED.match(line) else f" {line}" for line in shown)
        return _NEEDLESS.sub("", code.strip())


def bare_code(data: bytes) -> str:
    """Prose goes because it costs tokens, and because it could address the model. Lines keep their numbers."""
    return COMMENT_OR_STRING.sub(_shortened, data).decode(errors="replace")


def _shortened(match: re.Match[bytes]) -> bytes:
    """Of a comment nothing is left, and of a sentence in a string its first word."""
    found = match[0]
    if found.startswith(b"/"):
        kept = b" "
    else:
        first, space, _ = found.partition(b" ")
        kept = first.replace(b"\n", b"") + (b"..." + found[:1] if space else b"")
    return kept + b"\n" * found.count(b"\n")
