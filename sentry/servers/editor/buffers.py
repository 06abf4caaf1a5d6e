"""The disk, with the editor's unsaved text laid over it."""

from collections.abc import Collection, Mapping
from functools import cached_property

from sentry.support.git import Git
from sentry.support.limits import MAX_BYTES
from sentry.support.sources import UnreadableError
from sentry.workspace.disk import Disk
from sentry.workspace.tree import TOO_LARGE, is_within


class BufferedDisk(Disk):
    def __init__(self, root: str, git: Git | None, buffers: Mapping[str, bytes]) -> None:
        super().__init__(root, git)
        self._buffers = buffers  # shared with the server, which keeps it current

    def read(self, path: str) -> bytes:
        if len(self._buffers.get(path, b"")) > MAX_BYTES:
            raise UnreadableError(TOO_LARGE)
        return self._buffers[path] if path in self._buffers else super().read(path)

    def is_file(self, path: str) -> bool:
        return path in self._buffers or super().is_file(path)

    def exists(self, path: str) -> bool:
        return path in self._buffers or super().exists(path)

    @cached_property
    def files(self) -> Collection[str]:
        """With those that have never been saved."""
        return {*super().files, *(path for path in self._buffers if not Disk.exists(self, path))}

    def walk(self, folder: str) -> list[str]:
        return sorted({*super().walk(folder), *(path for path in self._buffers if is_within(path, folder))})
