"""What names refer to: files, contracts and their members, resolved when first asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from sentry.solidity.program import inheritance, types
from sentry.solidity.program.types import Type
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names
from sentry.support.lazy import cached_property, pattern
from sentry.support.text import COMMENT_OR_STRING

if TYPE_CHECKING:
    from sentry.solidity.program.project import Program
    from sentry.support.text import Text

Symbol: TypeAlias = "File | Contract | Struct | Variable | list[Function] | nodes.Enum | nodes.ValueType | Signal"
_MAY_GIVE_CALLER = pattern(rb"(?i)sender|caller|assembly|\(")
_MAY_CHECK = pattern(rb"throw|revert|assembly|(?<![.\w])(?!payable|address)[a-z_]\w*\s*\(")
_LONG_PURE_BYTES = 2500
_LONG_ASSEMBLY_BYTES = 250


class Signal:
    """The events or errors of one name in one scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope


class Struct:
    def __init__(self, node: nodes.Struct, scope: Scope) -> None:
        self.node, self.scope = node, scope
        self.type = Type("struct", node.name, struct=self)

    @cached_property
    def fields(self) -> dict[str, Type]:
        return {field.name: self.scope.type_of(field.type) for field in self.node.fields}


class Variable:
    """A state variable or a constant."""

    def __init__(self, node: nodes.StateVariable, scope: Scope) -> None:
        self.node, self.scope, self.name = node, scope, node.name

    @cached_property
    def type(self) -> Type:
        return self.scope.type_of(self.node.type)


class Function:
    """A function or a modifier."""

    def __init__(self, node: nodes.Function, scope: Scope, *, in_assembly: bool = False) -> None:
        self.node, self.scope = node, scope
        self.name, self.file = node.name, scope.file
        self.contract = scope if isinstance(scope, Contract) else None
        self.in_assembly = in_assembly
        self.has_body = node.convert_body is not None
        self.in_library = self.contract is None or self.contract.node.kind == "library"
        self.is_view = node.mutability in ("view", "pure")
        exposed = node.visibility in ("public", "external") and node.kind not in ("modifier", "constructor")
        self.is_entry = exposed and self.has_body and not self.in_library

    @cached_property
    def parameter_types(self) -> list[Type]:
        return [self.scope.type_of(parameter.type) for parameter in self.node.parameters]

    @cached_property
    def return_types(self) -> list[Type]:
        return [self.scope.type_of(result.type) for result in self.node.returns]

    @cached_property
    def signature(self) -> str:
        if self.node.kind != "function":
            return self.name
        return f"{self.name}({','.join([parameter.name for parameter in self.parameter_types])})"

    @property
    def is_synthetic(self) -> bool:
        """Stands for the state variables' initial values."""
        return self.node.header_end == self.node.start

    @cached_property
    def lines_of_code(self) -> int:
        code = COMMENT_OR_STRING.sub(
            lambda found: b"\n" * found[0].count(b"\n") if found[0].startswith(b"/") else found[0],
            self.file.text.data[self.node.start : self.node.end],
        )
        return sum(bool(line.strip()) for line in code.split(b"\n"))

    @cached_property
    def is_formula(self) -> bool:
        """Pure, and too bulky to be worth following from each of its callers."""
        size = self.node.end - self.node.start
        if self.node.mutability != "pure" or not (self.node.parameters or size > _LONG_PURE_BYTES):
            return False
        bulky = size > _LONG_PURE_BYTES or (size > _LONG_ASSEMBLY_BYTES and self.mentions(b"assembly"))
        return (self.file.is_dependency or bulky) and not self.mentions(b"recover")

    @cached_property
    def belies_name(self) -> bool:
        """The project's own function has a well-known helper's name, and plainly lacks what that name promises."""
        if self.name not in names.PROMISING_HELPERS or self.file.is_dependency or not self.has_body:
            return False
        body = COMMENT_OR_STRING.sub(b" ", self.file.text.data[self.node.body_start : self.node.end])
        if self.name in names.SENDER_FUNCTIONS:
            return not _MAY_GIVE_CALLER.search(body)
        wraps = names.SAFE_MATH.get(self.name) in ("+", "-", "*") and (
            self.file.version < (0, 8) or b"unchecked" in body
        )
        calls = (self.name, len(self.node.parameters)) in names.TOKEN_WRAPPERS or self.name in names.ETHER_WRAPPERS
        return (wraps or calls) and not _MAY_CHECK.search(body)

    def mentions(self, word: bytes) -> bool:
        return self.file.text.data.find(word, self.node.start, self.node.end) >= 0


