"""Every declaration that an entry point can reach, and a key that is equal in two versions only if all of them are.

Names are read from tokens, so a local that shadows a member reaches it too. That finds too much, never too little.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import pairwise
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from sentry.flow.trace.lookup import grouped
from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.symbols import Contract, File, Function, Scope, Signal, Struct, Symbol, Variable
from sentry.solidity.storage.code import code_of
from sentry.solidity.storage.layout import lineage
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.code import tokens, tokens_of
from sentry.solidity.syntax.walk import inside
from sentry.solidity.tables import names
from sentry.support.lazy import cached_property, pattern, remembered

_SIGNS = pattern(r"\+\+|--|[+-]")
_RAW_STORAGE = frozenset(("sload", "sstore", "slot", "delegatecall", "callcode"))
_RAW_MEMORY = frozenset(("mload", "mstore", "mstore8", "mcopy", "calldatacopy", "returndatacopy"))
_NEW_CODER = pattern(rb"ABIEncoderV2|abicoder\s+v2")
_BEFORE_0_8 = pattern(r"(?<![\d.])0\.[4-7](?!\d)")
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
            words = [
                f"{node.name} {node.mutability} {[each.name for each in node.parameters]}",
                *(w for kind in kinds for w in kind),
            ]
        elif isinstance(declared, Header):
            words = [f"{declared.of.name} {declared.of.node.visibility}", *tokens_of(text, declared.of.node.type)]  # type: ignore[union-attr]
        else:
            words = tokens_of(text, declared.node)
        if isinstance(declared, Variable) and declared.node.mutability != "constant" and "=" in words:
            value = declared.node.value  # which only the deployment works out
            words = tokens(text.slice(declared.node.start, value.start))[:-1] if value else words
        facts = self.of_words(scope, words, declared)
        if isinstance(declared, Header):
            return facts
        signs = _SIGNS.findall(code_of(scope.file, declared.node))  # `a++ + b` has the tokens of `a + ++b`
        return facts._replace(digest=_hash(facts.digest, signs))

    def of_words(self, scope: Scope, words: list[str], own: Declared | None = None) -> _Facts:
        named: dict[Declared, None] = {}
        virtual: dict[Function, None] = {}
        inherited, members, seen, made = [], set(), set(), []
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
                if isinstance(qualifier, Contract) and at and words[at - 1] == "new":
                    made.append(qualifier.file.path)
                    named |= dict.fromkeys(map(Header, filter(None, [qualifier.constructor])))
                elif isinstance(qualifier, Contract) and words[at + 3 : at + 4] in (["creationCode"], ["runtimeCode"]):
                    made.append(source_of(qualifier))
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
        digest = _hash(getattr(scope, "name", ""), words, scope.file.version, libraries, missing, place, made)
        return _Facts(digest, words, list(named), list(virtual), inherited, frozenset(members))


def _declared(scope: Scope, name: str, found: Symbol | None) -> Iterable[Declared]:
    if isinstance(found, Signal):
        return [Announced(*each) for each in scope.signals_named(name)]
    if isinstance(found, list):
        # A signature leaves out an array's length and a struct's scope, so it can stand for two functions.
        every = scope.definitions_of(name) if isinstance(scope, Contract) else ()
        twins = [f for f in every if any(f.signature == g.signature and _written(f) != _written(g) for g in found)]
        return [Header(f) if f.node.visibility == "external" and not f.in_library else f for f in (*found, *twins)]
    return () if found is None or isinstance(found, File) else (found,)


def _written(function: Function) -> list[list[str]]:
    return [tokens_of(function.file.text, each.type) for each in function.node.parameters if each.type]


def _assigned(function: Function) -> set[str]:
    """Each name on the left of an assignment, in its body or in the arguments of its modifiers."""
    parts = [
        each
        for node in (function.node.body, *function.node.modifiers)
        if node
        for each in inside(node, nodes.Expression)
    ]
    targets = [each.target for each in parts if isinstance(each, nodes.Assignment)]
    targets += [
        each.operand for each in parts if isinstance(each, nodes.Unary) and each.operator in ("++", "--", "delete")
    ]
    return {word for each in targets for word in tokens_of(function.file.text, each)}


@remembered
def _exposed(contract: Contract) -> dict[str, list[Header]]:
    members: list[Function | Variable] = [f for base in contract.order for f in base.functions]
    members += [each for base in contract.order for each in base.variables]
    return grouped((each.name, Header(each)) for each in members if each.node.visibility in ("public", "external"))


def source_of(contract: Contract) -> str:
    """Another text is other bytecode, which a hash or an address can show."""
    return _hash([tokens_of(base.file.text, base.node) for base in contract.order])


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
        self.by_slot = False
        self.rests_on_others = False  # a verdict has used what the other entry points leave alone, which no key says
        self.layout = ""  # differs between two versions whose variables have moved
        self.slots: dict[nodes.Node | str, object] = {}  # of each variable and unread base, if `by_slot`
        self._granted: dict[Declared, _Facts] = {}
        self._keys: dict[Declared, str] = {}
        self._edges: dict[Declared, list[Declared]] = {}
        self._signs: dict[Declared, str] = {}
        self._closures: dict[Declared, set[Declared]] = {}

    def taking_for_granted(self, functions: list[Function]) -> Reach:
        """In which these are known only by their place in the list."""
        other = Reach(self.declarations, self.contract, self.file, self.salt)
        other.slots, other.layout = self.slots, self.layout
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
        missing = [base for base in bases if isinstance(base, str) and not names.INTERFACE_NAME.match(base)]
        # With how many bases come before each, since that decides what `super` means.
        heirs = [
            sum(isinstance(each, Contract) and each.node.kind == "contract" for each in bases[: bases.index(base)])
            for base in missing
        ]
        return [
            f"{base} {origins.get(base)} {self.slots.get(base)} {at}" for base, at in zip(missing, heirs, strict=True)
        ]

    @cached_property
    def _built_with(self) -> list[File]:
        """One compiler builds a file and all that it imports, which matters where its pragma leaves a choice."""

        def imports(file: File) -> Iterator[File]:
            return filter(None, (file.program.imported(file, each.path) for each in file.unit.imports))

        is_open = self.file.has_open_pragma
        return [file for file in (closure({self.file}, imports) if is_open else [self.file]) if not self.is_model(file)]

    @cached_property
    def version(self) -> tuple[int, int]:
        """The newest that the pragmas allow."""
        return min(file.version for file in self._built_with)

    @cached_property
    def may_wrap(self) -> bool:
        """The pragmas also allow a compiler that does not check arithmetic."""
        pragmas = [file.unit.version for file in self._built_with if file.unit.version]
        is_old_enough = bool(pragmas) and all(map(_BEFORE_0_8.search, pragmas))
        return (
            self.version >= (0, 8)
            and is_old_enough
            and not any(b"unchecked" in file.text.data for file in self._built_with)
        )

    @cached_property
    def checks_answers(self) -> bool:
        """Before 0.8, whether decoding refuses dirty bits depends on a pragma."""
        return self.version >= (0, 8) or bool(_NEW_CODER.search(self.file.text.data))

    def namesakes(self, caller: Function | None, name: str) -> list[str]:
        """The keys of the functions on disk that a call of this name might run after all."""
        near = self.closure(caller) if caller else ()
        return sorted(self.key(f) for f in near if isinstance(f, Function) and f.name == name and f is not caller)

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
        running: list[Declared] = []
        for each in facts.virtual:
            override = (contract.dispatch(each) if each.contract in contract.order else None) or each
            running += (
                [override]
                if override is each or _written(override) == _written(each)
                else contract.definitions_of(each.name)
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
            kinds = [
                each
                for each in (*found, self.contract)
                if isinstance(each, Contract | Struct | nodes.ValueType | nodes.Enum)
            ]
            pending = list({each for kind in kinds for each in self._members(kind, members)} - found)
            found.update(pending)
        return found

    def _members(self, kind: Contract | Struct | nodes.ValueType | nodes.Enum, wanted: set[str]) -> Iterator[Declared]:
        if not isinstance(kind, Contract):
            name = kind.node.name if isinstance(kind, Struct) else kind.name
            for owner, using in self.file.program.global_usings.get(name, ()):
                yield from _attached(owner, using, wanted)
            return
        if kind.node.kind != "library":
            yield from map(Header, kind.functions if "interfaceId" in wanted else ())
            exposed = _exposed(kind)
            yield from (header for name in wanted.intersection(exposed) for header in exposed[name])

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
            layout = self.layout and not _RAW_STORAGE.isdisjoint(facts(declared).words) and self.layout
            usings = (
                self.file.program.global_usings.get(declared.name, ()) if isinstance(declared, nodes.ValueType) else ()
            )
            operators = [using.operators for _, using in usings]
            self._signs[declared] = _hash(
                facts(declared).digest, leads_to, slot, is_unread and self.salt, layout, operators
            )
        return self._signs[declared]

    def key(self, start: Declared) -> str:
        if start not in self._keys:
            signs = sorted(map(self.sign, self.closure(start)))
            own = self._deployment.digest if isinstance(start, Contract) else self.sign(start)
            self._keys[start] = _hash(
                own, signs, self.version, self.may_wrap, self.checks_answers, self._missing_bases, self.salt
            )
        return self._keys[start]

    def _code(self, function: Function) -> list[list[str]]:
        return [self._facts(each).words for each in self.closure(function) if isinstance(each, Function)]

    def mentions(self, function: Function, word: str) -> bool:
        return any(word in words for words in self._code(function))

    def only_reads(self, modifier: Function) -> bool:
        """A modifier declares no mutability, so this goes by what it calls."""
        body, calls = modifier.node.body, (each for each in self.edges(modifier) if isinstance(each, Function))
        acts = not body or _assigned(modifier) or inside(body, nodes.Emit) or self._facts(modifier).members - {"sender"}
        return not acts and all(each.is_view for each in calls)

    def may_change(self, variable: Variable, *, surely: bool) -> bool:
        """Whether a call back could write it. `surely` leaves out set-ups, and code that is not read."""
        if (
            not (self.contract and self.contract.is_deployable)
            or variable.type.is_reference
            or variable.type.kind == "unknown"
        ):
            return True
        can = variable.name in self._written_by[surely] or (not surely and self._writes_anywhere)
        self.rests_on_others |= not can
        return can

    @cached_property
    def _written_by(self) -> list[set[str]]:
        """The names that any entry point assigns, and those that any but an initializer does."""
        entries = self.contract.entries if self.contract else []
        lasting = [
            f for f in entries if not any(names.INITIALIZER_NAME.match(each.path[-1]) for each in f.node.modifiers)
        ]
        code = ([f for f in self.closure_of(own) if isinstance(f, Function)] for own in (entries, lasting))
        return [{name for function in functions for name in _assigned(function)} for functions in code]

    @cached_property
    def _writes_anywhere(self) -> bool:
        assert self.contract
        if self.contract.has_missing_base or any(
            self.is_model(base) and base.node.kind == "contract" for base in self.contract.order
        ):
            return True
        return not all(
            _RAW_STORAGE.isdisjoint(self._facts(each).words) for each in self.closure_of(self.contract.entries)
        )

    def uses_raw_memory(self, function: Function) -> bool:
        return not self.is_model(function.scope) and not all(map(_RAW_MEMORY.isdisjoint, self._code(function)))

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
