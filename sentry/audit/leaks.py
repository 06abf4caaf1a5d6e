"""The pipeline's search for secrets, which covers every text file and not only the contracts."""

from collections.abc import Callable, Collection, Sequence

from sentry.audit.versions import Earlier, Head
from sentry.findings import Finding
from sentry.rules.secrets.search import is_leak_place, is_searched, search
from sentry.workspace.base import Base
from sentry.workspace.changes import is_unchanged
from sentry.workspace.layout import Layout
from sentry.workspace.tree import Tree, is_contract, is_within


def find_leaks(head: Head) -> list[Finding]:
    findings, unreadable = list(search(head.masked, sorted(head.searched), head.rules)), head.masked.unreadable
    for path in sorted(unreadable.keys() & set(head.searched).difference(head.selection.targets)):
        if (is_contract(path) or is_leak_place(path) or path in head.paths) and head.tree.is_file(path):
            head.warn(f"{path}: not searched for secrets: {unreadable[path]}")
    return findings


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
        if path in base.in_full
        or (path in base.changed if old is None or is_contract(path) else not is_unchanged(old, tree, path))
    }


def leaks_before(earlier: Earlier, head: Head, paths: Collection[str], rules: Collection[str]) -> list[Finding]:
    """Deleted files count, so that a key in a renamed file is not new."""
    layout = head.layout_of(head.tree)
    kept = {path for path in paths if path in head.searched}
    files = [p for p in earlier.tree.files if p in kept or (not head.tree.is_file(p) and is_searched(p, layout))]
    return list(search(earlier.masked, sorted(files), rules))
