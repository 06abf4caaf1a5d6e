"""A source file as normalised text, and positions in it."""

from __future__ import annotations

import codecs
import io
import re
from bisect import bisect_right
from itertools import accumulate

from sentry.lazy import cached_property, pattern
from sentry.solidity.limits import MAX_BYTES
from sentry.sources import UnreadableError

# An unclosed string ends with its line and an unclosed comment with the file, so that no input is scanned twice.
COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
STRING = r""""(?:[^"\\\n]++|\\[\s\S])*+"?|'(?:[^'\\\n]++|\\[\s\S])*+'?"""
COMMENT_OR_STRING = pattern(f"{COMMENT}|{STRING}".encode())

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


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
        if data is not raw and b"\0" in data:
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
    if encoding := _wide_encoding(raw):
        try:
            return raw.decode(encoding).encode()
        except UnicodeError:
            raise UnreadableError("the file is binary, not text") from None
    if b"\0" in raw:
        raise UnreadableError("the file is binary, not text")
    raw = raw.removeprefix(codecs.BOM_UTF8)
    try:
        raw.decode()
    except UnicodeDecodeError:
        # Byte by byte, because flattened files mix UTF-8 and Latin-1.
        return raw.decode(errors="surrogateescape").translate(_LATIN_1).encode()
    return raw


def _wide_encoding(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows as ASCII with a zero in every other byte.
    even, odd = raw[0:16:2], raw[1:16:2]
    if odd and all(even) and not any(odd):
        return "utf-16-le"
    if odd and all(odd) and not any(even):
        return "utf-16-be"
    return None
