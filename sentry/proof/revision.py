"""The project with some files replaced, and the part of it that a build needs."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from sentry.proof.errors import CompileError
from sentry.proof.toolchain import Version, version_in
from sentry.solidity.program.imports import KNOWN_PREFIX
from sentry.solidity.program.project import Program
from sentry.support.sources import Sources
from sentry.workspace.disk import Disk
from sentry.workspace.foundry import InvalidConfigError, foundry_profile
from sentry.workspace.tree import is_within

_FOLDER = r"(?:\./)?[\w-]+(?:/[\w-]+)*/?"


class Revision:
    """A `Sources`. Each file is read once, so an edit that is made during a run cannot mix with it."""

    def __init__(self, sources: Sources, replaced: Mapping[str, bytes] | None = None) -> None:
        self._sources, self._files = sources, dict(replaced or {})

    def read(self, path: str) -> bytes:
        if path not in self._files:
            self._files[path] = self._sources.read(path)
        return self._files[path]

    def is_file(self, path: str) -> bool:
        return path in self._files or self._sources.is_file(path)

    def list_folder(self, path: str) -> list[str]:
        return self._sources.list_folder(path)

    def real_path(self, path: str) -> str:
        return self._sources.real_path(path)

    def is_shared(self, path: str) -> bool:
        """It is the project's own: git does not ignore it, and it is no link to a file elsewhere."""
        if isinstance(sources := self._sources, Revision):
            return sources.is_shared(path)
        if isinstance(sources, Disk):
            return path in sources.files and Disk(sources.root, confined=True).reaches(path)
        return sources.is_file(path)


class Remembered(Disk):
    """The disk as the audit saw it, so that an edit made since cannot go unnoticed."""

    @cached_property
    def _seen(self) -> dict[str, bytes]:
        return {}

    def read(self, path: str) -> bytes:
        if path not in self._seen:
            self._seen[path] = super().read(path)
        return self._seen[path]


class Build(NamedTuple):
    texts: dict[str, str]  # by a path that stays inside the workspace
    paths: list[str]  # as the project has them


def build_of(sources: Sources, roots: Iterable[str]) -> Build:
    """The files and all that they import, with each import made relative.

    A list of remappings would go into the hash at the end of each contract's code, by which the gate knows it.
    """
    program, pending = Program(sources, ()), list(roots)
    first, project = pending[0], profile_for(sources, pending[0])
    texts: dict[str, str] = {}
    for path in pending:
        if inside(path) in texts:
            continue
        if (file := program.file(path)) is None:
            raise CompileError(f"{path}: {program.unreadable[path]}")
        data = file.text.data
        for statement in reversed(file.unit.imports):
            spec, start, end = statement.path, statement.start, statement.end
            # In a monorepo, forge applies the remappings of the project that it builds to its neighbours too.
            is_neighbour = not (spec.startswith(".") or is_within(path, project.folder))
            resolved = (program.resolver.resolve(each, spec) for each in [first] * is_neighbour + [path])
            # What stands in for a library in an audit is not its code: the compiler will name the missing file.
            if found := next((e for e in resolved if e and e.endswith(".sol") and not e.startswith(KNOWN_PREFIX)), ""):
                pending.append(found)
                if not spec.startswith("."):
                    relative = "./" + posixpath.relpath(inside(found), posixpath.dirname(inside(path)) or ".")
                    data = data[:start] + data[start:end].replace(spec.encode(), relative.encode()) + data[end:]
        texts[inside(path)] = data.decode()
    return Build(texts, list(dict.fromkeys(pending)))


def inside(path: str) -> str:
    return "/".join("_above" if part == ".." else part for part in path.split("/") if part)


class Profile(NamedTuple):
    """All that is taken from the project's foundry.toml, besides remappings."""

    folder: str = ""
    has_foundry: bool = False
    tests: str = "test"
    solc: Version | None = None
    optimizer: bool = False
    runs: int = 200
    via_ir: bool = False
    evm_version: str = ""
    source: str = "src"
    readable: tuple[str, ...] = ()  # what its tests may read, relative to `folder`

    @property
    def our_tests(self) -> str:
        return posixpath.normpath(posixpath.join(self.folder, self.tests, "sol-sentry"))


def profile_for(sources: Sources, path: str) -> Profile:
    folder = posixpath.dirname(path)
    while not sources.is_file(posixpath.join(folder, "foundry.toml")):
        if not folder:
            return Profile()
        folder = posixpath.dirname(folder)
    settings: Any = {}
    with suppress(InvalidConfigError):
        settings = foundry_profile(sources, posixpath.join(folder, "foundry.toml"))

    def word(key: str, form: str) -> str:
        value = str(settings.get(key, ""))
        return value if re.fullmatch(form, value) else ""

    runs = word("optimizer_runs", r"\d{1,9}")
    return Profile(
        folder,
        True,
        word("test", _FOLDER) or "test",
        version_in(word("solc_version", r"[\d.]+") or word("solc", r"[\d.]+")),
        bool(word("optimizer", "True") or (runs and not word("optimizer", "False"))),
        int(runs or 200),
        bool(word("via_ir", "True")),
        word("evm_version", r"[a-zA-Z]+"),
        word("src", _FOLDER) or "src",
        _readable(settings.get("fs_permissions")),
    )


def _readable(permissions: object) -> tuple[str, ...]:
    entries = [each for each in permissions if isinstance(each, dict)] if isinstance(permissions, list) else []
    paths = [str(each.get("path")) for each in entries if each.get("access") in (True, "read", "read-write")]
    return tuple(path for path in map(posixpath.normpath, paths) if not path.startswith(("/", "..")))
