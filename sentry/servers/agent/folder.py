"""The folder that the server was started in, which no tool leaves."""

import gc
import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from sentry.audit import Request
from sentry.audit.trust import find_terms
from sentry.settings import load_settings
from sentry.support.errors import UsageError
from sentry.support.git import Git, find_root
from sentry.support.terminal import warn
from sentry.workspace.base import Base, base_at
from sentry.workspace.disk import Disk
from sentry.workspace.locate import relative


class Folder:
    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self.git = Git(self.root) if find_root(self.root) else None

    def path(self, given: str) -> str:
        """From the root. Raises `UsageError` for a path that is missing or leads outside, by a link too."""
        disk = Disk(self.root, confined=True)
        if "\0" in given or not disk.reaches(given):
            raise UsageError(f"{given!r} is outside the folder that the server was started in")
        if not disk.exists(given):
            raise UsageError(f"{given!r}: no such file or folder")
        return relative(os.path.realpath(os.path.join(self.root, given)), self.root)

    def request(
        self, paths: Sequence[str], disk_type: type[Disk] = Disk, since: str | None = None, **flags: Any
    ) -> Request:
        """With the settings and baseline of the base or the project, and never a model."""
        disk = disk_type(self.root, self.git, confined=True)
        base = self._base(since, disk)
        terms = find_terms(disk, base, "", partial(load_settings, folder="", env=os.environ, flags=flags), warn)
        named = [self.path(path) for path in paths] or [""]
        return Request(disk, disk, named, terms.settings, warn, terms.baseline, base, terms.trusted, notes=terms.notes)

    def _base(self, since: str | None, disk: Disk) -> Base | None:
        if since is None:
            return None
        if self.git is None or find_root(self.root) != self.root:
            raise UsageError("changed_since needs the server to be started at the root of a git repository")
        gc.collect()  # an earlier audit's base keeps a git process until it is collected
        return base_at(self.git, self.git.merge_base(since), since, disk, disk)
