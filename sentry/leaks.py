"""The pipeline's search for secrets, which covers every text file and not only the contracts."""

from collections.abc import Callable, Collection, Sequence

from sentry.findings import Finding
from sentry.records import Record
from sentry.screen.base import Base
from sentry.secrets.masking import Masked
from sentry.secrets.search import is_searched, search
from sentry.workspace.changes import is_unchanged
from sentry.workspace.layout import Layout
from sentry.workspace.tree import Tree, is_contract, is_within


class Leaks(Record):
    searched: Collection[str] = ()
    findings: Sequence[Finding] = ()
    changed: Collection[str] = ()  # searched files that differ from the base
    before: Sequence[Finding] = ()  # the base's findings in changed and deleted files


def searchable(
    tree: Tree,
    paths: Sequence[str],
    layout_below: Callable[[str], Layout],
    force_exclude: bool,
    only: Collection[str] | None,
) -> set[str]:
    layout, chosen = layout_below(""), set()
    for path in paths:
        if tree.is_file(path):
            if not force_exclude or is_searched(path, layout):
                chosen.add(path)
            continue
        judge = layout_below(path) if path and not force_exclude and layout.folder_skipped_as(path) else layout
        files = tree.files if only is None else [file for file in only if file in tree.files]
        chosen.update(file for file in files if is_within(file, path) and is_searched(file, judge))
    return chosen if only is None else chosen.intersection(only)


def changed_among(files: Collection[str], tree: Tree, base: Base) -> set[str]:
    """`base.changed` is sure to cover only contracts."""
    old = base.tree
    return {
        path
        for path in files
        if (path in base.changed if old is None or is_contract(path) else not is_unchanged(old, tree, path))
    }


def leaks_before(
    changed: Collection[str], tree: Tree, base: Base, layout: Layout, rules: Collection[str]
) -> list[Finding]:
    """Deleted files count, so that a key in a renamed file is not new."""
    if base.tree is None:
        return []
    paths = [
        path for path in base.tree.files if path in changed or (not tree.is_file(path) and is_searched(path, layout))
    ]
    return list(search(Masked(base.tree), sorted(paths), rules))
