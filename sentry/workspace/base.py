"""What an audit is compared with."""

from collections.abc import Collection, Sequence

from sentry.support.git import Git
from sentry.support.records import Record
from sentry.workspace.changes import changed_files
from sentry.workspace.disk import Disk
from sentry.workspace.snapshot import Snapshot
from sentry.workspace.tree import Tree


class Base(Record):
    """With no `tree`, only the changed paths are known, and every alert in them is new."""

    name: str
    tree: Snapshot | None
    changed: set[str]
    others: "Sequence[Base]" = ()  # such as a merge's other parents: what one of them has is not new either
    in_full: Collection[str] = ()  # among `changed`: files whose every alert counts, whatever the base has
    ancestor: "Base | None" = None  # while a merge is being resolved: where its parents parted
    failure: str = ""  # why there is no `tree`


def base_at(git: Git, commit: str, name: str, disk: Disk, head: Tree) -> Base:
    tree = Snapshot(git, commit, disk)
    return Base(name, tree, changed_files(tree, head))
