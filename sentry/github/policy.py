"""Whose settings and baseline judge a run. A proposed change must not be able to loosen its own check."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple

from sentry.audit.suppress import baseline
from sentry.github.change import Change
from sentry.github.inputs import Inputs
from sentry.github.runner import Runner
from sentry.settings import FILE_NAME, Settings, load_settings
from sentry.support.errors import UsageError
from sentry.support.sources import Sources, UnreadableError
from sentry.workspace.changes import content_of
from sentry.workspace.tree import Tree, join, upwards


class Policy(NamedTuple):
    settings: Settings
    baseline: list[baseline.Entry]
    trusted: Sources | None
    notes: list[str]


@dataclass(frozen=True)
class _Unchanged:
    """Stands in for a base that could not be fetched: the files that the change leaves alone."""

    tree: Tree
    changed: set[str]

    def read(self, path: str) -> bytes:
        if path in self.changed:
            raise UnreadableError("changed")
        return self.tree.read(path)

    def is_file(self, path: str) -> bool:
        return path not in self.changed and self.tree.is_file(path)

    def list_folder(self, path: str) -> list[str]:
        return [name for name in self.tree.list_folder(path) if posixpath.join(path, name) not in self.changed]


def find_policy(change: Change, is_proposal: bool, folder: str, inputs: Inputs, runner: Runner) -> Policy:
    def load(sources: Sources) -> tuple[Settings, list[baseline.Entry]]:
        return load_settings(sources, folder, runner.env, inputs.settings), baseline.find_baseline(sources, folder)

    if not is_proposal or change.base is None:
        return Policy(*load(change.tree), None, [])
    trusted = change.base.tree or _Unchanged(change.tree, change.base.changed)
    paths = [join(parent, name) for parent in upwards(folder) for name in (FILE_NAME, baseline.FILE_NAME)]
    edited = [path for path in paths if content_of(trusted, path) != content_of(change.tree, path)]
    notes = [f"This change edits {path}. The edit applies after the merge." for path in edited]
    if edited:
        try:
            load(change.tree)
        except UsageError as error:
            runner.warn(f"Once merged, this will stop the check: {error}")
    try:
        return Policy(*load(trusted), trusted, notes)
    except UsageError as error:
        if not edited:
            raise
        # Otherwise the change that mends a broken file could never pass.
        runner.warn(f"The base's settings cannot be used, so the defaults apply: {error}")
        return Policy(*load(_Unchanged(change.tree, set(paths))), trusted, notes)
