"""The one interface through which files are read."""

from typing import Protocol


class UnreadableError(Exception):
    """A file that cannot be audited. The message names the cause, not the file."""


class Sources(Protocol):
    """Paths are POSIX, normalised and relative to the root of the audit."""

    def read(self, path: str) -> bytes:
        """Raises `UnreadableError`."""

    def is_file(self, path: str) -> bool: ...

    def list_folder(self, path: str) -> list[str]:
        """Sorted names in a folder (the root is ""); empty when there is no such folder."""

    def real_path(self, path: str) -> str:
        """Where the links on the way to a folder lead; the path itself if that is outside the root."""
