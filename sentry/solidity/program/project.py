"""A project's files, loaded as they are reached."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate
from posixpath import join, normpath

from sentry.solidity.program.imports import ImportResolver
from sentry.solidity.program.index import ProjectIndex
from sentry.solidity.program.recent import Recent
from sentry.solidity.program.symbols import Contract, File, Scope
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.parse import parse
from sentry.solidity.tables import names
from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text

MAX_CONTRACTS = 2_000  # in one file
_MOST_IMPLEMENTATIONS = 8
_DISTINCTIVE_FUNCTIONS = 4  # fewer could match an outside protocol's interface by chance


def _parsed(raw: bytes) -> tuple[Text, nodes.SourceUnit]:
    text = Text.decode(raw)
    unit = parse(text)
    if len(unit.contracts) > MAX_CONTRACTS:
        raise UnreadableError(f"the file has more than the limit of {MAX_CONTRACTS:,} contracts")
    return text, unit


def _imports(file: File) -> set[tuple[object, ...]]:
    return {(each.path, each.alias, *each.symbols.items()) for each in file.unit.imports}


PARSED = Recent(_parsed)


class Program:
    def __init__(self, sources: Sources, own_files: Collection[str], resolver: ImportResolver | None = None) -> None:
        self.sources = sources
        self.own_files = frozenset(own_files)
        self.resolver = resolver or ImportResolver(sources)
        self.index = ProjectIndex(sources, self.own_files, self.resolver)
        self.successor: Program | None = None  # the version that this one is compared with
        self.unreadable: dict[str, str] = {}
        self.global_usings: dict[str, list[tuple[Scope, nodes.Using]]] = {}
        self.loaded: dict[str, File | None] = {}
        self._implementations: dict[Contract, list[Contract]] = {}
        self._leaves: dict[tuple[Contract, int | None], list[Contract]] = {}
        self._names_rollup = cache(self._read_networks)

    def revised(self, sources: Sources, edited: Collection[str]) -> "Program":
        """After edits that added and removed no file, and changed neither a dependency nor how imports resolve."""
        program = Program(sources, self.own_files, self.resolver)
        program.index.adopt(self.index, edited)
        return program

    def file(self, path: str) -> File | None:
        """None when it cannot be read; `unreadable` then has the cause."""
        if path not in self.loaded:
            self.loaded[path] = self._load(path)
        return self.loaded[path]

    def _load(self, path: str) -> File | None:
        try:
            scanned = self.index.content(path)
            file = File(self, path, *PARSED.get(path, self.resolver.read(path) if scanned is None else scanned))
        except UnreadableError as error:
            self.unreadable[path] = str(error)
            return None
        for using in file.unit.usings:
            if using.is_global and isinstance(using.target, nodes.NamedType):
                self.global_usings.setdefault(using.target.path[-1], []).append((file, using))
        return file

    def deploys_to_rollup(self, path: str) -> bool:
        """Whether the build settings in a folder above the file name a rollup among their networks."""
        return any(map(self._names_rollup, accumulate(path.split("/")[:-1], join, initial="")))

    def _read_networks(self, folder: str) -> bool:
        for name in ("foundry.toml", "hardhat.config.ts", "hardhat.config.js"):
            path = normpath(join(folder, name))
            with suppress(UnreadableError):
                if self.sources.is_file(path) and names.ROLLUP_MARKS.search(self.sources.read(path)):
                    return True
        return False

    def imported(self, importer: File, spec: str) -> File | None:
        path = self.resolver.resolve(importer.path, spec)
        return self.file(path) if path else None

    def _contracts_in(self, paths: Iterable[str]) -> Iterator[Contract]:
        """A file is parsed only when its turn comes."""
        return (contract for path in paths if (file := self.file(path)) for contract in file.contracts)

    def only_contract_named(self, name: str, near: File) -> Contract | None:
        """In the project that holds `near`."""
        found = [c for c in self._contracts_in(self.index.definers_near(name, near.path)) if c.name == name]
        return found[0] if len(found) == 1 else None

    def imported_later(self, name: str, file: File) -> Contract | None:
        """What an import that the next version merely adds calls so. The unread ones can have meant nothing else."""
        later = self.successor.file(file.path) if self.successor and file.path in self.successor.own_files else None
        if not later or not _imports(file) <= _imports(later):
            return None
        found = later.lookup(name)
        home = self.file(found.file.path) if isinstance(found, Contract) and found.file.is_dependency else None
        return next((each for each in home.contracts if each.name == name), None) if home else None

    def heirs(self, base: Contract) -> Iterator[Contract]:
        paths = self.index.heirs.get(base.name, [])
        # A monorepo has many an ERC20, and the heirs of the others need not be parsed.
        if paths and len(self.index.definers.get(base.name, ())) > 1 and not base.file.is_dependency:
            importing = self.index.importing(base.file.path, paths)
            if importing != paths:
                by_name = [] if self._has_namesake(base) else self.index.near(base.file.path, paths)
                tied = {*importing, *by_name}
                paths = [path for path in paths if path in tied]
        return (each for each in self._contracts_in(paths) if base in each.bases)

    def _has_namesake(self, contract: Contract) -> bool:
        """If so, only an import leads to it."""
        loaded_first = sorted(
            self.index.definers_near(contract.name, contract.file.path), key=lambda path: path not in self.loaded
        )
        return any(each.name == contract.name and each is not contract for each in self._contracts_in(loaded_first))

    def leaves(self, base: Contract, most: int | None = None) -> list[Contract]:
        """The most derived of the project's contracts that hold this one; itself when nothing inherits it."""
        if (base, most) not in self._leaves:
            self._leaves[base, most] = []  # what a cycle sees
            found: dict[Contract, None] = {}
            for heir in self.heirs(base):
                found |= dict.fromkeys(self.leaves(heir, most))
                if most and len(found) >= most:
                    break
            self._leaves[base, most] = list(found)[:most] or [base]
        return self._leaves[base, most]

    def users(self, file: File) -> Iterator[Contract]:
        """The contracts that can call this file's libraries and free functions directly."""
        nearby = self._contracts_in([file.path, *self.index.importers_of(file.path)])
        return (contract for contract in nearby if contract.node.kind == "contract")

    def implementation(self, declared: Contract) -> Contract | None:
        """The project's one contract behind a type, if there is exactly one."""
        found = self.implementations(declared)
        return found[0] if len(found) == 1 else None

    def implementations(self, declared: Contract) -> list[Contract]:
        """The project's contracts that can stand behind a type. None, if there are too many to say anything."""
        if declared not in self._implementations:
            general = declared.file.is_dependency or names.STANDARD_INTERFACE.search(declared.name)
            found = (
                []
                if general
                else [leaf for leaf in self.leaves(declared) if leaf.is_deployable] or self._twins(declared)
            )
            self._implementations[declared] = found if len(found) <= _MOST_IMPLEMENTATIONS else []
        return self._implementations[declared]

    def creators(self, contract: Contract) -> list[Contract]:
        """The deployed contracts in whose files this one is created."""
        near = self._contracts_in(self.index.creating(contract.name, contract.file.path))
        return [
            leaf
            for each in near
            if each.node.kind == "contract"
            for leaf in self.leaves(each, 2)
            if leaf is not contract
        ]

    def _twins(self, interface: Contract) -> list[Contract]:
        """Many projects keep IVault beside Vault without inheriting it."""
        wanted = {function.name for function in interface.functions}
        if interface.node.kind != "interface" or not wanted:
            return []
        names = sorted({interface.name[1:], interface.name[1:].capitalize()})
        named = [
            twin for name in names if (twin := self.only_contract_named(name, interface.file)) and twin.is_deployable
        ]
        if named:
            return [twin for twin in named if 2 * sum(map(twin.has_function, wanted)) > len(wanted)]
        if len(wanted) < _DISTINCTIVE_FUNCTIONS or wanted & {"transfer", "balanceOf"}:
            return []
        alike = self._contracts_in(self.index.declaring(wanted, interface.file.path))
        return [contract for contract in alike if contract.is_deployable and all(map(contract.has_function, wanted))]
