"""A source file as normalised text, and positions in it."""

from __future__ import annotations

import io
import re
from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate

from sentry.support.lazy import cached_property, pattern
from sentry.support.limits import MAX_BYTES
from sentry.support.sources import UnreadableError

# An unclosed string ends with its line and an unclosed comment with the file, so that no input is scanned twice.
COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
STRING = r""""(?:[^"\\\n]++|\\[\s\S])*+"?|'(?:[^'\\\n]++|\\[\s\S])*+'?"""
COMMENT_OR_STRING = pattern(f"{COMMENT}|{STRING}".encode())

_CONTROL = pattern(rb"[\0-\x08]")
_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_WORD = pattern(r"[\w$]+")
_WORD_BREAKS = bytes(byte if chr(byte).isalnum() or byte in b"_$" else 32 for byte in range(256))


def words_in(code: str) -> set[str]:
    """Its names, keywords and numbers. A table splits plain text far faster than a pattern does."""
    return set(code.encode().translate(_WORD_BREAKS).decode().split() if code.isascii() else _WORD.findall(code))


class Text:
    """`data` is UTF-8 with LF line ends and no byte order mark. Offsets count its bytes."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @classmethod
    def decode(cls, raw: bytes) -> Text:
        """Raises `UnreadableError` for a file that is too large, is not text, or has a merge conflict."""
        if len(raw) > MAX_BYTES:
            raise UnreadableError(f"the file is larger than the limit of {MAX_BYTES // 2**20} MB")
        data = raw if raw.isascii() and b"\0" not in raw else _as_utf8(raw)
        if b"\0" in raw and _CONTROL.search(data):  # zeros are UTF-16 only if text comes of them
            raise UnreadableError("the file is binary, not text")
        text = cls(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data)
        text._refuse_conflict()
        return text

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, both from 1. Columns count code points."""
        line = bisect_right(self._line_starts, offset)
        before = self.data[self._line_starts[line - 1] : offset]
        return line, len(before if before.isascii() else before.decode(errors="replace")) + 1

    def slice(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def comments(self) -> list[tuple[int, int]]:
        """The start and end of each comment. What only looks like one, inside a string, is left out."""
        return [match.span() for match in COMMENT_OR_STRING.finditer(self.data) if match[0].startswith(b"/")]

    @cached_property
    def lines(self) -> list[str]:
        """Without line ends. Every line that `position` can name is here, so the last may be empty."""
        return self.data.decode(errors="replace").split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, io.BytesIO(self.data + b"\n")))][:-1]

    def _refuse_conflict(self) -> None:
        if b"<<<<<<<" not in self.data:
            return
        for match in re.finditer(COMMENT_OR_STRING.pattern + rb"|(?m:^<{7})", self.data):
            if match[0].startswith(b"<"):
                raise UnreadableError(f"unresolved merge conflict at line {self.position(match.start())[0]}")


def _as_utf8(raw: bytes) -> bytes:
    import json

    with suppress(UnicodeError):  # the translation below is slow, and valid text needs none
        text = raw.decode(encoding := json.detect_encoding(raw))
        return raw if encoding == "utf-8" else text.encode()
    try:
        # Bytes that are not UTF-8 are read as Latin-1, one by one, because flattened files mix the two.
        return raw.decode(json.detect_encoding(raw), "surrogateescape").translate(_LATIN_1).encode()
    except UnicodeError:
        raise UnreadableError("the file is binary, not text") from None
