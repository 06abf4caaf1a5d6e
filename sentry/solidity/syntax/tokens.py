"""The tokens of a stretch of source."""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import TypeVar

from sentry.support.lazy import pattern
from sentry.support.text import COMMENT, STRING

T = TypeVar("T")
_SPACE = r"[\t-\r \x80-\xff]*+"
_GAP_AND_TOKEN = pattern(
    rf"""({_SPACE}(?:(?:{COMMENT}){_SPACE})*+)
    ( [()\[\],;{{}}]
    | (?:hex|unicode)(?=["'])(?:{STRING})
    | [A-Za-z_$][A-Za-z0-9_$]*+
    | {STRING}
    | 0[xX]\w*+
    | (?:\d[\d_]*+(?:\.\d[\d_]*+)?|\.\d[\d_]*+)(?:[eE]-?\d[\d_]*+)?
    | (?:>>>|>>|<<|[-+*/%^&|<>=!:])= | >>> | >> | << | \*\* | \+\+ | -- | && | \|\| | =>
    | \S
    | \Z
    )""",
    re.ASCII | re.VERBOSE,
)
_NAME_STARTS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$")


class MalformedError(Exception):
    """The tokens are not what the grammar allows here."""


def is_name(word: str) -> bool:
    return word[:1] in _NAME_STARTS and word[-1] not in "\"'"


class Tokens:
    """A cursor. `source` is the file decoded as Latin-1, so that its indexes are byte offsets.

    The last word is always the empty string. `starts[at]` is where the next token starts, and `ends[at]` where the
    previous one ends.
    """

    __slots__ = ("at", "ends", "source", "starts", "words")

    def __init__(self, source: str) -> None:
        self.source = source
        self.words: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.at = 0

    def load(self, start: int, end: int) -> None:
        pieces = _GAP_AND_TOKEN.split(self.source[start:end])
        del pieces[::3]  # which leaves, for each token, the gap before it and itself
        offsets = list(accumulate(map(len, pieces), initial=start))
        self.words, self.starts, self.ends = pieces[1::2], offsets[1::2], offsets[::2]
        self.at = 0

    def start(self) -> int:
        return self.starts[self.at]

    def end(self) -> int:
        return self.ends[self.at]

    def accept(self, word: str) -> bool:
        if self.words[self.at] == word:
            self.at += 1
            return True
        return False

    def expect(self, word: str) -> None:
        if self.words[self.at] != word:
            raise MalformedError
        self.at += 1

    def name(self) -> str:
        word = self.words[self.at]
        if not (word.isidentifier() or is_name(word)):
            raise MalformedError
        self.at += 1
        return word

    def path(self) -> tuple[str, ...]:
        names = [self.name()]
        while self.accept("."):
            names.append(self.name())
        return tuple(names)

    def listed(self, read: Callable[[], T]) -> list[T]:
        """What stands between commas, up to and including a closing parenthesis."""
        words, items = self.words, []
        while words[self.at] != ")":
            items.append(read())
            if words[self.at] == ",":
                self.at += 1
            elif words[self.at] != ")":
                raise MalformedError
        self.at += 1
        return items