class Scope:
    """A file or a contract."""

    file: File
    definitions: nodes.Definitions

    def lookup(self, name: str) -> Symbol | None:
        raise NotImplementedError

    def member(self, name: str) -> Symbol | None:
        """What `Scope.name` means."""
        raise NotImplementedError

    @cached_property
    def functions(self) -> list[Function]:
        return [Function(node, self) for node in self.definitions.functions]

    @cached_property
    def variables(self) -> list[Variable]:
        return [Variable(node, self) for node in self.definitions.variables]

    @cached_property
    def declared(self) -> dict[str, Symbol]:
        own = self.definitions
        overloads: dict[str, list[Function]] = {}
        for function in self.functions:
            overloads.setdefault(function.name, []).append(function)
        return {
            **{node.name: Signal(self) for node in own.signals},
            **{node.name: Struct(node, self) for node in own.structs},
            **{node.name: node for node in own.enums},
            **{node.name: node for node in own.value_types},
            **{variable.name: variable for variable in self.variables},
            **overloads,
        }

    def follow(self, path: Sequence[str]) -> Symbol | None:
        found = self.lookup(path[0])
        for name in path[1:]:
            found = found.member(name) if isinstance(found, Scope) else None
        return found

    def signals_named(self, name: str) -> list[tuple[Scope, nodes.Signal]]:
        """With the scope that declares each. Events can be overloaded."""
        if not isinstance(found := self.lookup(name), Signal):
            return []
        owners = self.order if isinstance(self, Contract) and found.scope in self.order else (found.scope,)
        return [(owner, each) for owner in owners for each in owner.definitions.signals if each.name == name]

    def type_of(self, node: nodes.TypeName | None) -> Type:
        if type(node) is nodes.ElementaryType:
            return types.elementary(node.name)
        match node:
            case nodes.NamedType():
                symbol = self.follow_type(node.path)
                if symbol is None and len(node.path) > 1:
                    return Type("struct", node.path[-1])  # a missing library's own type, not an interface
                return type_named(symbol, node.path[-1])
            case nodes.ArrayType():
                element = self.type_of(node.element)
                return Type("array", element.name + "[]", element=element, fixed_length=node.length is not None)
            case nodes.MappingType():
                value = self.type_of(node.value)
                return Type("mapping", f"mapping({value.name})", element=value)
            case nodes.FunctionType():
                return types.FUNCTION
        return types.UNKNOWN

    def follow_type(self, path: Sequence[str]) -> Symbol | None:
        """Like `follow`, but it passes over functions, whose signatures are made of types themselves."""
        found = self.type_member(path[0]) or self.file.lookup(path[0])
        for name in path[1:]:
            found = found.type_member(name) if isinstance(found, Scope) else None
        return found

    def type_member(self, name: str) -> Symbol | None:
        return self.member(name)


def type_named(symbol: Symbol | None, name: str) -> Type:
    if isinstance(symbol, Contract | Struct):
        return symbol.type
    if isinstance(symbol, nodes.Enum):
        return Type("enum", name, bits=8)
    if isinstance(symbol, nodes.ValueType):
        return Type("word", name, bits=256)
    return Type("unknown", name)


