"""Where an import leads: to a file of the checkout, to a model of a well-known library, or nowhere."""

import re
from collections.abc import Iterator
from functools import cache
from posixpath import dirname, join, normpath

from sentry.findings import Problem
from sentry.program.known import KNOWN_PREFIX, find_model, read_model, resolve_between_models
from sentry.program.remappings import Layout, read_layout
from sentry.support.lazy import pattern
from sentry.support.sources import Sources, UnreadableError

__all__ = ["KNOWN_PREFIX", "ImportResolver"]

_PROJECT_MARKS = ("foundry.toml", "remappings.txt", "package.json", "hardhat.config.", "truffle", "brownie-config.")
_VERSION = pattern(r"(?<=[^/])@[^/]+")


class ImportResolver:
    def __init__(self, sources: Sources) -> None:
        self.problems: list[Problem] = []
        self._sources = sources
        self._resolved: dict[tuple[str, str], str | None] = {}
        self._is_file = cache(sources.is_file)
        self._names = cache(sources.list_folder)
        self._layout = cache(self._read_layout)
        self._roots = cache(self._find_roots)
        self._has_contexts = cache(self._find_contexts)
        self._packages = cache(self._find_packages)

    def resolve(self, importer: str, spec: str) -> str | None:
        """None is normal: dependencies are often not installed."""
        if importer.startswith(KNOWN_PREFIX):
            return resolve_between_models(importer, spec)
        folder = importer.rpartition("/")[0]
        key = (importer if not spec.startswith(".") and self._has_contexts(folder) else folder, spec)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(importer, re.sub(r"\\+", "/", spec) if "\\" in spec else spec)
        return self._resolved[key]

    def _find_contexts(self, folder: str) -> bool:
        """A remapping's context can name a single file."""
        return any(remapping.context for root in self._roots(folder) for remapping in self._layout(root).remappings)

    def read(self, path: str) -> bytes:
        """Raises `UnreadableError`."""
        return read_model(path) if path.startswith(KNOWN_PREFIX) else self._sources.read(path)

    def _resolve(self, importer: str, spec: str) -> str | None:
        if not spec or "\0" in spec:
            return None
        if spec.startswith(("./", "../")):
            path = normpath(join(dirname(importer), spec))
            return path if self._is_file(path) else find_model(spec)
        for spelling in dict.fromkeys((spec, _VERSION.sub("", spec))):
            for candidate in self._candidates(importer, spelling):
                if not candidate.startswith("/") and self._is_file(path := normpath(candidate)):
                    return path
        # A remapping's target can name the vendor where its prefix does not.
        return next(filter(None, map(find_model, (*self._remapped(importer, spec), spec))), None)

    def _candidates(self, importer: str, spec: str) -> Iterator[str]:
        yield from self._remapped(importer, spec)
        roots = self._roots(dirname(importer))
        for root in roots:
            yield join(root, spec)
            yield join(root, "node_modules", spec)
            for libraries in self._layout(root).library_folders:
                yield from self._in_libraries(normpath(join(root, libraries)), spec)
        for root in roots:
            for name, folder in self._packages(root).items():
                if spec.startswith(f"{name}/"):
                    yield join(folder, spec[len(name) + 1 :])

    def _remapped(self, importer: str, spec: str) -> Iterator[str]:
        for root in self._roots(dirname(importer)):
            yield from self._apply_remappings(root, importer[len(root) :].lstrip("/"), spec)

    def _apply_remappings(self, root: str, importer: str, spec: str) -> Iterator[str]:
        for remapping in self._layout(root).remappings:
            if spec.startswith(remapping.prefix) and importer.startswith(remapping.context):
                yield join(root, remapping.target + spec[len(remapping.prefix) :])

    def _in_libraries(self, libraries: str, spec: str, nested: bool = False) -> Iterator[str]:
        """Foundry's automatic remappings: each library's name, its own remappings, and its own libraries."""
        names = self._names(libraries)
        name, _, rest = spec.partition("/")
        if name in names:
            yield from (join(libraries, name, sources, rest) for sources in ("src", "contracts", ""))
        for each in names:
            library = join(libraries, each)
            yield from self._apply_remappings(library, "", spec)
            if not nested:
                yield from self._in_libraries(join(library, "lib"), spec, nested=True)
        # Older OpenZeppelin releases ship no remappings: @openzeppelin/contracts is lib/openzeppelin-contracts.
        package, _, inner = rest.partition("/")
        if name.startswith("@") and (each := f"{name[1:]}-{package}") in names:
            yield from (join(libraries, each, sources, inner) for sources in ("contracts", "src", ""))

    def _read_layout(self, folder: str) -> Layout:
        return read_layout(self._sources, folder, self.problems)

    def _find_roots(self, folder: str) -> list[str]:
        """The folder and those above it, nearest first, with projects ahead of plain folders."""
        folders = [folder]
        while (parent := dirname(folders[-1])) != folders[-1] and not folders[-1].endswith(".."):
            folders.append(parent)
        return sorted(folders, key=lambda each: not any(name.startswith(_PROJECT_MARKS) for name in self._names(each)))

    def _find_packages(self, root: str) -> dict[str, str]:
        """A package and its neighbours by name: a workspace would link them into node_modules."""
        if "package.json" not in self._names(root):
            return {}
        parent = dirname(root)
        folders = [join(parent, name) for name in self._names(parent)] if root else [root]
        return {name: folder for folder in folders if (name := self._package_name(join(folder, "package.json")))}

    def _package_name(self, path: str) -> str | None:
        if not self._is_file(path):
            return None
        import json

        try:
            name = json.loads(self._sources.read(path))["name"]
        except (UnreadableError, ValueError, LookupError, TypeError, RecursionError):
            return None
        return name if isinstance(name, str) else None
