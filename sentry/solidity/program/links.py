"""Where the imports of two versions lead to different code, although no file of the project's own says so."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.project import Program
from sentry.workspace.changes import content_of


class Relinked(NamedTuple):
    old: set[str]  # the files outside the project that only the earlier version imports as they are
    new: set[str]
    importers: set[str]  # the project's files from which imports lead, outside the project, to other code


def relinked(old: Program, new: Program, moved: Collection[str]) -> Relinked:
    """`moved` are the folders of submodules that have another commit."""
    starts, left, come = set[str](), set[str](), set[str]()
    importers: dict[str, set[str]] = defaultdict(set)

    def follow(path: str) -> set[str]:
        reached = set()
        for spec in new.index.outline(path).imports:
            was, now = (program.resolver.resolve(path, spec) for program in (old, new))
            if was != now:
                starts.add(path)
                if was and now and _is_dependency(old, was) and _is_dependency(new, now):
                    left.add(was)
                    come.add(now)
            if now in new.own_files:
                continue
            before, pin = (program.resolver.pin_of(path, spec) for program in (old, new))
            if before != pin or (pin and pin.name in moved):
                starts.add(path)
            if now and _is_dependency(new, now):
                importers[now].add(path)
                reached.add(now)
        return reached

    imported = closure(set(new.own_files), follow) - new.own_files
    edited = {path for path in imported if content_of(old.sources, path) != content_of(new.sources, path)}
    left, come = _with_imports(old, left), _with_imports(new, come)
    users = closure(starts | edited, importers.__getitem__) & new.own_files
    return Relinked(edited | (left - imported), edited | (come - left), users)


def _is_dependency(program: Program, path: str) -> bool:
    return path not in program.own_files and not path.startswith(KNOWN_PREFIX)


def _with_imports(program: Program, paths: set[str]) -> set[str]:
    def imports(path: str) -> Iterator[str]:
        found = (program.resolver.resolve(path, spec) for spec in program.index.outline(path).imports)
        return (each for each in found if each and _is_dependency(program, each))

    return closure(paths, imports)
