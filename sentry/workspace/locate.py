"""Find the project that the user means."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from sentry.support.errors import UsageError
from sentry.support.git import Git, find_root
from sentry.workspace.disk import Disk
from sentry.workspace.layout import marks_project


class Workspace(NamedTuple):
    """`folder` (where the search for settings starts) and `paths` are relative to the disk's root."""

    disk: Disk
    git: Git | None
    folder: str
    paths: list[str]


def locate(paths: Sequence[str]) -> Workspace:
    """The root is the git repository, else the nearest project folder, else the current folder."""
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"{path}: no such file or folder")
    start = os.path.realpath(os.getcwd())
    real = cache(os.path.realpath)  # many files share a folder
    full = [_absolute(path, real) for path in paths] or [start]
    common = os.path.commonpath(list({path if os.path.isdir(path) else os.path.dirname(path) for path in full}))
    root = root_of(start)
    if os.path.commonpath([root, common]) != root or find_root(common) not in (None, root):
        start, root = common, root_of(common)
    git = Git(root) if os.path.exists(os.path.join(root, ".git")) else None
    return Workspace(Disk(root, git), git, relative(start, root), [relative(path, root) for path in full])


def relative(path: str, root: str) -> str:
    inside = path.removeprefix(root + os.sep)  # `relpath` is slow, and a hook may name thousands of files
    found = (inside if inside != path else os.path.relpath(path, root)).replace(os.sep, "/")
    return "" if found == "." else found


def _absolute(path: str, real: Callable[[str], str]) -> str:
    """A link to a file keeps its own name, which is the one that git and the user know."""
    if os.path.isdir(path):
        return real(path)
    folder, name = os.path.split(path)
    return os.path.join(real(folder or "."), name)


def root_of(start: str) -> str:
    if root := find_root(start):
        return root
    folder = start
    while not any(marks_project(name) or name == "sol-sentry.toml" for name in Disk(folder).list_folder("")):
        if folder == (parent := os.path.dirname(folder)):
            return start
        folder = parent
    return folder
