"""Submodules as each version of a project has them, where the disk holds another commit or none."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from sentry.support.git import Git, GitError
from sentry.support.sources import Sources
from sentry.workspace.changes import moved_submodules
from sentry.workspace.disk import Disk
from sentry.workspace.pins import submodules_in
from sentry.workspace.snapshot import Snapshot
from sentry.workspace.tree import Tree, is_within, join, upwards

Fetch = Callable[[str, str], Git]  # from an address and a commit to a repository that has it; raises `GitError`


class Mounted:
    """`tree`, with some of its folders read from other trees."""

    def __init__(self, tree: Tree, mounts: Mapping[str, Sources]) -> None:
        self._tree, self._mounts = tree, mounts

    @property
    def files(self) -> Collection[str]:
        return self._tree.files

    def read(self, path: str) -> bytes:
        holder, inner = self._holder(path)
        return holder.read(inner)

    def is_file(self, path: str) -> bool:
        holder, inner = self._holder(path)
        return holder.is_file(inner)

    def list_folder(self, path: str) -> list[str]:
        holder, inner = self._holder(path)
        below = (folder[len(path) :].lstrip("/") for folder in self._mounts if is_within(folder, path))
        return sorted({*holder.list_folder(inner), *(rest.partition("/")[0] for rest in below if rest)})

    def real_path(self, path: str) -> str:
        return self._tree.real_path(path)

    def _holder(self, path: str) -> tuple[Sources, str]:
        folder = next((each for each in upwards(path) if each in self._mounts), None)
        return (self._tree, path) if folder is None else (self._mounts[folder], path[len(folder) + 1 :])


class Submodules:
    """Those that differ between two versions. One that cannot be had in both is read from the disk for both."""

    def __init__(self) -> None:
        self.old: dict[str, Sources] = {}
        self.new: dict[str, Sources] = {}
        self.unknown: set[str] = set()

    def add(self, base: Snapshot, head: Tree, disk: Disk, fetch: Fetch | None, folder: str = "") -> None:
        # The head may be a stranger's, so only the base says where to fetch from.
        addresses = {path: each.get("url", "") for path, each in submodules_in(base, "").items()}
        for path, commits in moved_submodules(base, head).items():
            inside, full = disk.submodule(path), join(folder, path)
            old, new = (commit and _at(commit, inside, addresses.get(path), fetch) for commit in commits)
            is_on_disk = inside.git is not None and inside.git.commit("HEAD") == commits[1]
            if any(commit and not tree for commit, tree in zip(commits, (old, new), strict=True)):
                self.unknown.add(full)
                continue
            if old:
                self.old[full] = old
            if new and not is_on_disk:
                self.new[full] = new
            if old and new:
                self.add(old, inside if is_on_disk else new, inside, fetch, full)


def _at(commit: str, disk: Disk, address: str | None, fetch: Fetch | None) -> Snapshot | None:
    if disk.git and disk.git.commit(commit):
        return Snapshot(disk.git, commit, disk)
    with suppress(GitError):
        if fetch and address:
            return Snapshot(fetch(address, commit), commit, disk)
    return None
