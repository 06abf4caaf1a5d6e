"""The stage that picks what to audit, and loads it and its base."""

from functools import cache, partial

from sentry.audit.leaks import changed_among, searchable
from sentry.audit.request import Request
from sentry.audit.select import Selection, select
from sentry.audit.shipped import moved_out
from sentry.audit.versions import Earlier, Head
from sentry.rules.engine.cache import Cache
from sentry.rules.names import chosen_rules
from sentry.rules.secrets.search import is_leak_place, is_secret_rule
from sentry.solidity.program.project import Program
from sentry.support.git import Git, GitError
from sentry.support.terminal import Warn, silent
from sentry.workspace.base import Base, base_at
from sentry.workspace.layout import Layout
from sentry.workspace.submodules import Mounted, Submodules
from sentry.workspace.tree import Tree, is_contract, is_within


def load(request: Request) -> tuple[Head, Earlier | None]:
    request = request._replace(warn=cache(request.warn))  # the same foundry.toml is met more than once
    head, base = load_versions(request)
    if any(policy.id in head.rules for policy in head.settings.rules):
        from sentry.audit.policies import resolved_policies

        head.settings = head.settings._replace(rules=resolved_policies(head, base, lenient=bool(request.trusted)))
    if head.code_rules:
        _scope_contracts(request, head, base)
    if head.rules != head.code_rules:
        _scope_search(request, head)
    return head, base


def load_versions(request: Request) -> tuple[Head, Earlier | None]:
    """With nothing in scope yet."""
    settings, submodules = request.settings, _submodules_since(request, request.base)
    tree = Mounted(request.tree, submodules.new) if submodules.new else request.tree
    rules = chosen_rules(settings.classes, settings.ignore, [policy.id for policy in settings.rules])
    needs_code = request.selection or not all(map(is_secret_rule, rules))
    selection = choose(request) if needs_code else Selection([], set(), {}, [])
    head = Head(tree, selection, request.program or Program(tree, selection.project))
    head.settings, head.rules, head.warn, head.paths = settings, rules, request.warn, request.paths
    head.cache = request.cache or (Cache() if request.base else None)  # the base has most of what the head has
    head.layout_of = lambda other: layout_for(request, other, silent)
    head.find_version = partial(_version_at, request)
    head.submodules_since = partial(_submodules_since, request)
    head.is_compared = request.base is not None
    return head, Earlier(request.base, head, submodules) if request.base else None


def _submodules_since(request: Request, base: Base | None) -> Submodules:
    found = Submodules()
    if base and base.tree and (".gitmodules" in base.changed or not base.changed.isdisjoint(base.tree.submodules)):
        found.add(base.tree, request.tree, request.disk, request.fetch_submodule)
    return found


def choose(request: Request) -> Selection:
    """The contracts under the request's paths."""
    if request.selection:
        return request.selection
    tree = request.tree
    paths = [path for path in request.paths if not (is_leak_place(path) and tree.is_file(path))]
    layout_below = partial(layout_for, request, tree, request.warn)
    selection = select(request.disk, tree, paths, layout_below, request.settings.force_exclude)
    return _with_moved_contracts(selection, request, request.base) if request.base else selection


def _with_moved_contracts(selection: Selection, request: Request, base: Base) -> Selection:
    """A contract that a change moves among the mocks, or makes look like one, is judged in that change."""
    changed = set(filter(is_contract, base.changed))
    skipped = changed.intersection(request.tree.files) - selection.project
    if not (skipped and base.tree):
        return selection
    layout = layout_for(request, base.tree, silent)
    shipped = [path for path in sorted(changed.intersection(base.tree.files)) if not layout.skipped_as(path)]
    moved = moved_out(base.tree, request.tree, shipped, skipped) | {p: p for p in skipped.intersection(shipped)}
    named = {
        new for new, old in moved.items() for path in request.paths if is_within(new, path) or is_within(old, path)
    }
    return selection._replace(
        targets=sorted(named.union(selection.targets)),
        project=selection.project.union(moved),
        skipped={path: cause for path, cause in selection.skipped.items() if path not in named},
    )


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


def _scope_contracts(request: Request, head: Head, base: Earlier | None) -> None:
    head.targets = [path for path in head.selection.targets if request.only is None or path in request.only]
    if base is None:
        return
    head.affected = base.affected
    if request.reach_outside:
        head.targets = sorted(base.affected & head.project)
    elif not request.whole:
        head.targets = [path for path in head.targets if path in base.affected]


def _scope_search(request: Request, head: Head) -> None:
    tree, only = request.tree, request.only
    layout_below = partial(layout_for, request, tree, request.warn)
    files = searchable(tree, request.paths, layout_below, request.settings.force_exclude, only)
    files.update(path for path in head.selection.targets if only is None or path in only)
    # git holds a link, not the file that it points to.
    head.searched = {path for path in files if path in request.paths or request.disk.link_target(path) is None}
    if request.base:
        changed = changed_among(head.searched, tree, request.base)
        head.affected = changed.union(head.affected)
        head.searched = head.searched if request.whole else changed
    accepted = {entry.path for entry in request.baseline if is_secret_rule(entry.rule)}
    head.named = accepted.intersection(head.searched) if head.code_rules else head.searched


def _version_at(request: Request, ref: str) -> Base:
    if request.find_commit:
        git, commit = request.find_commit(ref)
    elif found := (git := Git(request.disk.root)).commit(ref):
        commit = found
    else:
        raise GitError("it is not a commit in this repository; in a shallow clone, fetch it first")
    return base_at(git, commit, ref, request.disk, request.tree)
