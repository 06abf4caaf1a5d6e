"""BIP-39 recovery phrases."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from sentry.findings import Severity
from sentry.rules.secrets.public import published_by
from sentry.rules.secrets.secret import Secret
from sentry.support.lazy import pattern

if TYPE_CHECKING:
    from mnemonic import Mnemonic

_LENGTHS = (24, 21, 18, 15, 12)
_MOST_WORDS = 30  # a longer run is the word list itself
_FEWEST_DIFFERENT = 6
# It starts at the first space, because a literal start is searched for much faster.
_RUN = pattern(r" (?:[a-z]{3,8}+\s++){10,}+(?:[a-z]{3,8}\b)?")
# A rough and faster test comes first. In it every letter is an a, and what may be white space is a space.
_SHAPES = bytes.maketrans(b"bcdefghijklmnopqrstuvwxyz?\t\n\v\f\r\x1c\x1d\x1e\x1f", b"a" * 25 + b" " * 10)
_RUN_OF_SHAPES = pattern(rb" aaaa{0,5}+ ++(?:a{3,8}+ ++){9}")
_WORD = pattern(r"[a-z]+")
_LONGEST_WORD = 8


def phrases(text: str, plain: bytes) -> Iterator[Secret]:
    for run in _RUN.finditer(text) if _RUN_OF_SHAPES.search(plain.translate(_SHAPES)) else ():
        words = _WORD.finditer(text, max(0, run.start() - _LONGEST_WORD - 1), run.end())
        for listed, group in groupby(words, lambda word: word[0] in _word_list()):
            if listed and _LENGTHS[-1] <= len(found := list(group)) <= _MOST_WORDS:
                yield from _judged([word[0] for word in found], found[0].start(), found[-1].end())


def _judged(words: list[str], start: int, end: int) -> Iterator[Secret]:
    """A listed word beside the phrase, such as "phrase", is part of the run."""
    windows = (words[at : at + size] for size in _LENGTHS for at in range(len(words) - size + 1))
    valid = [window for window in windows if _bip39().check(" ".join(window))]
    if valid:
        public = next(filter(None, (published_by(" ".join(window)) for window in valid)), None)
        if len(set(words)) < _FEWEST_DIFFERENT:
            public = public or "it repeats a few words, as test phrases do"
        yield Secret("mnemonic", start, end, f"a {len(valid[0])}-word recovery phrase", Severity.HIGH, public=public)
    elif len(words) in _LENGTHS and len(set(words)) >= _FEWEST_DIFFERENT:
        yield Secret("mnemonic", start, end, "a recovery phrase with a wrong checksum", Severity.HIGH, lead=True)


@cache
def _bip39() -> "Mnemonic":
    from mnemonic import Mnemonic

    return Mnemonic("english")


@cache
def _word_list() -> frozenset[str]:
    return frozenset(_bip39().wordlist)
