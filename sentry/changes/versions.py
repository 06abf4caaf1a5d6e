"""Two versions of a project: which contracts are the same, and which functions were edited."""

from collections.abc import Collection

from sentry.changes.renames import paired_contracts, renames
from sentry.facts.summary.expressions import Naming
from sentry.facts.summary.model import Routine
from sentry.flow.trace.deployment import Flow
from sentry.solidity.program.project import Program
from sentry.solidity.program.stamps import edited_bodies
from sentry.solidity.program.symbols import Contract, File, Function, Scope
from sentry.solidity.syntax.code import tokens
from sentry.support.lazy import cached_property


class Versions:
    def __init__(
        self,
        base: Program,
        head: Program,
        changed: Collection[str],
        affected: Collection[str],
        traced: tuple[Flow | None, Flow | None] = (None, None),
        relinked: Collection[str] = (),
        scripts: Collection[str] = (),
    ) -> None:
        """`traced` has what the rules have already expanded of each version. From the files that are `relinked`,
        imports lead to other code outside the project. `scripts` are the base's files that may deploy a proxy."""
        self.scripts = scripts
        self.relinked = head.index.dependents(set(relinked)) if relinked else set()
        self.base, self.head = traced[0] or Flow(base), traced[1] or Flow(head)
        self.affected = sorted(head.own_files.intersection(affected))
        self.changed = frozenset(changed)
        self._old, self._new = _files(base, changed), _files(head, changed)
        self._earlier = paired_contracts(_contracts(self._old), _contracts(self._new))
        old_files = {file.path: file for file in self._old}
        self.scopes: list[tuple[Scope, Scope]] = [(old_files[f.path], f) for f in self._new if f.path in old_files]
        self.scopes += [(old, new) for new, old in self._earlier.items()]
        self.naming = Naming(renames(self.scopes))
        self._spelled: dict[str, str] = {}

    def earlier(self, contract: Contract) -> Contract | None:
        if contract.file.path in self.changed:
            return self._earlier.get(contract)
        file = self.base.program.file(contract.file.path)
        return file.contracts[contract.file.positions[contract]] if file else None

    @property
    def removed_contracts(self) -> list[Contract]:
        return [old for old in _contracts(self._old) if old not in self._earlier.values()]

    @property
    def file_pairs(self) -> list[tuple[File | None, File | None]]:
        """The changed files, each with its earlier self: by path, or by a contract that has moved."""
        old, earlier = {file.path: file for file in self._old}, {}
        for file in self._new:
            earlier[file] = old.pop(file.path, None)
        for new, was in self._earlier.items():
            earlier[new.file] = earlier[new.file] or old.pop(was.file.path, None)
        return [*((was, file) for file, was in earlier.items()), *((was, None) for was in old.values())]

    def spelled(self, code: str) -> str:
        """Code as it reads whatever its layout, and whichever version's names it uses."""
        if code not in self._spelled:
            self._spelled[code] = f" {' '.join(map(self.naming.of, tokens(code)))} "
        return self._spelled[code]

    def key(self, routine: Routine) -> tuple[str, str]:
        return self.naming.of(routine.contract), self.spelled(routine.signature)

    @cached_property
    def edited_bodies(self) -> list[Function] | None:
        """The head's functions whose text differs. None if the change is more than that."""
        if self.relinked or not self.changed <= self.base.program.own_files & self.head.program.own_files:
            return None
        found = []
        for path in sorted(self.changed):
            if (own := edited_bodies(self.base.program.file(path), self.head.program.file(path))) is None:
                return None
            found += own
        return found

    @cached_property
    def edited(self) -> list[tuple[Function, Function]]:
        """The functions that both versions have, with different code."""
        pairs = []
        for old, new in self.scopes:
            before = {self.spelled(function.signature): function for function in old.functions}
            for function in new.functions:
                was = before.get(self.spelled(function.signature))
                if was and was.has_body and function.has_body and _is_edited(was, function):
                    pairs.append((was, function))
        return pairs


def is_deployed(contract: Contract) -> bool:
    """An abstract contract that nothing in the project inherits is deployed by others."""
    is_leaf = contract.node.kind == "contract" and next(contract.file.program.heirs(contract), None) is None
    return contract.is_deployable or is_leaf


def _files(program: Program, paths: Collection[str]) -> list[File]:
    return [file for path in sorted(program.own_files.intersection(paths)) if (file := program.file(path))]


def _contracts(files: list[File]) -> list[Contract]:
    return [contract for file in files for contract in file.contracts]


def _is_edited(old: Function, new: Function) -> bool:
    was, now = (each.file.text.slice(each.node.start, each.node.end) for each in (old, new))
    return was != now and tokens(was) != tokens(now)
