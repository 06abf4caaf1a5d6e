"""`audit --staged`: what the next commit, or pre-commit's range, is compared with."""

import os

from sentry.audit import Request
from sentry.support.git import Git, NoMergeBaseError
from sentry.workspace.base import Base, base_at
from sentry.workspace.changes import extending
from sentry.workspace.disk import Disk
from sentry.workspace.locate import Workspace
from sentry.workspace.snapshot import Snapshot
from sentry.workspace.tree import Overlay, Tree, is_contract


def for_commit(request: Request, git: Git, workspace: Workspace) -> Request:
    """Where only unstaged files are named, and pre-commit gives no range, there is no base and every alert counts."""
    disk, named = workspace.disk, set(workspace.paths)
    files = {path for path in named if not disk.is_folder(path)}
    if since := os.environ.get("PRE_COMMIT_FROM_REF"):
        tree, base = _range(git, disk, since, os.environ.get("PRE_COMMIT_TO_REF") or "HEAD")
    elif staged := _next_commit(git, disk, files, only_files=files == named):
        tree, base = staged
    else:
        return request
    if files == named:
        # pre-commit leaves out what its own `exclude` matches, and never names a deleted file.
        unnamed = {path for path in base.changed - named if is_contract(path) and path in tree.files}
        base = base._replace(changed=base.changed - unnamed)
    text = request.settings.format == "text"
    return request._replace(tree=tree, base=base, reach_outside=files == named, find_fixed=not text)


def _next_commit(git: Git, disk: Disk, files: set[str], only_files: bool) -> tuple[Tree, Base] | None:
    git.list_staged_ahead()
    disk.list_ahead()
    head = Snapshot(git, "HEAD", disk)
    head.read_ahead()
    merged, staged = git.merge_heads(), set(git.staged())
    # During a merge, pre-commit also names the files that had a conflict and were settled in HEAD's favour.
    unstaged = set() if merged else files - staged
    if not merged and only_files and unstaged == files:
        return None
    tree: Tree = disk
    if not os.environ.get("PRE_COMMIT"):  # which has already set unstaged edits aside
        tree = Snapshot(git, None, disk)
        tree = Overlay(tree, disk, unstaged) if unstaged else tree
    if any(path.endswith(".toml") for path in staged):
        staged |= {path for path, parent in extending(tree).items() if parent in staged}
    others = [base_at(git, commit, commit[:7], disk, tree) for commit in merged]
    ancestor = _ancestor(git, merged[0], disk, tree) if merged else None
    return tree, Base("HEAD", head, staged | unstaged, others, unstaged, ancestor)


def _ancestor(git: Git, other: str, disk: Disk, tree: Tree) -> Base | None:
    try:
        commit = git.merge_base(other, "HEAD")
    except NoMergeBaseError:
        return None
    return base_at(git, commit, commit[:7], disk, tree)


def _range(git: Git, disk: Disk, since: str, until: str) -> tuple[Tree, Base]:
    try:
        commits = [git.merge_base(since, until)]
    except NoMergeBaseError:
        commits = [str(git.commit(since))]  # as pre-commit falls back from A...B to A..B
    old_tip, tip = str(git.commit(since)), str(git.commit(until))
    name = commits[0][:7] if since == commits[0] else since
    if os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        # A rebase or a merge brings other people's commits into the range, and a rebase takes the old tip out of it.
        commits = list(dict.fromkeys([*(git.pushed_before(tip, old_tip) or commits), old_tip]))
        name = commits[0][:7]
    tree: Tree = disk if tip == git.commit("HEAD") else Snapshot(git, tip, disk)
    others = [base_at(git, commit, commit[:7], disk, tree) for commit in commits[1:]]
    return tree, base_at(git, commits[0], name, disk, tree)._replace(others=others)