class File(Scope):
    def __init__(self, program: Program, path: str, text: Text, unit: nodes.SourceUnit) -> None:
        self.program, self.path, self.text, self.unit = program, path, text, unit
        self.file, self.definitions = self, unit
        self.is_dependency = path not in program.own_files
        self.contracts = [Contract(node, self) for node in unit.contracts]
        self._contracts_by_name = {contract.name: contract for contract in self.contracts}
        self._found: dict[str, Symbol | None] = {}
        self._in_reach: tuple[set[str], bool] | None = None  # every name, and whether an import leads nowhere

    @cached_property
    def version(self) -> tuple[int, int]:
        """The language version as (0, minor). An open range counts as the newest that it allows."""
        pragma = self.unit.version
        bounds = [(sign, int(minor), int(patch or 0)) for sign, minor, patch in _BOUND.findall(pragma)]
        ceilings = [minor - (sign == "<" and not patch) for sign, minor, patch in bounds if not sign.startswith(">")]
        if ceilings:
            return 0, max(ceilings)
        return (0, 4) if _ONLY_BEFORE_05.search(self.text.data) else (0, 8)

    @property
    def has_open_pragma(self) -> bool:
        return ">" in self.unit.version or "||" in self.unit.version or not self.unit.version

    @cached_property
    def uses_solmate(self) -> bool:
        return b"solmate" in self.text.data

    @cached_property
    def may_delegate(self) -> bool:
        return not self.is_dependency and b"elegate" in self.text.data and bool(_DELEGATES.search(self.text.data))

    @cached_property
    def value_types(self) -> set[str]:
        """The names that it wraps or has a library for, and never converts to."""
        data = self.text.data
        found = _VALUE_TYPE.findall(data) if _SIGN_OF_VALUE_TYPE.search(data) else []
        converted = set(_CONVERSION.findall(data)) if found else set()
        return {name.decode() for name in found if name not in converted}

    @cached_property
    def all_functions(self) -> list[Function]:
        """The free ones, then those of each contract."""
        return [function for scope in (self, *self.contracts) for function in scope.functions]

    @cached_property
    def positions(self) -> dict[Function | Contract, int]:
        """In `all_functions` or `contracts`. Unlike a name, it is unique, and it outlasts an edit to a body."""
        lists: tuple[Sequence[Function | Contract], ...] = self.all_functions, self.contracts
        return {each: at for listed in lists for at, each in enumerate(listed)}

    def lookup(self, name: str) -> Symbol | None:
        if name not in self._found:
            self._found[name] = self._search(name)
        return self._found[name]

    member = lookup

    @cached_property
    def _names(self) -> list[str]:
        imported = (name for each in self.unit.imports for name in (each.alias, *each.symbols))
        return [*self._contracts_by_name, *self.declared, *imported]

    def _search(self, name: str) -> Symbol | None:
        pending, seen, incomplete = [(self, name)], set(), False
        if self._in_reach and name not in self._in_reach[0]:
            pending, incomplete = [], self._in_reach[1]
        for file, wanted in pending:
            if (file, wanted) in seen:
                continue
            seen.add((file, wanted))
            if found := file._contracts_by_name.get(wanted) or file.declared.get(wanted):
                return found
            for statement in file.unit.imports:
                if statement.alias == wanted:
                    return self.program.imported(file, statement.path)
                if not statement.alias and (wanted in statement.symbols or not statement.symbols):
                    if other := self.program.imported(file, statement.path):
                        pending.append((other, statement.symbols.get(wanted, wanted)))
                    else:
                        incomplete = True
        if pending and not self._in_reach:  # most names that are not found are locals, and there are many
            known = {each for file, _ in pending for each in file._names}
            self._in_reach = None if name in known else (known, incomplete)
        # A remapping that only the build knows can hide one of the project's own contracts.
        if not incomplete:
            return None
        return self.program.only_contract_named(name, self) or self.program.imported_later(name, self)


