"""The pipeline's search for secrets, which covers every text file and not only the contracts."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from sentry.audit.request import Request
from sentry.audit.scope import layout_for
from sentry.audit.select import Selection
from sentry.findings import Finding
from sentry.rules.secrets.masking import Masked
from sentry.rules.secrets.search import is_leak_place, is_searched, search
from sentry.support.records import Record
from sentry.workspace.base import Base
from sentry.workspace.changes import is_unchanged
from sentry.workspace.layout import Layout
from sentry.workspace.tree import Tree, is_contract, is_within


class Leaks(Record):
    searched: Collection[str] = ()
    findings: Sequence[Finding] = ()
    changed: Collection[str] = ()  # searched files that differ from the base
    before: Sequence[Finding] = ()  # the base's findings in changed and deleted files


def find_leaks(request: Request, masked: Masked, selection: Selection, rules: list[str]) -> Leaks:
    tree, base, only = request.tree, request.base, request.only
    layout_below = partial(layout_for, request, tree, request.warn)
    files = searchable(tree, request.paths, layout_below, request.settings.force_exclude, only)
    files.update(path for path in selection.targets if only is None or path in only)
    # git holds a link, not the file that it points to.
    files = {path for path in files if path in request.paths or request.disk.link_target(path) is None}
    changed = changed_among(files, tree, base) if base else set()
    if base and not request.whole:
        files = changed
    findings = list(search(masked, sorted(files), rules))
    for path in sorted(files.intersection(masked.unreadable).difference(selection.targets)):
        if (is_contract(path) or is_leak_place(path) or path in request.paths) and tree.is_file(path):
            request.warn(f"{path}: not searched for secrets: {masked.unreadable[path]}")
    if base and (findings or request.find_fixed):
        return Leaks(files, findings, changed, leaks_before(changed, tree, base, layout_below(""), rules))
    return Leaks(files, findings, changed)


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
