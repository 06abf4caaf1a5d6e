"""Write to a terminal or a log without letting source text control it."""

import os
import sys
from collections.abc import Callable
from typing import TextIO

from sentry.support.lazy import pattern

Warn = Callable[[str], None]
Paint = Callable[[str, str], str]  # style, text

# Control characters, line separators, bidirectional overrides, and the surrogates of undecodable file names.
_UNPRINTABLE = pattern("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line with no escape sequence. GitHub's runner obeys `##[` anywhere in a line, so that is broken too."""
    if not text.isprintable():
        text = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return text.replace("##[", "## [")


def unpainted(style: str, text: str) -> str:
    return text


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def warn(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)


def silent(message: str) -> None:
    """A `Warn` for what was said before, or is not this run's concern."""
