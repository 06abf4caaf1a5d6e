"""Files on disk, and those that a sparse checkout leaves in git."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from sentry.support.git import Git, GitError
from sentry.support.limits import MAX_BYTES
from sentry.support.sources import UnreadableError
from sentry.workspace.blobs import Blobs, Entry, entries_in, submodules_among
from sentry.workspace.tree import TOO_LARGE, folders_of, is_contract, join

# Without git, a file that is named in a home folder must not start a search of everything in it.
_MAX_FOLDERS_SEARCHED = 5000
_LISTING = ("ls-files", "-t", "--cached", "--others", "--exclude-standard", "--exclude=node_modules")


class Disk:
    """With `confined`, symbolic links cannot reach outside the root or into `.git`."""

    def __init__(self, root: str, git: Git | None = None, *, confined: bool = False) -> None:
        self.root = os.path.realpath(root)
        self.git = git
        self._confined = confined
        self.blobs = git and Blobs(git)  # where the files outside a sparse checkout are read from
        self.closed_folders: dict[str, str] = {}  # path to cause, as `walk` meets them

    def read(self, path: str) -> bytes:
        if not self.reaches(path):
            raise UnreadableError("a symbolic link that leaves the repository")
        try:
            status = os.stat(full := self._full(path))
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("not a regular file")
            if status.st_size > MAX_BYTES:
                raise UnreadableError(TOO_LARGE)
            with open(full, "rb", buffering=0) as stream:
                return stream.read()
        except OSError as error:
            if self.blobs and path in self.sparse:
                path = self.blobs.follow(path, self.sparse)
                return self.blobs.read(self.sparse[path].blob) if path in self.sparse else self.read(path)
            raise UnreadableError(_cause(error)) from error
        except ValueError as error:
            raise UnreadableError("not a valid file name") from error

    def is_file(self, path: str) -> bool:
        return self.reaches(path) if os.path.isfile(self._full(path)) else path in self.sparse

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self._full(path))

    def exists(self, path: str) -> bool:
        """Also true where that cannot be told, so that reading it reports the cause."""
        try:
            os.lstat(self._full(path))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return path in self.sparse
        except OSError:
            pass
        return True

    def list_folder(self, path: str) -> list[str]:
        try:
            names = os.listdir(self._full(path)) if self.reaches(path) else []
        except (OSError, ValueError):
            names = []
        return sorted({*names, *self._sparse_folders.get(path, ())})

    def reaches(self, path: str) -> bool:
        if not self._confined or "\0" in path:
            return True
        real, inside = os.path.realpath(self._full(path)) + os.sep, os.path.join(self.root, "")
        return real.startswith(inside) and ".git" not in real[len(inside) :].split(os.sep)

    def link_target(self, path: str) -> str | None:
        full = self._full(path)
        if not os.path.islink(full):
            if self.blobs and path in self.sparse and self.sparse[path].is_link:
                with suppress(UnreadableError):
                    return self.blobs.follow(path, self.sparse)
            return None
        return os.path.relpath(os.path.realpath(full), self.root).replace(os.sep, "/")

    def real_path(self, path: str) -> str:
        real = os.path.relpath(os.path.realpath(self._full(path)), self.root).replace(os.sep, "/")
        return path if real.startswith("../") else real

    def submodule(self, path: str) -> "Disk":
        """It has no `git` unless it is checked out."""
        is_there = self.real_path(path) == path and not self.link_target(path) and self.exists(join(path, ".git"))
        git = self.git.submodule(path) if self.git and is_there else None
        return Disk(self._full(path if is_there else join(path, ".git")), git, confined=self._confined)

    @cached_property
    def submodules(self) -> dict[str, str]:
        """The commit that the index has for each."""
        return submodules_among(self.git.records("ls-files", "--stage"), 1) if self.git else {}

    def list_ahead(self) -> None:
        if self.git:
            self.git.list_ahead(*_LISTING)

    @cached_property
    def listed_by_git(self) -> list[str] | None:
        """Includes tracked files that are not on disk: deleted, or outside a sparse checkout."""
        return None if self._tagged is None else [record[2:] for record in self._tagged]

    @cached_property
    def sparse(self) -> dict[str, Entry]:
        """The files that git was told to leave off the disk. They are not deleted."""
        skipped = (record[2:] for record in self._tagged or () if record[0] == "S")
        absent = {path for path in skipped if not os.path.lexists(self._full(path))}
        entries = entries_in(self.git.records("ls-files", "--stage"), 1) if self.git and absent else {}
        return {path: entry for path, entry in entries.items() if path in absent}

    @cached_property
    def _sparse_folders(self) -> dict[str, set[str]]:
        return folders_of(self.sparse)

    @cached_property
    def _tagged(self) -> list[str] | None:
        if self.git is None:
            return None
        try:
            return self.git.records(*_LISTING)
        except GitError:
            return None

    @cached_property
    def files(self) -> Collection[str]:
        if self.listed_by_git is None:
            return {path for paths in islice(self._walk(""), _MAX_FOLDERS_SEARCHED) for path in paths}
        return {p for p in self.listed_by_git if not is_contract(p) or (self.exists(p) and not self.is_folder(p))}

    def walk(self, folder: str) -> list[str]:
        """Every file below a folder, whatever git ignores."""
        return [path for paths in self._walk(folder) for path in paths]

    def _walk(self, start: str) -> Iterator[list[str]]:
        """Breadth first. Links to folders are not followed, so no loop is possible."""
        folders = [start]
        for folder in folders:
            try:
                with os.scandir(self._full(folder)) as scan:
                    entries = sorted(scan, key=lambda entry: entry.name)
            except OSError as error:
                self.closed_folders[folder] = _cause(error)
                continue
            paths = []
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name != "node_modules" and not entry.name.startswith("."):
                        folders.append(join(folder, entry.name))
                elif not (entry.is_symlink() and os.path.isdir(entry.path)):
                    paths.append(join(folder, entry.name))
            yield paths

    def _full(self, path: str) -> str:
        return os.path.join(self.root, path)


def _cause(error: OSError) -> str:
    return (error.strerror or "cannot be read").lower()
