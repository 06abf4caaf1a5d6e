"""Who inherits from and imports whom, read without parsing so that a hook need not parse the whole project.

The scan can match inside a comment. That only adds a file to look at: the parsed tree has the last word.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from sentry.program.imports import ImportResolver
from sentry.solidity.text import Text
from sentry.sources import Sources, UnreadableError

_GAP = r"(?:\s|//[^\n]*\n|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/)++"
_DEFINITION = re.compile(
    rf"(contract|library|interface){_GAP}([\w$]+)(?:(?:{_GAP})?\{{|{_GAP}is\b(?=([^{{]{{0,4000}})))"
)
_IMPORT = re.compile(rf"import(?:{_GAP}|(?=[{{*\"']))[^\"';]{{0,4000}}+[\"']([^\"'\n]+)")
_FUNCTION = re.compile(r"function\s+([\w$]+)")
_CREATION = re.compile(r"(?:new\s+|type\()([\w$]+)")
_NAME = re.compile(r"[\w$]+")
_ALIAS = re.compile(r"([\w$]++)\s+as\s+([\w$]+)")


class Outline(NamedTuple):
    kinds: dict[str, str]  # contract, library or interface, by name
    bases: set[str]
    imports: list[str]
    functions: set[str]
    created: set[str]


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
            text = Text.decode(self._sources.read(path)).data.decode()
        except UnreadableError:
            return Outline({}, set(), [], set(), set())
        definitions = _DEFINITION.findall(text)
        imports = list(_IMPORT.finditer(text))
        bases = {name for _, _, listed in definitions for name in _NAME.findall(listed)}
        bases |= {real for found in imports for real, alias in _ALIAS.findall(found[0]) if alias in bases}
        return Outline(
            {name: kind for kind, name, _ in definitions},
            bases,
            [found[1] for found in imports],
            set(_FUNCTION.findall(text)),
            set(_CREATION.findall(text)),
        )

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
                found.update(self.definers.get(spec.rpartition("/")[2].removesuffix(".sol"), ()))
        return found

    @cached_property
    def created(self) -> set[str]:
        """Names of the contracts that another contract may deploy."""
        return {name for outline in self._outlines.values() for name in outline.created}

    def declaring(self, functions: set[str]) -> list[str]:
        """Files with a contract that may have all of these functions."""
        return [
            path for path, o in self._outlines.items() if functions <= o.functions and "contract" in o.kinds.values()
        ]

    def affected_by(self, changed: Collection[str]) -> set[str]:
        """The project's files whose findings a change to these files can alter, the changed ones included."""
        known = self._outlines.keys()
        # Callers name an interface, not the contract behind it.
        interfaces = {
            path
            for own in known & set(changed)
            for name in (*self._outlines[own].bases, *("I" + name for name in self._outlines[own].kinds))
            for path in self.definers.get(name, ())
            if self._outlines[path].kinds[name] == "interface"
        }
        callers = {path for interface in interfaces for path in self.importers.get(interface, ())}
        above = _closure(set(changed), lambda path: self.importers.get(path, ())) | callers
        return _closure(above & known, self._runs_inside) & known

    def _runs_inside(self, path: str) -> Iterable[str]:
        """Bases and libraries are judged as part of the contracts that use them."""
        for other in self._imported(path) & self._outlines.keys():
            kinds = self._outlines[other].kinds
            inherited = any(kinds.get(base) == "contract" for base in self._outlines[path].bases)
            if inherited or "library" in kinds.values() or not kinds:
                yield other


def _closure(start: set[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    reached, pending = set(start), list(start)
    while pending:
        new = set(neighbours(pending.pop())) - reached
        reached |= new
        pending += new
    return reached
