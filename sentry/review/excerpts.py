"""Code as a model sees it: without comments, indentation or prose."""

import re
from functools import cache

from sentry.solidity.program.project import Program
from sentry.support.text import COMMENT_OR_STRING, STRING

_LONGEST_LINE = 240
_LONGEST_WORD = 140  # in a string; an address or a hash fits
# An EIP-712 type or a function's signature is code, though it holds spaces.
_TYPE_STRING = re.compile(rb"""["'](?:\w+\()?(?:[\w\[\]]+(?: \w+)?(?:, ?|\)(?:\w+\()?))+["']""")

# Words and spaces that cost tokens and change no meaning, outside a string.
_NEEDLESS = re.compile(rf"({STRING})|(?:(?<=\bint)|(?<=\buint))256\b|(?<=[(\[]) | (?=[)\];,]|\.\w)")


class Excerpts:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.lines = cache(self._lines)

    def _lines(self, path: str) -> list[str]:
        file = self.program.file(path)
        code = bare_code(file.text.data) if file else ""
        return [" ".join(line.split())[:_LONGEST_LINE] for line in code.split("\n")]


def compact(data: bytes) -> str:
    """On one line."""
    return _NEEDLESS.sub(r"\1", " ".join(bare_code(data).split()))


def bare_code(data: bytes) -> str:
    """Prose goes because it costs tokens, and because it could address the model. Lines keep their numbers."""
    return COMMENT_OR_STRING.sub(_shortened, data).decode(errors="replace")


def _shortened(match: re.Match[bytes]) -> bytes:
    """Of a comment nothing is left, and of a sentence in a string its first word."""
    found = match[0]
    if found.startswith(b"/"):
        kept = b" "
    elif _TYPE_STRING.fullmatch(found):
        kept = found
    else:
        first = found.partition(b" ")[0][:_LONGEST_WORD]
        kept = first.replace(b"\n", b"") + (b"..." + found[:1] if first != found else b"")
    return kept + b"\n" * found.count(b"\n")
