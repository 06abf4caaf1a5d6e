"""The content of files that git holds."""

import os
import posixpath
import weakref
from collections.abc import Iterable, Mapping
from contextlib import suppress
from subprocess import Popen

from sentry.support.git import Git, stop
from sentry.support.limits import MAX_BYTES
from sentry.support.sources import UnreadableError
from sentry.workspace.tree import TOO_LARGE, join

_LINK, _SUBMODULE = "120000", "160000"
_MAX_LINKS = 8


class Entry:
    __slots__ = ("blob", "is_link")

    def __init__(self, mode: str, blob: str) -> None:
        self.is_link, self.blob = mode == _LINK, blob


def entries_in(records: Iterable[str], blob_field: int) -> dict[str, Entry]:
    """The files in a listing by `ls-tree` or `ls-files --stage`."""
    entries = {}
    for record in records:
        header, _, path = record.partition("\t")
        fields = header.split()
        if fields[0] != _SUBMODULE:
            entries[path] = Entry(fields[0], fields[blob_field])
    return entries


def submodules_among(records: Iterable[str], commit_field: int) -> dict[str, str]:
    """Their commits, by path."""
    split = (record.partition("\t") for record in records if record.startswith(_SUBMODULE))
    return {path: header.split()[commit_field] for header, _, path in split}


class Blobs:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._readers: dict[int, Popen[bytes]] = {}

    def follow(self, path: str, entries: Mapping[str, Entry]) -> str:
        """Where the symbolic links among `entries` lead."""
        for _ in range(_MAX_LINKS):
            entry = entries.get(path)
            if entry is None or not entry.is_link:
                return path
            path = join(posixpath.dirname(path), self.read(entry.blob).decode(errors="replace"))
        raise UnreadableError("too many levels of symbolic links")

    def reader(self) -> Popen[bytes]:
        """One for each process, so that forked workers do not read each other's answers."""
        if os.getpid() not in self._readers:
            process = self._readers[os.getpid()] = self._git.start("cat-file", "--batch")
            weakref.finalize(self, stop, process)
        return self._readers[os.getpid()]

    def read(self, blob: str) -> bytes:
        reader = self.reader()
        requests, answers = reader.stdin, reader.stdout
        assert requests is not None and answers is not None
        with suppress(BrokenPipeError):
            requests.write(f"{blob}\n".encode())
            requests.flush()
        header = answers.readline().split()
        if not header:  # git gave up, as it does when a partial clone cannot fetch; the next file may be there
            stop(self._readers.pop(os.getpid()))
        if len(header) != 3:
            raise UnreadableError("git does not have its content")
        if (size := int(header[2])) > MAX_BYTES:
            stop(self._readers.pop(os.getpid()))
            raise UnreadableError(TOO_LARGE)
        return answers.read(size + 1)[:-1]
