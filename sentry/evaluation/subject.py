"""Run the product's own audit on one contract."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sentry.audit import Request, audit
from sentry.results import Report
from sentry.review.model import Model
from sentry.review.plan import Plan, options_of
from sentry.rules.skills import skill_of
from sentry.settings import Settings
from sentry.support.terminal import warn
from sentry.workspace.disk import Disk


class _Overlaid(Disk):
    def __init__(self, subject: "Subject") -> None:
        super().__init__(subject.root)
        self._subject = subject

    def read(self, path: str) -> bytes:
        return self._subject.text if path == self._subject.path else super().read(path)


class Subject(NamedTuple):
    """A fixed twin takes the place of its original, so its imports resolve and its name gives nothing away."""

    root: str
    path: str
    text: bytes

    @property
    def disk(self) -> Disk:
        return _Overlaid(self)

    def audit(self, settings: Settings, model: Model | None = None) -> Report:
        plan = Plan(model, options_of(settings, time.monotonic()), skill_of) if model else None
        disk = self.disk
        return audit(Request(disk, disk, [self.path], settings, warn, review=plan))


@contextmanager
def alone(source: str, name: str = "Contract") -> Iterator[Subject]:
    """In a throwaway project that holds nothing else."""
    with TemporaryDirectory(prefix="sol-sentry-eval-") as root:
        subject = Subject(root, f"src/{name}.sol", source.encode())
        Path(root, "src").mkdir()
        Path(root, subject.path).write_bytes(subject.text)
        yield subject
