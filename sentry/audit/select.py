"""Turn the paths that the user named into the files to audit."""

from collections.abc import Callable, Sequence

from sentry.audit.shipped import shipped_among
from sentry.findings import Problem
from sentry.support.records import Record
from sentry.workspace.disk import Disk
from sentry.workspace.layout import Layout
from sentry.workspace.tree import Tree, is_contract, is_within


class Selection(Record):
    targets: list[str]
    project: set[str]  # every production contract, named or not
    skipped: dict[str, str]  # contracts under the named paths that the layout leaves out, with the cause
    problems: list[Problem]


def select(
    disk: Disk, tree: Tree, paths: Sequence[str], layout_below: Callable[[str], Layout], force_exclude: bool
) -> Selection:
    layout = layout_below("")
    roles = {path: layout.skipped_as(path) for path in tree.files if is_contract(path)}
    shipped = shipped_among(tree, roles, layout)
    roles |= dict.fromkeys(shipped)
    chosen: dict[str, str | None] = {}
    named: set[str] = set()
    problems = []
    for path in paths:
        if path in roles or (tree is disk and disk.exists(path) and not disk.is_folder(path)):
            if force_exclude:
                chosen[path] = roles.get(path, layout.skipped_as(path)) if is_contract(path) else "not a contract"
            else:
                named.add(path)
            continue
        found = [file for file in roles if is_within(file, path)]
        # A folder that git ignores, or a submodule, is searched only when it is asked for by name.
        if tree is disk and disk.is_folder(path) and (disk.listed_by_git is None or (path and not found)):
            found = [file for file in disk.walk(path) if is_contract(file)]
        asked_for = path and not force_exclude and (layout.folder_skipped_as(path) or layout.guess_for(path))
        judge = layout_below(path) if asked_for else layout
        chosen |= {file: None if file in shipped else judge.skipped_as(file) for file in found}
        problems += [
            Problem("unreadable", folder or ".", None, cause)
            for folder, cause in disk.closed_folders.items()
            if is_within(folder, path) and not judge.folder_skipped_as(folder) and not judge.is_excluded(folder)
        ]
    targets = named | {path for path, role in chosen.items() if role is None}
    project = targets | {path for path, role in roles.items() if role is None}
    if tree is disk:
        # A link to a contract that is audited anyway would report each finding twice.
        links = {path for path in targets - named if (real := disk.link_target(path)) != path and real in targets}
        targets -= links
        project -= links
    skipped = {path: role for path, role in chosen.items() if role and path not in targets}
    return Selection(sorted(targets), project, skipped, problems)
