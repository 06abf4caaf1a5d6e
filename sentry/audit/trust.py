"""Whose settings and baseline judge a run. A proposed change must not be able to loosen its own check."""

import posixpath
from collections.abc import Callable, Collection, Sequence

from sentry.audit.suppress import baseline
from sentry.audit.suppress.baseline import Entry
from sentry.settings import FILE_NAME, Settings
from sentry.support.errors import UsageError
from sentry.support.records import Record
from sentry.support.sources import Sources, UnreadableError
from sentry.support.terminal import Warn
from sentry.workspace.base import Base
from sentry.workspace.changes import content_of
from sentry.workspace.tree import Tree, join, upwards


class Terms(Record):
    settings: Settings
    baseline: list[Entry]
    trusted: Sources | None  # where they were read from, if not from the audited files
    notes: list[str]
    proposed: Sequence[Entry] = ()  # the entries that the change adds to the baseline


class _Unchanged(Record):
    """Stands in for a base that could not be fetched: the files that the change leaves alone."""

    tree: Tree
    changed: Collection[str]

    def read(self, path: str) -> bytes:
        if path in self.changed:
            raise UnreadableError("changed")
        return self.tree.read(path)

    def is_file(self, path: str) -> bool:
        return path not in self.changed and self.tree.is_file(path)

    def list_folder(self, path: str) -> list[str]:
        return [name for name in self.tree.list_folder(path) if posixpath.join(path, name) not in self.changed]

    def real_path(self, path: str) -> str:
        return self.tree.real_path(path)


def find_terms(
    head: Tree,
    base: Base | None,
    folder: str,
    settings_in: Callable[[Sources], Settings],
    warn: Warn,
    *,
    with_baseline: bool = True,
) -> Terms:
    """The base's, if there is one."""

    def load(sources: Sources) -> tuple[Settings, list[Entry]]:
        return settings_in(sources), baseline.find_baseline(sources, folder) if with_baseline else []

    if base is None:
        return Terms(*load(head), None, [])
    trusted = base.tree or _Unchanged(head, base.changed)
    paths = [join(parent, name) for parent in upwards(folder) for name in (FILE_NAME, baseline.FILE_NAME)]
    edited = [path for path in paths if content_of(trusted, path) != content_of(head, path)]
    notes = [f"This change edits {path}. The edit applies after the merge." for path in edited]
    entries: list[Entry] = []
    if edited:
        try:
            _, entries = load(head)
        except UsageError as error:
            warn(f"Once merged, this will stop the check: {error}")
    try:
        settings, old = load(trusted)
        return Terms(settings, old, trusted, notes, sorted({*entries} - {*old}))
    except UsageError as error:
        if not edited:
            raise
        # Otherwise the change that mends a broken file could never pass.
        warn(f"The base's settings cannot be used, so the defaults apply: {error}")
        return Terms(*load(_Unchanged(head, set(paths))), trusted, notes)
