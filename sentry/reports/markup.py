"""Put text into GitHub's Markdown so that it stays text."""

import re
from collections.abc import Sequence

from sentry.support.terminal import printable

_MAX_LENGTH = 600
_PUNCTUATION = re.compile(r"([\\`*_\[\]|~$!#])")
# GitHub finds mentions, issue numbers, emoji and addresses after it has parsed the Markdown, so escapes do not stop it.
_LINKED_LATER = re.compile(r"[@#:](?=\S)|\bwww(?=\.)|\bGH(?=-\d)", re.I)
_QUOTED = re.compile(r"(?<!\S)`((?:(?!www)[^`@#:/\\])+)`(?=[\s,.;:)']|$)")


def prose(text: str) -> str:
    text = _LINKED_LATER.sub("\\g<0>\u2060", _shortened(text))
    return _PUNCTUATION.sub(r"\\\1", text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def sentence(text: str) -> str:
    """Prose in which the names between backticks are shown as code."""
    parts = _QUOTED.split(_shortened(text))
    return "".join(code(part) if index % 2 else prose(part) for index, part in enumerate(parts))


def code(text: str) -> str:
    text = _shortened(text)
    ticks = "`" * (_longest_run(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def fenced(lines: Sequence[str], language: str = "text") -> str:
    body = "\n".join(lines)
    fence = "`" * max(3, _longest_run(body) + 1)
    return f"{fence}{language}\n{body}\n{fence}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the heading."""
    lines = [f"| {' | '.join(map(prose, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]) if rows else ""


def _shortened(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _MAX_LENGTH else text[:_MAX_LENGTH] + "…"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
