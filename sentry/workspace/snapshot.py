"""Files as a commit or the index holds them."""

from collections.abc import Collection
from functools import cached_property

from sentry.support.git import Git, GitError
from sentry.support.sources import UnreadableError
from sentry.workspace.blobs import Blobs, Entry, entries_in, submodules_among
from sentry.workspace.disk import Disk
from sentry.workspace.tree import folders_of, join


class Snapshot:
    """The files of `commit`, or of the index when it is None.

    What git does not hold (installed packages, submodules) is read from `disk`.
    """

    def __init__(self, git: Git, commit: str | None, disk: Disk) -> None:
        self._git = git
        self._commit = commit
        self._listing = ("ls-tree", "-r", "--full-tree", commit) if commit else ("ls-files", "--stage")
        self._disk = disk
        self._blobs = Blobs(git)

    def read_ahead(self) -> None:
        self._git.list_ahead(*self._listing)
        self._blobs.reader()

    @property
    def files(self) -> Collection[str]:
        return self._entries.keys()

    def blob(self, path: str) -> str | None:
        entry = self._entries.get(path)
        return entry.blob if entry else None

    def read(self, path: str) -> bytes:
        path = self._blobs.follow(path, self._entries)
        if entry := self._entries.get(path):
            return self._blobs.read(entry.blob)
        if self._is_installed(path):
            return self._disk.read(path)
        raise UnreadableError("no such file or directory")

    def is_file(self, path: str) -> bool:
        try:
            path = self._blobs.follow(path, self._entries)
        except UnreadableError:
            return False
        return path in self._entries or (self._is_installed(path) and self._disk.is_file(path))

    def list_folder(self, path: str) -> list[str]:
        installed = (name for name in self._disk.list_folder(path) if self._is_installed(join(path, name)))
        return sorted(self._folders.get(path, set()).union(installed))

    def real_path(self, path: str) -> str:
        return self._disk.real_path(path)

    @cached_property
    def submodules(self) -> dict[str, str]:
        return submodules_among(self._records, 2 if self._commit else 1)

    def _is_installed(self, path: str) -> bool:
        return path not in self._disk.files

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return entries_in(self._records, 2 if self._commit else 1)

    @cached_property
    def _records(self) -> list[str]:
        try:
            return self._git.records(*self._listing)
        except GitError:
            if self._commit == "HEAD" and self._git.commit("HEAD") is None:
                return []  # before the first commit
            raise

    @cached_property
    def _folders(self) -> dict[str, set[str]]:
        return folders_of([*self._entries, *self.submodules])
