"""What the scanners find, and what they share."""

import math
import re
from collections import Counter

from sentry.findings import Severity
from sentry.support.lazy import pattern
from sentry.support.records import Record

_WORDS = pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NOT_SECRET = frozenset(
    {"hash", "typehash", "digest", "checksum", "sha", "keccak", "integrity", "slot", "storage", "position", "location"}
    | {"role", "salt", "root", "topic", "selector", "address"}
    | {"public", "pub", "pubkey", "x", "y", "id", "path", "file"}
)
_TYPED = pattern(r"(.)\1{7}|(?i:01234567|12345678|87654321|76543210|abcdefgh)")


class Secret(Record):
    """Holds no value, so that none can be printed by mistake. Offsets count code points."""

    kind: str
    start: int
    end: int
    what: str  # such as "a GitHub token"
    severity: Severity
    name: str = ""  # what it is assigned to or passed to
    lead: bool = False
    public: str | None = None  # why it is no secret


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


def names_no_secret(words: list[str]) -> bool:
    return not _NOT_SECRET.isdisjoint(words)


def entropy(value: str) -> float:
    """Bits for each character."""
    return -sum(count * math.log2(count / len(value)) for count in Counter(value).values()) / len(value)


def looks_drawn(value: str) -> bool:
    """Random, unlike a placeholder, a mask or a pattern."""
    repeats = value[: len(value) // 2] in value[1:] or _TYPED.search(value)
    return (
        entropy(value) >= 2.9
        and not repeats
        and not re.search(r"(?i)example|placeholder|your[-_]|your(?:api|key)", value)
    )
