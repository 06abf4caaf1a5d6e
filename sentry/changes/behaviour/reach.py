"""Every declaration that an entry point can reach, and a key that is equal in two versions only if all of them are.

Names are read from tokens, so a local that shadows a member reaches it too. That finds too much, never too little.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import pairwise
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.symbols import Contract, File, Function, Scope, Signal, Struct, Symbol, Variable
from sentry.solidity.storage.layout import lineage
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.code import tokens, tokens_of
from sentry.solidity.tables import names
from sentry.support.lazy import cached_property, pattern

_HALTING = ("return", "stop", "selfdestruct")
_STORING = frozenset(("mstore", "mstore8", "mcopy", "calldatacopy", "returndatacopy", "call", "staticcall", "delete"))
_WRITES_A_PART = pattern(r"(?:\]|\.x|\))(?:[-+*/%|&^]|<<|>>)?=(?!=)|(?:\]|\.x)(?:\+\+|--)|(?:\+\+|--)x[.\[]")


class Header(NamedTuple):
    """A function or a getter, as far as another contract's call depends on it."""

    of: Function | Variable


class Announced(NamedTuple):
    """An event or an error."""

    scope: Scope
    node: nodes.Signal


Declared = Function | Variable | Struct | Contract | Header | Announced | nodes.Enum | nodes.ValueType


class _Facts(NamedTuple):
    """Of one declaration, in whichever contract it runs."""

    digest: str
    words: list[str]
    named: list[Declared]
    virtual: list[Function]
    inherited: list[str]  # names after `super.`
    members: frozenset[str]  # other names after a dot


def _hash(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=12).hexdigest()


class Declarations:
    """Of one version."""

    def __init__(self) -> None:
        self._facts: dict[Declared, _Facts] = {}
        self._origins: dict[File, dict[str, str]] = {}

    def facts(self, declared: Declared) -> _Facts:
        if declared not in self._facts:
            self._facts[declared] = self._read(declared)
        return self._facts[declared]

    def origins(self, file: File) -> dict[str, str]:
        """Where the names come from that the file imports from code which is not on disk."""
        if file not in self._origins:
            found = self._origins[file] = {}
            for each in file.unit.imports:
                if other := file.program.imported(file, each.path):
                    inner = self.origins(other)
                    found |= {name: inner[was] for name, was in each.symbols.items() if was in inner}
                    found |= {} if each.symbols or each.alias else inner
                    continue
                place = normpath(join(dirname(file.path), each.path)) if each.path.startswith(".") else each.path
                whole = {each.alias or basename(each.path).removesuffix(".sol"): ""}
                found |= {
                    name: f"{place} {was}" if was not in ("", name) else place
                    for name, was in (each.symbols or whole).items()
                }
        return self._origins[file]

    def _read(self, declared: Declared) -> _Facts:
        if isinstance(declared, nodes.Enum):
            return _Facts(_hash(declared.name, declared.members), [], [], [], [], frozenset())
        if isinstance(declared, nodes.ValueType):
            return _Facts(_hash(declared.name, getattr(declared.underlying, "name", "")), [], [], [], [], frozenset())
        if isinstance(declared, Contract):
            return _Facts(_hash(declared.name, declared.node.kind), [], [], [], [], frozenset())
        scope = declared.of.scope if isinstance(declared, Header) else declared.scope
        text = scope.file.text
        if isinstance(declared, Header) and isinstance(node := declared.of.node, nodes.Function):
            kinds = ([*tokens_of(text, each.type), ","] for each in (*node.parameters, *node.returns) if each.type)
            words = [f"{node.name} {node.mutability} {len(node.parameters)}", *(w for kind in kinds for w in kind)]
        elif isinstance(declared, Header):
            words = [f"{declared.of.name} {declared.of.node.visibility}", *tokens_of(text, declared.of.node.type)]  # type: ignore[union-attr]
        else:
            words = tokens_of(text, declared.node)
        if isinstance(declared, Variable) and declared.node.mutability != "constant" and "=" in words:
            value = declared.node.value  # which only the deployment works out
            words = tokens(text.slice(declared.node.start, value.start))[:-1] if value else words
        return self.of_words(scope, words, declared)

    def of_words(self, scope: Scope, words: list[str], own: Declared | None = None) -> _Facts:
        named: dict[Declared, None] = {}
        virtual: dict[Function, None] = {}
        inherited, members, seen = [], set(), set()
        qualifier: Symbol | None = None
        own_name = own.name if isinstance(own, Function) else None
        for at, word in enumerate(words):
            if not (word[0].isalpha() or word[0] in "_$") or (at == 1 and word == own_name):
                qualifier = qualifier if word == "." else None
            elif at and words[at - 1] == ".":
                if isinstance(qualifier, Scope):
                    named |= dict.fromkeys(_declared(qualifier, word, found := qualifier.member(word)))
                    qualifier = found
                elif words[at - 2] == "super":
                    inherited.append(word)
                else:
                    members.add(word)
                    qualifier = None
            else:
                qualifier = scope.lookup(word)
                if word not in seen:
                    seen.add(word)
                    for each in _declared(scope, word, qualifier):
                        if isinstance(each, Function) and each.contract and each.contract.node.kind != "library":
                            virtual[each] = None
                        else:
                            named[each] = None
        owners: list[Scope] = [*scope.order, scope.file] if isinstance(scope, Contract) else [scope]
        libraries = []
        for owner in owners if members else ():
            for using in owner.definitions.usings:
                attached = list(_attached(owner, using, members))
                named |= dict.fromkeys(attached)
                if attached or not all(map(owner.follow, using.paths)):
                    libraries.append(tokens_of(owner.file.text, using))
        origins = self.origins(scope.file)
        missing = sorted(origins[word] for word in seen.union(*libraries) if word in origins)
        place = scope.file.path if scope.file.path.startswith(KNOWN_PREFIX) else ""
        digest = _hash(getattr(scope, "name", ""), words, scope.file.version, libraries, missing, place)
        return _Facts(digest, words, list(named), list(virtual), inherited, frozenset(members))


