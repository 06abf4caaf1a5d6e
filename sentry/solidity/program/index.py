"""Who inherits from and imports whom, read without parsing so that a hook need not parse the whole project.

The scan can match inside a comment. That only adds a file to look at: the parsed tree has the last word.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from sentry.solidity.program.graphs import closure
from sentry.solidity.program.imports import KNOWN_PREFIX, ImportResolver
from sentry.solidity.program.recent import Recent
from sentry.support.lazy import cached_property, pattern
from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text

_GAP = r"(?:\s|//[^\n]*\n|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/)++"
# One pattern for each keyword, because a literal is searched for much faster.
_KEYWORDS = {kind: pattern(kind) for kind in ("contract", "library", "interface")}
_DEFINED = pattern(rf"{_GAP}([\w$]+)(?:(?:{_GAP})?\{{|{_GAP}is\b([^{{]{{0,4000}}))")
_IMPORT = pattern(rf"import(?:{_GAP}|(?=[{{*\"']))[^\"';]{{0,4000}}+[\"']([^\"'\n]+)")
_FUNCTION = pattern(r"function\s+([\w$]+)")
_CREATIONS = pattern(r"new\s+([\w$]+)"), pattern(r"type\(([\w$]+)")
_PROXY_MARKS = "clone", "Clone", "proxy", "Proxy", "delegatecall", "create2"
_NAME = pattern(r"[\w$]+")
_ALIAS = pattern(r"([\w$]++)\s+as\s+([\w$]+)")


class Outline:
    """Each part is scanned for when it is first needed."""

    def __init__(self, raw: bytes) -> None:
        self.raw, self.text = raw, Text.decode(raw).data.decode()

    @cached_property
    def _definitions(self) -> list[tuple[str, str, str]]:
        return [
            (kind, found[1], found[2] or "")
            for kind, keyword in _KEYWORDS.items()
            for word in keyword.finditer(self.text)
            if (found := _DEFINED.match(self.text, word.end()))
        ]

    @cached_property
    def _imports(self) -> list[re.Match[str]]:
        return list(_IMPORT.finditer(self.text))

    @cached_property
    def kinds(self) -> dict[str, str]:
        """contract, library or interface, by name."""
        return {name: kind for kind, name, _ in self._definitions}

    @cached_property
    def bases(self) -> set[str]:
        names = {name for _, _, listed in self._definitions for name in _NAME.findall(listed)}
        renamed = [pair for found in self._imports if " as " in found[0] for pair in _ALIAS.findall(found[0])]
        return names | {real for real, alias in renamed if alias in names}

    @property
    def imports(self) -> list[str]:
        return [found[1] for found in self._imports]

    @property
    def directives(self) -> list[str]:
        """The imports with the names that they bring."""
        return [found[0] for found in self._imports]

    def declares(self, functions: set[str]) -> bool:
        return all(name in self.text for name in functions) and functions <= self.functions

    @property
    def functions(self) -> set[str]:
        return set(_FUNCTION.findall(self.text))

    @cached_property
    def created(self) -> set[str]:
        return {name for creation in _CREATIONS for name in creation.findall(self.text)}

    @cached_property
    def has_proxies(self) -> bool:
        return any(mark in self.text for mark in _PROXY_MARKS)


OUTLINES = Recent(Outline)


class ProjectIndex:
    def __init__(
        self, sources: Sources, project_files: Collection[str], resolver: ImportResolver | None = None
    ) -> None:
        self._sources = sources
        self._files = sorted(project_files)
        self._resolver = resolver or ImportResolver(sources)

    @cached_property
    def _outlines(self) -> dict[str, Outline]:
        return {path: self._outline(path) for path in self._files}

    def _outline(self, path: str) -> Outline:
        try:
            return OUTLINES.get(path, self._sources.read(path))
        except UnreadableError:
            return Outline(b"")

    def _invert(self, keys_of: Callable[[str, Outline], Iterable[str]]) -> dict[str, list[str]]:
        table = defaultdict(list)
        for path, outline in self._outlines.items():
            for key in keys_of(path, outline):
                table[key].append(path)
        return dict(table)

    @cached_property
    def definers(self) -> dict[str, list[str]]:
        """Files by the name of a contract that they define."""
        return self._invert(lambda _, outline: outline.kinds)

    @cached_property
    def heirs(self) -> dict[str, list[str]]:
        """Files by the name of a base that they inherit from."""
        return self._invert(lambda _, outline: outline.bases)

    @cached_property
    def importers(self) -> dict[str, list[str]]:
        return self._invert(lambda path, _: self._imported(path))

    def _imported(self, path: str) -> set[str]:
        found = set()
        for spec in self._outlines[path].imports:
            if resolved := self._resolver.resolve(path, spec):
                found.add(resolved)
            else:
                found.update(self.definers_near(spec.rpartition("/")[2].removesuffix(".sol"), path))
        return found

    def definers_near(self, name: str, path: str) -> list[str]:
        return self.near(path, self.definers.get(name, ()))

    def near(self, path: str, others: Iterable[str]) -> list[str]:
        """Those in the same project. Between the projects of a repository only an import is a tie, never a name."""
        project_of = self._resolver.project_of
        return [other for other in others if project_of(other) == project_of(path)]

    def importing(self, path: str, candidates: list[str]) -> list[str]:
        """The candidates from which imports may lead to this file."""
        near = closure({path}, self.importers_of)
        return [each for each in candidates if each in near or each in self._with_dependencies]

    @cached_property
    def _with_dependencies(self) -> set[str]:
        """The files whose imports leave the project, and so may come back anywhere."""
        outside = self.importers.keys() - self._outlines.keys()
        return closure({path for path in outside if not path.startswith(KNOWN_PREFIX)}, self.importers_of)

    def outline(self, path: str) -> Outline:
        return self._outlines.get(path) or self._outline(path)

    def bases_in(self, path: str) -> set[str]:
        return self.outline(path).bases

    def importers_of(self, path: str) -> list[str]:
        return self.importers.get(path, [])

    def created(self, contract: str, path: str) -> bool:
        """Whether another contract may deploy this one, which is defined at `path`."""
        return bool(self.creating(contract, path))

    @cached_property
    def _makers(self) -> dict[str, list[str]]:
        return self._invert(lambda _, outline: outline.created)

    def creating(self, contract: str, path: str) -> list[str]:
        makers = self._makers.get(contract, [])
        near = set(self.near(path, makers))
        return [maker for maker in makers if maker in near or path in self._imported(maker)]

    def declaring(self, functions: set[str], near: str) -> list[str]:
        """Files of the same project with a contract that may have all of these functions."""
        outlines = ((path, self._outlines[path]) for path in self.near(near, self._files))
        return [
            path for path, outline in outlines if "contract" in outline.kinds.values() and outline.declares(functions)
        ]

    def affected_by(self, changed: Collection[str]) -> set[str]:
        """The project's files whose findings a change to these files can alter, the changed ones included."""
        return closure(self.dependents(changed), self._runs_inside) & self._outlines.keys()

    def imported_from(self, paths: Collection[str]) -> set[str]:
        """These files, and the project's files that their imports lead to."""
        return closure(set(paths), lambda path: self._imported(path) & self._outlines.keys())

    def _runs_inside(self, path: str) -> Iterable[str]:
        """Bases and libraries are judged as part of the contracts that use them."""
        for other in self._imported(path) & self._outlines.keys():
            kinds = self._outlines[other].kinds
            inherited = any(kinds.get(base) == "contract" for base in self._outlines[path].bases)
            if inherited or "library" in kinds.values() or not kinds:
                yield other

    def has_proxies(self, path: str) -> bool:
        """Whether the file's project shows any sign of clones or proxies, which are initialised as they are made."""
        return self._resolver.project_of(path) in self.projects_with_proxies

    @cached_property
    def projects_with_proxies(self) -> set[str]:
        found: set[str] = set()
        for path, outline in self._outlines.items():
            if (project := self._resolver.project_of(path)) not in found and outline.has_proxies:
                found.add(project)
        return found

    def dependents(self, changed: Collection[str]) -> set[str]:
        """The changed files, and those that inherit from or call into them."""
        known = self._outlines.keys()
        # Callers name an interface, not the contract behind it.
        interfaces = {
            path
            for own in known & set(changed)
            for name in (*self._outlines[own].bases, *("I" + name for name in self._outlines[own].kinds))
            for path in self.definers.get(name, ())
            if self._outlines[path].kinds[name] == "interface"
            if self.near(own, [path]) or path in self.imported_from([own])
        }
        callers = {path for interface in interfaces for path in self.importers_of(interface)}
        return (closure(set(changed), self.importers_of) | callers) & known

    def adopt(self, earlier: "ProjectIndex", changed: Collection[str]) -> None:
        """Take over what still holds from the same files' earlier version. Resolving every import is the slow part."""
        old = earlier._outlines
        new = {path: self._outline(path) for path in old if path in changed}
        self._outlines = old | new
        if all((each.kinds, each.bases) == (old[path].kinds, old[path].bases) for path, each in new.items()):
            self.definers, self.heirs = earlier.definers, earlier.heirs
            if all(each.imports == old[path].imports for path, each in new.items()):
                self.importers = earlier.importers

    def content(self, path: str) -> bytes | None:
        """One of the project's files as it was when it was scanned, if it has been, and could be."""
        outline = self.__dict__.get("_outlines", {}).get(path)
        if outline and not outline.raw:  # empty, or unreadable
            with suppress(UnreadableError):
                return self._sources.read(path)
        return (outline and outline.raw) or None

    @cached_property
    def deployed_by_others(self) -> set[tuple[str, str]]:
        """Each name for which `created` can hold, with the project that deploys it."""
        return {
            (self._resolver.project_of(path), name)
            for path, outline in self._outlines.items()
            for name in outline.created
            if name in self.definers
        }
