"""Work on a file's bytes, kept so that auditing a base revision, or again after a save, redoes only what changed."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    def __init__(self, compute: Callable[[bytes], T]) -> None:
        self.versions = 2  # of each file: the head's and the base's
        self._compute = compute
        self._known: dict[str, dict[bytes, T]] = {}

    def get(self, path: str, content: bytes) -> T:
        versions = self._known.setdefault(path, {})
        result = versions.pop(content) if content in versions else self._compute(content)
        versions[content] = result
        if len(versions) > self.versions:
            del versions[next(iter(versions))]
        return result
