"""Two versions of a project: which contracts are the same, and which functions an edit can have reached."""

from collections.abc import Collection, Iterable, Iterator

from sentry.changes.renames import paired_contracts, renames
from sentry.changes.words import tokens, tokens_of
from sentry.facts.summary.expressions import Naming
from sentry.facts.summary.model import Routine
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.lookup import grouped
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract, File, Function, Scope
from sentry.support.lazy import cached_property


class Versions:
    def __init__(
        self,
        base: Program,
        head: Program,
        changed: Collection[str],
        affected: Collection[str],
        traced: tuple[Flow | None, Flow | None] = (None, None),
    ) -> None:
        """`traced` has what the rules have already expanded of each version."""
        self.base, self.head = traced[0] or Flow(base), traced[1] or Flow(head)
        self.affected = sorted(head.own_files.intersection(affected))
        self.changed = frozenset(changed)
        self._old, self._new = _files(base, changed), _files(head, changed)
        self._earlier = paired_contracts(_contracts(self._old), _contracts(self._new))
        old_files = {file.path: file for file in self._old}
        self._scopes: list[tuple[Scope, Scope]] = [(old_files[f.path], f) for f in self._new if f.path in old_files]
        self._scopes += [(old, new) for new, old in self._earlier.items()]
        self.naming = Naming(renames(self._scopes))

    def earlier(self, contract: Contract) -> Contract | None:
        if contract.file.path in self.changed:
            return self._earlier.get(contract)
        file = self.base.program.file(contract.file.path)
        return file.contracts[contract.file.positions[contract]] if file else None

    @property
    def removed_contracts(self) -> list[Contract]:
        return [old for old in _contracts(self._old) if old not in self._earlier.values()]

    def spelled(self, code: str) -> str:
        """Code as it reads whatever its layout, and whichever version's names it uses."""
        return f" {' '.join(map(self.naming.of, tokens(code)))} "

    def key(self, routine: Routine) -> tuple[str, str]:
        return self.naming.of(routine.contract), self.spelled(routine.signature)

    @cached_property
    def edited(self) -> list[tuple[Function, Function]]:
        """The functions that both versions have, with different code."""
        pairs = []
        for old, new in self._scopes:
            before = {self.spelled(function.signature): function for function in old.functions}
            for function in new.functions:
                was = before.get(self.spelled(function.signature))
                if was and was.has_body and function.has_body and _tokens(was) != _tokens(function):
                    pairs.append((was, function))
        return pairs

    @cached_property
    def _edited_names(self) -> set[str]:
        """Of whatever was added, removed or edited."""
        old, new = ({each for file in files for each in _declarations(file)} for files in (self._old, self._new))
        return {name for _, name, _ in old ^ new} | set(self._newly_bound())

    def _newly_bound(self) -> Iterator[str]:
        """An import that leads elsewhere gives old names a new meaning."""
        for old, new in self._scopes:
            if isinstance(old, File) and isinstance(new, File):
                ours, theirs = _imported(old), _imported(new)
                dropped = {each.name for path in ours.keys() - theirs.keys() for each in ours[path].all_functions}
                yield from (
                    f.name for p in theirs.keys() - ours.keys() for f in theirs[p].all_functions if f.name in dropped
                )

    @cached_property
    def _library_users(self) -> dict[str, list[str]]:
        files = _files(self.head.program, self.affected)
        return _users(function for file in files for function in file.all_functions if function.in_library)

    def reached_names(self, contract: Contract) -> set[str]:
        """Of the functions that may run edited code in this contract. Going by names finds too many, never too few."""
        own = _users(function for base in contract.order for function in base.functions)
        return closure(self._edited_names, lambda name: (*own.get(name, ()), *self._library_users.get(name, ())))


def _files(program: Program, paths: Collection[str]) -> list[File]:
    return [file for path in sorted(program.own_files.intersection(paths)) if (file := program.file(path))]


def _contracts(files: list[File]) -> list[Contract]:
    return [contract for file in files for contract in file.contracts]


def _imported(file: File) -> dict[str, File]:
    found = (file.program.imported(file, statement.path) for statement in file.unit.imports)
    return {other.path: other for other in found if other}


@remembered
def _tokens(function: Function) -> list[str]:
    return tokens_of(function.file, function.node)


def _users(functions: Iterable[Function]) -> dict[str, list[str]]:
    return grouped((word, function.name) for function in functions for word in set(_tokens(function)))


def _declarations(file: File) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    for scope in (file, *file.contracts):
        owner, own = scope.name if isinstance(scope, Contract) else "", scope.definitions
        yield from ((owner, function.name, tuple(_tokens(function))) for function in scope.functions)
        yield from ((owner, variable.name, tuple(tokens_of(file, variable))) for variable in own.variables)
        yield from ((owner, enum.name, tuple(enum.members)) for enum in own.enums)
        for using in own.usings:
            library = scope.follow(using.paths[0]) if using.paths else None
            attached = library.functions if isinstance(library, Contract) else []
            yield from ((owner, function.name, using.paths[0]) for function in attached)
