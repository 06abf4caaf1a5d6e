"""Files as a commit or the index holds them."""

import os
import posixpath
import weakref
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from subprocess import Popen

from sentry.solidity.limits import MAX_BYTES
from sentry.support.git import Git, GitError, stop
from sentry.support.sources import UnreadableError
from sentry.workspace.disk import Disk
from sentry.workspace.tree import TOO_LARGE, join, upwards

_LINK, _SUBMODULE = "120000", "160000"
_MAX_LINKS = 8


class _Entry:
    __slots__ = ("blob", "mode")

    def __init__(self, mode: str, blob: str) -> None:
        self.mode, self.blob = mode, blob


class Snapshot:
    """The files of `commit`, or of the index when it is None.

    What git does not hold (installed packages, submodules) is read from `disk`, so both sides of a comparison
    resolve the same imports.
    """

    def __init__(self, git: Git, commit: str | None, disk: Disk) -> None:
        self._git = git
        self._commit = commit
        self._listing = ("ls-tree", "-r", "--full-tree", commit) if commit else ("ls-files", "--stage")
        self._disk = disk
        self._readers: dict[int, Popen[bytes]] = {}

    def read_ahead(self) -> None:
        self._git.list_ahead(*self._listing)
        self._reader()

    @property
    def files(self) -> Collection[str]:
        return self._entries.keys()

    def blob(self, path: str) -> str | None:
        entry = self._entries.get(path)
        return entry.blob if entry else None

    def read(self, path: str) -> bytes:
        path = self._follow(path)
        if entry := self._entries.get(path):
            return self._read_blob(entry.blob)
        if self._is_installed(path):
            return self._disk.read(path)
        raise UnreadableError("no such file or directory")

    def is_file(self, path: str) -> bool:
        try:
            path = self._follow(path)
        except UnreadableError:
            return False
        return path in self._entries or (self._is_installed(path) and self._disk.is_file(path))

    def list_folder(self, path: str) -> list[str]:
        installed = (name for name in self._disk.list_folder(path) if self._is_installed(join(path, name)))
        return sorted(self._folders.get(path, set()).union(installed))

    def _is_installed(self, path: str) -> bool:
        return path not in self._disk.files

    def _follow(self, path: str) -> str:
        for _ in range(_MAX_LINKS):
            entry = self._entries.get(path)
            if entry is None or entry.mode != _LINK:
                return path
            path = join(posixpath.dirname(path), self._read_blob(entry.blob).decode(errors="replace"))
        raise UnreadableError("too many levels of symbolic links")

    @cached_property
    def _entries(self) -> dict[str, _Entry]:
        records, blob_field = self._list(), 2 if self._commit else 1
        entries = {}
        for record in records:
            header, _, path = record.partition("\t")
            fields = header.split()
            if fields[0] != _SUBMODULE:
                entries[path] = _Entry(fields[0], fields[blob_field])
        return entries

    def _list(self) -> list[str]:
        try:
            return self._git.records(*self._listing)
        except GitError:
            if self._commit == "HEAD" and self._git.commit("HEAD") is None:
                return []  # before the first commit
            raise

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        folders: dict[str, set[str]] = defaultdict(set)
        for path in self._entries:
            for child in filter(None, upwards(path)):
                parent, _, name = child.rpartition("/")
                if name in folders[parent]:
                    break
                folders[parent].add(name)
        return folders

    def _reader(self) -> Popen[bytes]:
        """One for each process, so that forked workers do not read each other's answers."""
        if os.getpid() not in self._readers:
            process = self._readers[os.getpid()] = self._git.start("cat-file", "--batch")
            weakref.finalize(self, stop, process)
        return self._readers[os.getpid()]

    def _read_blob(self, blob: str) -> bytes:
        reader = self._reader()
        requests, answers = reader.stdin, reader.stdout
        assert requests is not None and answers is not None
        with suppress(BrokenPipeError):
            requests.write(f"{blob}\n".encode())
            requests.flush()
        header = answers.readline().split()
        if len(header) != 3:
            raise UnreadableError("git does not have its content")
        if (size := int(header[2])) > MAX_BYTES:
            stop(self._readers.pop(os.getpid()))
            raise UnreadableError(TOO_LARGE)
        return answers.read(size + 1)[:-1]
