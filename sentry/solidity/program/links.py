"""Where the imports of two versions lead to different code outside the project."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.project import Program
from sentry.workspace.changes import content_of
from sentry.workspace.pins import differ


class Relinked(NamedTuple):
    old: set[str]  # the files outside the project that only the earlier version imports as they are
    new: set[str]
    importers: set[str]  # the project's files from which imports lead to other code there


def relinked(old: Program, new: Program, moved: Collection[str], left: set[str], come: set[str]) -> Relinked:
    """`moved` are the submodules with another commit. The project's edits stop importing `left`, and import `come`."""
    starts, left, come = set[str](), set(left), set(come)
    importers: dict[str, set[str]] = defaultdict(set)

    def follow(path: str) -> set[str]:
        for spec in new.index.outline(path).imports:
            was, now = (program.resolver.resolve(path, spec) for program in (old, new))
            if was != now:
                starts.add(path)
                if was and now and _is_dependency(old, was) and _is_dependency(new, now):
                    left.add(was)
                    come.add(now)
            if now not in new.own_files and differ(
                old.resolver.pin_of(path, spec), new.resolver.pin_of(path, spec), moved
            ):
                starts.add(path)
        for dependency in (reached := dependencies_of(new, path)):
            importers[dependency].add(path)
        return reached

    imported = closure(set(new.own_files), follow) - new.own_files
    had = {path for path in imported if old.sources.is_file(path)}
    edited = {path for path in had if content_of(old.sources, path) != content_of(new.sources, path)}
    left = closure(left | edited, lambda path: dependencies_of(old, path))
    come = closure(come | edited, lambda path: dependencies_of(new, path))
    users = closure(starts | edited, importers.__getitem__) & new.own_files
    return Relinked(edited | (left - come), edited | (come - left), users)


def dependencies_of(program: Program, path: str) -> set[str]:
    """The files outside the project that this one imports, where we have their code."""
    found = (program.resolver.resolve(path, spec) for spec in program.index.outline(path).imports)
    return {each for each in found if each and _is_dependency(program, each)}


def _is_dependency(program: Program, path: str) -> bool:
    return path not in program.own_files and not path.startswith(KNOWN_PREFIX)
