"""The runs of lines in which two versions of a file differ, apart from comments and layout."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from sentry.changes.behaviour.executor.outcome import one_line
from sentry.changes.behaviour.verdicts import Edit
from sentry.findings import Location
from sentry.solidity.program.symbols import File
from sentry.solidity.storage.code import without_comments
from sentry.solidity.syntax.code import tokens


class Hunk(NamedTuple):
    old: File | None
    new: File | None
    before: range  # offsets; empty where code was only added
    after: range
    edit: Edit

    def span(self, file: File) -> range:
        return self.before if file is self.old else self.after if file is self.new else range(0)


class _Line(NamedTuple):
    words: tuple[str, ...]
    start: int
    end: int


def _lines(file: File | None) -> list[_Line]:
    found, start = [], 0
    for line in without_comments(file.text).split("\n") if file else ():
        if words := tuple(tokens(line)):
            found.append(_Line(words, start + len(line) - len(line.lstrip()), start + len(line.rstrip())))
        start += len(line) + 1
    return found


def hunks(old: File | None, new: File | None) -> Iterator[Hunk]:
    ours, theirs = _lines(old), _lines(new)
    matcher = SequenceMatcher(None, [line.words for line in ours], [line.words for line in theirs], autojunk=False)
    for tag, start, end, first, last in matcher.get_opcodes():
        was, now = ours[start:end], theirs[first:last]
        if tag != "equal" and [w for line in was for w in line.words] != [w for line in now for w in line.words]:
            before, after = (range(lines[0].start, lines[-1].end) if lines else range(0) for lines in (was, now))
            near = now or theirs[first : first + 1] or theirs[-1:]
            file, shown = (new, near) if new and near else (old, was)
            assert file
            place = Location(file.path, *file.text.position(shown[0].start), *file.text.position(shown[-1].end))
            yield Hunk(old, new, before, after, Edit(place, _code(old, before), _code(new, after)))


def _code(file: File | None, span: range) -> str:
    return one_line(file, span.start, span.stop) if file else ""