def _declared(scope: Scope, name: str, found: Symbol | None) -> Iterable[Declared]:
    if isinstance(found, Signal):
        return [Announced(*each) for each in scope.signals_named(name)]
    if isinstance(found, list):
        return [Header(f) if f.node.visibility == "external" and not f.in_library else f for f in found]
    return () if found is None or isinstance(found, File) else (found,)


def _attached(owner: Scope, using: nodes.Using, members: frozenset[str] | set[str]) -> Iterator[Function]:
    for path in using.paths:
        found = owner.follow(path)
        if isinstance(found, Contract):
            yield from (function for function in found.functions if function.name in members)
        elif isinstance(found, list) and (path[-1] in members or any(path == each for _, each in using.operators)):
            yield from found


class Reach:
    """Inside one deployed contract, whose overrides decide what a call runs."""

    def __init__(self, declarations: Declarations, contract: Contract | None, file: File, salt: str = "") -> None:
        """`salt` differs between two versions whose code that is not on disk may differ."""
        self.declarations, self.contract, self.file, self.salt = declarations, contract, file, salt
        self.by_slot, self.has_same_layout = False, True
        self.slots: dict[nodes.Node | str, object] = {}  # of each variable and unread base, if `by_slot`
        self._granted: dict[Declared, _Facts] = {}
        self._keys: dict[Declared, str] = {}
        self._edges: dict[Declared, list[Declared]] = {}
        self._signs: dict[Declared, str] = {}
        self._closures: dict[Declared, set[Declared]] = {}

    def taking_for_granted(self, functions: list[Function]) -> Reach:
        """In which these are known only by their place in the list."""
        other = Reach(self.declarations, self.contract, self.file, self.salt)
        other.slots = self.slots
        other._granted = {f: _Facts(f"granted {at}", [], [], [], [], frozenset()) for at, f in enumerate(functions)}
        return other

    def _facts(self, declared: Declared) -> _Facts:
        return self._granted.get(declared) or self.declarations.facts(declared)

    @staticmethod
    def is_model(scope: Scope) -> bool:
        return scope.file.path.startswith(KNOWN_PREFIX)

    @cached_property
    def _missing_bases(self) -> list[str]:
        bases = lineage(self.contract) if self.contract else []
        origins = {
            n: o
            for base in bases
            if isinstance(base, Contract)
            for n, o in self.declarations.origins(base.file).items()
        }
        return [
            f"{base} {origins.get(base)} {self.slots.get(base)}"
            for base in bases
            if isinstance(base, str) and not names.INTERFACE_NAME.match(base)
        ]

    def unread_name(self, scope: Scope, name: str) -> str:
        """The same in both versions only if it must lead to the same code."""
        origin = self.declarations.origins(scope.file).get(name.partition(".")[0])
        return f"{name} {origin or self._missing_bases} {self.salt}"

    def attached_libraries(self, scope: Scope) -> list[str]:
        """Those that are not on disk."""
        owners: list[Scope] = [*scope.order, scope.file] if isinstance(scope, Contract) else [scope]
        paths = ((owner, path) for owner in owners for using in owner.definitions.usings for path in using.paths)
        return sorted({self.unread_name(owner, ".".join(path)) for owner, path in paths if not owner.follow(path)})

    def may_be_hidden(self, function: Function, after: Contract) -> bool:
        """Whether a base that is not on disk comes first for `super`."""
        bases = lineage(self.contract or after)
        between = (
            bases[bases.index(after) : bases.index(function.contract)]
            if function.contract in bases and after in bases
            else bases
        )
        return any(isinstance(base, str) and not names.INTERFACE_NAME.match(base) for base in between)

    def edges(self, declared: Declared) -> list[Declared]:
        if declared not in self._edges:
            self._edges[declared] = self._resolved(self._facts(declared))
        return self._edges[declared]

    def _resolved(self, facts: _Facts) -> list[Declared]:
        contract = self.contract
        if not contract:
            return [*facts.named, *facts.virtual]
        running = (
            contract.dispatch(each) or each if each.contract in contract.order else each for each in facts.virtual
        )
        return [*facts.named, *running, *(each for name in facts.inherited for each in contract.definitions_of(name))]

    def closure(self, start: Declared) -> set[Declared]:
        """A contract stands for its deployment."""
        if start not in self._closures:
            if isinstance(start, Contract):
                self._closures[start] = self.closure_of(self._resolved(self._deployment), self._deployment.members)
            else:
                self._closures[start] = self.closure_of([start])
        return self._closures[start]

    def closure_of(self, starts: Iterable[Declared], after_dots: Iterable[str] = ()) -> set[Declared]:
        found, members = set(starts), set(after_dots)
        pending = list(found)
        while pending:
            while pending:
                members |= self._facts(declared := pending.pop()).members
                fresh = [each for each in self.edges(declared) if each not in found]
                found.update(fresh)
                pending += fresh
            # What a dot leads to depends on types, so every type that was met is asked.
            kinds = [each for each in (*found, self.contract) if isinstance(each, Contract | Struct | nodes.ValueType)]
            pending = list({each for kind in kinds for each in self._members(kind, members)} - found)
            found.update(pending)
        return found

    def _members(self, kind: Contract | Struct | nodes.ValueType, wanted: set[str]) -> Iterator[Declared]:
        if not isinstance(kind, Contract):
            name = kind.node.name if isinstance(kind, Struct) else kind.name
            for owner, using in self.file.program.global_usings.get(name, ()):
                yield from _attached(owner, using, wanted)
            return
        for base in kind.order if kind.node.kind != "library" else ():
            exposed: list[Function | Variable] = [*base.functions, *base.variables]
            if "interfaceId" in wanted and base is kind and kind.node.kind == "interface":
                yield from map(Header, base.functions)
            yield from (Header(f) for f in exposed if f.name in wanted and f.node.visibility in ("public", "external"))

    @cached_property
    def _deployment(self) -> _Facts:
        """Initial values, the arguments of bases, and constructors, in their order."""
        assert self.contract
        parts = []
        for base in self.contract.order:
            valued = (each.node for each in base.variables if each.node.value and each.node.mutability != "constant")
            code = (*valued, *(each for each in base.node.bases if each.arguments))
            words = [word for node in code for word in tokens_of(base.file.text, node)]
            if words or base.constructor:
                parts.append((self.declarations.of_words(base, words), base.constructor))
        return _Facts(
            _hash([(facts.digest, constructor and constructor.scope is self.contract) for facts, constructor in parts]),
            [],
            [each for facts, constructor in parts for each in (*facts.named, *filter(None, [constructor]))],
            [each for facts, _ in parts for each in facts.virtual],
            [each for facts, _ in parts for each in facts.inherited],
            frozenset().union(*(facts.members for facts, _ in parts)),
        )

    def sign(self, declared: Declared) -> str:
        """Its text, and what each of its names leads to."""
        if declared not in self._signs:
            facts = self._facts
            slot = self.slots.get(declared.node) if isinstance(declared, Variable) else None
            is_unread = isinstance(declared, Function) and self.is_model(declared.scope)
            leads_to = [facts(each).digest for each in self.edges(declared)]
            self._signs[declared] = _hash(facts(declared).digest, leads_to, slot, is_unread and self.salt)
        return self._signs[declared]

    def key(self, start: Declared) -> str:
        if start not in self._keys:
            signs = sorted(map(self.sign, self.closure(start)))
            own = self._deployment.digest if isinstance(start, Contract) else self.sign(start)
            self._keys[start] = _hash(own, signs, self.file.version, self._missing_bases, self.salt)
        return self._keys[start]

    def _code(self, function: Function) -> list[list[str]]:
        return [self._facts(each).words for each in self.closure(function) if isinstance(each, Function)]

    def mentions(self, function: Function, word: str) -> bool:
        return any(word in words for words in self._code(function))

    def may_halt(self, function: Function) -> bool:
        pairs = (
            pair
            for words in self._code(function)
            if "assembly" in words or "selfdestruct" in words
            for pair in pairwise(words)
        )
        return not function.has_body or any(word in _HALTING and after == "(" for word, after in pairs)

    def may_change_memory(self, function: Function) -> bool:
        if not function.has_body or self.is_model(function.scope):
            return True
        for words in self._code(function):
            text = "".join("x" if word.isidentifier() else word for word in words)
            if not _STORING.isdisjoint(words) or _WRITES_A_PART.search(text):
                return True
        return False
