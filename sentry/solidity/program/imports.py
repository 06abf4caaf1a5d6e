"""Where an import leads: to a file of the checkout, to a model of a well-known library, or nowhere."""

import re
from collections.abc import Iterator
from functools import cache
from posixpath import basename, dirname, join, normpath

from sentry.findings import Problem
from sentry.solidity.known import KNOWN_PREFIX, find_model, is_modelled, read_model, resolve_between_models
from sentry.solidity.program.packages import exported
from sentry.solidity.program.remappings import Layout, read_layout
from sentry.support.lazy import pattern
from sentry.support.sources import Sources
from sentry.workspace.pins import Pin, Pins, manifest_in, soldeer_package

__all__ = ["KNOWN_PREFIX", "ImportResolver"]

_BUILD_MARKS = ("foundry.toml", "remappings.txt", "hardhat.config.", "truffle", "brownie-config.", "ape-config.")
_PROJECT_MARKS = (*_BUILD_MARKS, "package.json")
_SOURCE_FOLDERS = ("src", "contracts")
_MOST_LIBRARY_FOLDERS = 500  # symbolic links can make a loop
_VERSION = pattern(r"(?<=[^/])@([^/]+)")
_DEPENDENCY = pattern(r"(?:.*?node_modules/)?((?:(?:.*?/)?lib/|@[^/]+/)?[^/]+?)(?:-(v?\d[\d.]*))?/")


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
        self._manifest = cache(lambda folder: manifest_in(sources, normpath(join(folder, "package.json"))))
        self._library_folders = cache(self._find_library_folders)
        self._project = cache(self._find_project)
        self._remapping_roots = cache(self._find_remapping_roots)
        self._real_path = cache(sources.real_path)
        self._pins = Pins(sources)
        self._libraries = cache(lambda folder: sorted({*self._names(folder), *self._pins.submodules_under(folder)}))

    def project_of(self, path: str) -> str:
        """The nearest folder with build settings, else with a package.json, else the one that holds the sources."""
        return self._project(dirname(path))

    def resolve(self, importer: str, spec: str) -> str | None:
        """None is normal: dependencies are often not installed."""
        if importer.startswith(KNOWN_PREFIX):
            return resolve_between_models(importer, spec)
        folder = importer.rpartition("/")[0]
        key = (importer if not spec.startswith(".") and self._has_contexts(folder) else folder, spec)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(importer, re.sub(r"\\+", "/", spec) if "\\" in spec else spec)
        return self._resolved[key]

    def pin_of(self, importer: str, spec: str) -> Pin | None:
        """The dependency that an import leads into, installed or not."""
        if spec.startswith(("./", "../")):
            return self._pins.holding(normpath(join(dirname(importer), spec)))
        if versioned := _VERSION.search(spec):
            named = Pin(spec[: versioned.start()], versioned[1])
            return self._pin_among(self._remapped(importer, spec)) or named
        if pin := self._pin_among(self._candidates(importer, spec)):
            return pin
        # Where no manifest names it, all that is known of missing code is where it would be.
        is_read = any(map(self._found, self._candidates(importer, spec)))
        place = None if is_read else _DEPENDENCY.match(next(self._remapped(importer, spec), spec))
        return place and Pin(place[1], place[2] or "")

    def _pin_among(self, candidates: Iterator[str]) -> Pin | None:
        paths = [normpath(path) for path in candidates if not path.startswith("/")]
        return next(filter(None, map(self._pins.holding, next(([p] for p in paths if self._is_file(p)), paths))), None)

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
            return self._found(join(dirname(importer), spec)) or find_model(spec)
        for spelling in dict.fromkeys((spec, _VERSION.sub("", spec))):
            if path := next(filter(None, map(self._found, self._candidates(importer, spelling))), None):
                return path
        # A remapping's target, or the package behind an alias, can name the vendor where the import does not.
        if model := next(filter(None, map(find_model, (*self._remapped(importer, spec), spec))), None):
            return model
        pin = self.pin_of(importer, spec) if is_modelled(basename(spec)) else None
        return pin and find_model(f"{pin.name}/{basename(spec)}")

    def _found(self, candidate: str) -> str | None:
        if candidate.startswith("/"):
            return None
        if self._is_file(path := normpath(candidate)):
            # Behind a link may be the project's own code, and a package's imports start from where it really is.
            folder, _, name = path.rpartition("/")
            return normpath(join(self._real_path(folder), name)) if folder else path
        if "dependencies/" in path and (wanted := soldeer_package(path)):
            # As in node_modules, the release that is installed stands in for any other.
            folder = join(wanted[0], "dependencies")
            others = (join(folder, name, wanted[2]) for name in self._names(folder))
            return next((each for each in others if soldeer_package(each) == wanted and self._is_file(each)), None)
        return None

    def _candidates(self, importer: str, spec: str) -> Iterator[str]:
        yield from self._remapped(importer, spec)
        roots = self._roots(dirname(importer))
        *package, inner = spec.split("/", 1 + spec.startswith("@"))
        for root in roots:
            yield join(root, spec)
            yield from self._in_package(join(root, "node_modules", *package), inner)
            for top in self._layout(root).library_folders:
                for libraries in self._library_folders(normpath(join(root, top))):
                    yield from self._in_libraries(libraries, spec)
            if "foundry.toml" in self._names(root):
                yield join(root, "dependencies", spec)  # the remapping that Soldeer writes
        for root in roots:
            for name, folder in self._packages(root).items():
                if spec.startswith(f"{name}/"):
                    yield from self._in_package(folder, spec[len(name) + 1 :])

    def _remapped(self, importer: str, spec: str) -> Iterator[str]:
        for root in self._remapping_roots(dirname(importer)):
            yield from self._apply_remappings(root, importer[len(root) :].lstrip("/"), spec)

    def _apply_remappings(self, root: str, importer: str, spec: str) -> Iterator[str]:
        for remapping in self._layout(root).remappings:
            if spec.startswith(remapping.prefix) and importer.startswith(remapping.context):
                yield join(root, remapping.target + spec[len(remapping.prefix) :])

    def _in_package(self, folder: str, inner: str) -> Iterator[str]:
        if target := exported(self._manifest(folder), inner):
            yield join(folder, target)
        yield join(folder, inner)

    def _find_library_folders(self, top: str) -> list[str]:
        """It, and each `lib` of a library in it at any depth. Foundry prefers the shallowest."""
        folders = [top]
        for folder in folders:
            if len(folders) < _MOST_LIBRARY_FOLDERS:
                folders += [inner for name in self._names(folder) if self._names(inner := join(folder, name, "lib"))]
        return folders

    def _in_libraries(self, libraries: str, spec: str) -> Iterator[str]:
        """Foundry's automatic remappings: each library's name, and its own remappings."""
        names = self._libraries(libraries)
        name, _, rest = spec.partition("/")
        if name in names:
            yield from (join(libraries, name, sources, rest) for sources in (*_SOURCE_FOLDERS, ""))
        for each in names:
            yield from self._apply_remappings(join(libraries, each), "", spec)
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

    def _find_remapping_roots(self, folder: str) -> list[str]:
        """As in forge, a project's remappings beat those of the libraries in it."""
        roots = self._roots(folder)
        libraries = tuple(
            normpath(join(root, name)) + "/"
            for root in roots
            if {"foundry.toml", "remappings.txt"}.intersection(self._names(root))
            for name in (*self._layout(root).library_folders, "node_modules", "dependencies")
        )
        return sorted(roots, key=lambda root: sum(map(root.startswith, libraries)))

    def _find_packages(self, root: str) -> dict[str, str]:
        """A package and its neighbours by name: a workspace would link them into node_modules."""
        if "package.json" not in self._names(root):
            return {}
        parent = dirname(root)
        folders = [join(parent, name) for name in self._names(parent)] if root else [root]
        return {name: folder for folder in folders if isinstance(name := self._manifest(folder).get("name"), str)}

    def _find_project(self, folder: str) -> str:
        roots = sorted(self._roots(folder), key=len, reverse=True)
        for marks in (_BUILD_MARKS, ("package.json",)):
            for root in roots:
                if any(name.startswith(marks) for name in self._names(root)):
                    return root
        return next((dirname(root) for root in reversed(roots) if basename(root) in _SOURCE_FOLDERS), "")
