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
    remappings: list[str]
    paths: list[str]  # as the project has them


def build_of(sources: Sources, roots: Iterable[str]) -> Build:
    """The files and all that they import. The project's remappings are applied here, one import at a time."""
    program = Program(sources, ())
    texts: dict[str, str] = {}
    targets: dict[str, dict[str, str]] = {}
    pending = list(roots)
    for path in pending:
        if inside(path) in texts:
            continue
        if (file := program.file(path)) is None:
            raise CompileError(f"{path}: {program.unreadable[path]}")
        texts[inside(path)] = file.text.data.decode()
        for statement in file.unit.imports:
            found = program.resolver.resolve(path, statement.path)
            # What stands in for a library in an audit is not its code: the compiler will name the missing file.
            if found and not found.startswith(KNOWN_PREFIX) and found.endswith(".sol"):
                pending.append(found)
                if not statement.path.startswith("."):
                    targets.setdefault(statement.path, {})[inside(path)] = inside(found)
    remappings = []
    for spec, by_importer in targets.items():
        if len(distinct := set(by_importer.values())) > 1:
            remappings += [f"{importer}:{spec}={target}" for importer, target in by_importer.items()]
        elif spec not in distinct:
            remappings.append(f"{spec}={distinct.pop()}")
    return Build(texts, remappings, list(dict.fromkeys(pending)))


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
