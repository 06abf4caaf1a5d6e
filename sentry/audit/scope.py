"""The stage that picks the contracts to audit, and those that a change affects."""

from functools import partial

from sentry.audit.request import Request
from sentry.audit.select import Selection, select
from sentry.rules.secrets.search import is_leak_place
from sentry.solidity.program.index import ProjectIndex
from sentry.support.terminal import Warn, silent
from sentry.workspace.base import Base
from sentry.workspace.changes import steers_imports
from sentry.workspace.layout import Layout
from sentry.workspace.tree import Tree, is_contract


def choose(request: Request) -> Selection:
    """The contracts under the request's paths."""
    if request.selection:
        return request.selection
    tree = request.tree
    paths = [path for path in request.paths if not (is_leak_place(path) and tree.is_file(path))]
    return select(
        request.disk, tree, paths, partial(layout_for, request, tree, request.warn), request.settings.force_exclude
    )


def scope(request: Request, selection: Selection, index: ProjectIndex) -> tuple[list[str], set[str]]:
    """The contracts to audit, and those that the change affects."""
    targets = [path for path in selection.targets if request.only is None or path in request.only]
    if request.base is None:
        return targets, set()
    affected = _affected(request, request.base, selection, index)
    if request.reach_outside:
        return sorted(affected & selection.project), affected
    return [path for path in targets if request.whole or path in affected], affected


def layout_for(request: Request, tree: Tree, warn: Warn, top: str = "") -> Layout:
    settings = request.settings
    return Layout(
        tree,
        warn,
        exclude=settings.exclude,
        include=settings.include,
        home=settings.home,
        top=top,
        trusted=request.trusted,
    )


def _affected(request: Request, base: Base, selection: Selection, index: ProjectIndex) -> set[str]:
    changed = {path for path in base.changed if is_contract(path)}
    if base.tree is None:
        return changed
    if any(steers_imports(path) for path in base.changed):
        return changed | selection.project
    if not changed:
        return changed
    affected = changed | index.affected_by(changed)
    # What a deleted file was tied to shows only in the base.
    if deleted := changed.difference(request.tree.files):
        affected |= ProjectIndex(base.tree, base_project(request, base.tree, selection)).affected_by(deleted)
    return affected


def base_project(request: Request, tree: Tree, selection: Selection) -> set[str]:
    layout = layout_for(request, tree, silent)
    return {p for p in tree.files if is_contract(p) and (p in selection.project or not layout.skipped_as(p))}
