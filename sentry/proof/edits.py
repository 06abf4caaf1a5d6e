"""Apply edits to files, and show the difference."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import SequenceMatcher, unified_diff
from itertools import pairwise

from sentry.proof.errors import UnprovenError
from sentry.results import Edit
from sentry.rules.secrets.masking import Masked, without
from sentry.support.sources import Sources
from sentry.support.text import Text


def edited(sources: Sources, edits: Iterable[Edit]) -> dict[str, bytes]:
    """Each file that changes. The same edit twice counts once. Raises `UnprovenError` when two overlap."""
    by_path: dict[str, list[Edit]] = {}
    for edit in sorted(dict.fromkeys(edits), key=lambda each: each.location):
        by_path.setdefault(edit.location.path, []).append(edit)
    return {path: _edited(sources.read(path), each) for path, each in by_path.items()}


def _edited(raw: bytes, edits: list[Edit]) -> bytes:
    for (first, _), (second, _) in pairwise(edits):
        if (first.end_line, first.end_column) > (second.line, second.column):
            raise UnprovenError(f"two edits overlap at {second.path}:{second.line}")
    if b"\0" in raw:
        raise UnprovenError(f"{edits[0].location.path} is not UTF-8")
    before = Text.decode(raw)
    lines = list(before.lines)
    for place, text in reversed(edits):
        head, tail = lines[place.line - 1][: place.column - 1], lines[place.end_line - 1][place.end_column - 1 :]
        lines[place.line - 1 : place.end_line] = (head + text + tail).split("\n")
    return b"".join(_with_old_bytes(raw, before.data, "\n".join(lines).encode()))


def _with_old_bytes(raw: bytes, before: bytes, after: bytes) -> Iterator[bytes]:
    """Lines that did not change keep their encoding and line ends."""
    kept, old, new = (data.splitlines(keepends=True) for data in (raw, before, after))
    ending = b"\r\n" if raw.count(b"\r\n") * 2 > raw.count(b"\n") else b"\n"
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from kept[start:end] if change == "equal" else (x.replace(b"\n", ending) for x in new[new_start:new_end])


def diff(sources: Sources, files: Mapping[str, bytes], known: Collection[str] = ()) -> str:
    """In the form that `patch -p1` reads. A file that holds a secret gets no lines of context."""
    masked, lines = Masked(sources, known=known), []
    for path, after in files.items():
        exists = sources.is_file(path)
        old, new = (
            [line.decode(errors="replace") for line in data.splitlines(keepends=True)]
            for data in (sources.read(path) if exists else b"", after)
        )
        secrets = masked.values(path)
        for line in unified_diff(old, new, f"a/{path}" if exists else "/dev/null", f"b/{path}", n=0 if secrets else 3):
            line = without(line, secrets)
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)
