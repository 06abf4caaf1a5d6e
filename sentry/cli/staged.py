"""`audit --staged`: what the next commit, or pre-commit's range, is compared with."""

import os

from sentry.audit import Request
from sentry.screen.base import Base, base_at
from sentry.support.git import Git
from sentry.workspace.locate import Workspace
from sentry.workspace.snapshot import Snapshot
from sentry.workspace.tree import Tree, is_contract


def for_commit(request: Request, git: Git, workspace: Workspace) -> Request:
    """With nothing staged and no range from pre-commit there is no base, and every alert is judged."""
    disk = workspace.disk
    tree: Tree = disk
    files_named = not any(disk.is_folder(path) for path in workspace.paths)
    if since := os.environ.get("PRE_COMMIT_FROM_REF"):
        commit = git.merge_base(since, os.environ.get("PRE_COMMIT_TO_REF") or "HEAD")
        base = base_at(git, commit, commit[:7] if since == commit else since, disk, disk)
    else:
        git.list_staged_ahead()
        disk.list_ahead()
        head = Snapshot(git, "HEAD", disk)
        head.read_ahead()
        staged = git.staged()
        if not any(is_contract(path) or path in workspace.paths or not files_named for path in staged):
            return request
        base = Base("HEAD", head, set(staged))
        if not os.environ.get("PRE_COMMIT"):  # which has already set unstaged edits aside
            tree = Snapshot(git, None, disk)
    if files_named:
        # pre-commit leaves out what its own `exclude` matches, and never names a deleted file.
        unnamed = {path for path in base.changed - set(workspace.paths) if is_contract(path) and path in tree.files}
        base = base._replace(changed=base.changed - unnamed)
    text = request.settings.format == "text"
    return request._replace(tree=tree, base=base, reach_outside=files_named, find_fixed=not text)
