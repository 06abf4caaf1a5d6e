"""One version of a project's files."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from typing import Protocol

from sentry.support.errors import UsageError
from sentry.support.limits import MAX_BYTES
from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text

# Checked before reading, to keep a huge file out of memory.
TOO_LARGE = f"the file is larger than the limit of {MAX_BYTES >> 20} MB"


class Tree(Sources, Protocol):
    @property
    def files(self) -> Collection[str]:
        """What git tracks or would track. Ignored files and submodules can still be read."""


class Overlay:
    """`tree`, with the files at `paths` taken from `other`."""

    def __init__(self, tree: Tree, other: Tree, paths: Collection[str]) -> None:
        self.tree, self._other, self._paths = tree, other, paths
        self.files = {*tree.files, *paths}

    def read(self, path: str) -> bytes:
        return (self._other if path in self._paths else self.tree).read(path)

    def is_file(self, path: str) -> bool:
        return (self._other if path in self._paths else self.tree).is_file(path)

    def list_folder(self, path: str) -> list[str]:
        return self.tree.list_folder(path)

    def real_path(self, path: str) -> str:
        return self.tree.real_path(path)


def is_contract(path: str) -> bool:
    return path[-4:].lower() == ".sol"


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def relative_to(path: str, folder: str) -> str:
    return posixpath.relpath("/" + path, "/" + folder) if folder else path


def join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def upwards(folder: str) -> Iterator[str]:
    """The folder, then its parents, ending with the root."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def folders_of(paths: Iterable[str]) -> dict[str, set[str]]:
    """The names in each folder that holds one of these files."""
    folders: dict[str, set[str]] = {}
    for path in paths:
        for child in filter(None, upwards(path)):
            parent, _, name = child.rpartition("/")
            if name in folders.setdefault(parent, set()):
                break
            folders[parent].add(name)
    return folders


def find_upwards(sources: Sources, folder: str, name: str) -> str | None:
    return next((path for parent in upwards(folder) if sources.is_file(path := join(parent, name))), None)


def read_text(sources: Sources, path: str) -> str:
    """A settings file in any encoding that a Windows editor saves."""
    try:
        return Text.decode(sources.read(path)).data.decode()
    except UnreadableError as error:
        raise UsageError(f"{path}: {error}") from error