_DELEGATES = pattern(rb"[dD]elegate_?[cC]all|\b_delegate\(")
_SIGN_OF_VALUE_TYPE = pattern(rb"wrap\b|Lib(?:rary)?\b")
_VALUE_TYPE = pattern(rb"([A-Z](?<!\w.)\w*?)(?:\.(?:un)?wrap|Lib(?:rary)?)\b")
_CONVERSION = pattern(rb"([A-Z](?<!\w.)\w*+)\(")
_BOUND = pattern(r"([<>]=?|[\^~=]?)\s*v?0\.(\d+)(?:\.(\d+))?")
_ONLY_BEFORE_05 = pattern(rb"\bthrow\s*;|\)\s*(?:public\s+)?constant\b|\bvar\s+\w+\s*=|\.call\.value\(")


class Contract(Scope):
    def __init__(self, node: nodes.Contract, file: File) -> None:
        self.node, self.file, self.name = node, file, node.name
        self.definitions = node
        self.type = Type("contract", node.name, contract=self)
        self._order: tuple[Contract, ...] | None = None
        self._members: dict[str, Symbol | None] = {}
        self._overrides: dict[tuple[Function, Contract | None], Function | None] = {}

    @cached_property
    def bases(self) -> list[Contract]:
        found = (self.file.follow(base.path) for base in self.node.bases)
        return [base for base in found if isinstance(base, Contract) and base is not self]

    @property
    def order(self) -> tuple[Contract, ...]:
        """This contract and its bases, most derived first."""
        if self._order is None:
            self._order = (self,)  # what a cycle sees
            bases = self.bases[::-1]
            above = bases[0].order if len(bases) == 1 else inheritance.merge([*(b.order for b in bases), bases])
            self._order = (self, *above) if self not in above else tuple(dict.fromkeys((self, *above)))
        return self._order

    @cached_property
    def has_missing_base(self) -> bool:
        return any(len(contract.bases) < len(contract.node.bases) for contract in self.order)

    @cached_property
    def _declarers(self) -> dict[str, list[Symbol]]:
        table: dict[str, list[Symbol]] = {}
        for contract in self.order:
            for name, symbol in contract.declared.items():
                table.setdefault(name, []).append(symbol)
        return table

    def member(self, name: str) -> Symbol | None:
        if name not in self._members:
            own = self.declared.get(name)
            found = [own] if own and not isinstance(own, list) else self._declarers.get(name)
            if found and isinstance(found[0], list):
                overloads: dict[str, Function] = {}
                for function in self.definitions_of(name):
                    overloads.setdefault(function.signature, function)
                self._members[name] = list(overloads.values())
            else:
                self._members[name] = found[0] if found else None
        return self._members[name]

    def lookup(self, name: str) -> Symbol | None:
        return self.member(name) or self.file.lookup(name)

    def definitions_of(self, name: str) -> Iterator[Function]:
        for symbol in self._declarers.get(name, ()):
            if isinstance(symbol, list):
                yield from symbol

    def dispatch(self, function: Function, *, after: Contract | None = None) -> Function | None:
        """The override that runs when this is the deployed contract; with `after`, the one that `super` means."""
        if function.node.visibility == "private":
            return function
        if (function, after) not in self._overrides:
            skipped = self.order[: self.order.index(after) + 1] if after in self.order else ()
            bodies = (each for each in self.definitions_of(function.name) if each.has_body)
            alike = (each for each in bodies if each.signature == function.signature and each.contract not in skipped)
            self._overrides[function, after] = next(alike, None)
        return self._overrides[function, after]

    @cached_property
    def entries(self) -> list[Function]:
        """The functions that a transaction can call."""
        found: dict[str, Function] = {}
        for contract in self.order:
            for function in contract.functions:
                if function.is_entry:
                    found.setdefault(function.signature, function)
        return list(found.values())

    @cached_property
    def constructor(self) -> Function | None:
        return next((function for function in self.functions if function.node.kind == "constructor"), None)

    @property
    def is_deployable(self) -> bool:
        return self.node.kind == "contract" and not self.node.abstract

    def has_function(self, *names: str) -> bool:
        return any(name in self._declarers for name in names)

    def type_member(self, name: str) -> Symbol | None:
        return next((s for s in self._declarers.get(name, ()) if not isinstance(s, list | Variable)), None)
