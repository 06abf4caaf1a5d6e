"""The tokens of a stretch of source."""

import re

from sentry.solidity.text import COMMENT, STRING

_TOKEN = re.compile(
    rf"""(?:[\s\x80-\xff]++|{COMMENT})*+
    ( (?:hex|unicode)?(?:{STRING})
    | [A-Za-z_$][\w$]*+
    | [()\[\],;{{}}]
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

    The last word is always the empty string.
    """

    __slots__ = ("at", "matches", "source", "words")

    def __init__(self, source: str) -> None:
        self.source = source
        self.matches: list[re.Match[str]] = []
        self.words: list[str] = []
        self.at = 0

    def load(self, start: int, end: int) -> None:
        self.matches = list(_TOKEN.finditer(self.source, start, end))
        self.words = [match[1] for match in self.matches]
        self.at = 0

    def start(self) -> int:
        """Where the next token starts."""
        return self.matches[self.at].start(1)

    def end(self) -> int:
        """Where the previous token ends."""
        return self.matches[self.at].start()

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
        if not is_name(word):
            raise MalformedError
        self.at += 1
        return word

    def path(self) -> tuple[str, ...]:
        names = [self.name()]
        while self.accept("."):
            names.append(self.name())
        return tuple(names)
