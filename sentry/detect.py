"""Run the rules over a set of files."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from sentry.findings import Finding, Problem
from sentry.sources import Sources


class Detection(NamedTuple):
    findings: list[Finding]
    problems: list[Problem]


def detect(
    sources: Sources,
    targets: Sequence[str],
    project_files: Collection[str],
    rules: Collection[str],
    on_file: Callable[[str], None] | None = None,
) -> Detection:
    """Alerts, leads and near misses of `rules` (as class/kind) whose primary location is in `targets`.

    `project_files` are the project's own production contracts: they are searched for derived contracts and
    implementations. Any other file is a dependency. `on_file` is called as each target is finished.
    """
    raise NotImplementedError
