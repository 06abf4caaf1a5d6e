"""Types with all that decides a value: bounds, lengths, keys, and what a value type wraps."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sentry.changes.behaviour.terms.term import LONGEST, WORD_MAX
from sentry.solidity.program.symbols import Contract, File, Scope, Struct, Symbol
from sentry.solidity.storage.constants import number_of
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names
from sentry.support.lazy import cached_property


class Field(NamedTuple):
    name: str
    type: Type
    shared_name: str  # the same in both versions


class Type:
    """The kind is uint, int, address, contract, bool, fixed_bytes, enum, value (user-defined), function, bytes, array,
    mapping, struct, length or unknown (not on disk)."""

    def __init__(self, kind: str, name: str, low: int = 0, high: int = WORD_MAX) -> None:
        self.kind, self.name, self.low, self.high = kind, name, low, high
        self.bits = -(-(high - low).bit_length() // 8) * 8 or 8
        self.is_reference = kind in ("bytes", "array", "mapping", "struct")
        self.is_integer = kind in ("uint", "int")
        self.definition: Contract | Struct | nodes.Enum | nodes.ValueType | None = None
        self.detail = ""  # where a missing type comes from; the room of a struct, where storage is matched by slot
        self.length: int | None = None  # of a fixed array
        self.parts: tuple[Type, ...] = ()  # what an array or a value type holds; a mapping's key and value
        self.read_fields: Callable[[], list[Field]] = list

    @cached_property
    def fields(self) -> list[Field]:
        return self.read_fields()

    @property
    def element(self) -> Type:
        return self.parts[-1]

    @property
    def plain(self) -> Type:
        return self.element if self.kind == "value" else self

    @property
    def is_flat(self) -> bool:
        """In memory, it holds no pointer."""
        return not any(part.is_reference for part in (*self.parts, *(field.type for field in self.fields)))

    def is_same(self, other: Type) -> bool:
        if self.kind != other.kind or self.length != other.length:
            return False
        if self.kind in ("array", "mapping"):
            return all(ours.is_same(theirs) for ours, theirs in zip(self.parts, other.parts, strict=True))
        return self.definition is other.definition and (self.definition is not None or self.name == other.name)

    def holds(self, other: Type, depth: int = 0) -> bool:
        """Whether it is the other, or may have one among its parts."""
        parts = [field.type for field in self.fields] if self.kind == "struct" else self.parts[-1:]
        is_it = depth > 20 or self.kind == "unknown" or self.is_same(other)
        return is_it or any(part.holds(other, depth + 1) for part in parts if not part.plain.is_integer)

    def converts_to(self, wanted: Type) -> bool:
        """Implicitly. A type that is not on disk might."""
        if "unknown" in (self.kind, wanted.kind):
            return self.kind != wanted.kind or self.name == wanted.name or "?" in (self.name, wanted.name)
        if self.is_integer and wanted.is_integer:
            return wanted.low <= self.low and self.high <= wanted.high
        if self.kind == wanted.kind == "fixed_bytes":
            return self.bits <= wanted.bits
        if self.kind == wanted.kind == "contract" and isinstance(self.definition, Contract):
            return wanted.definition in self.definition.order or self.definition.has_missing_base
        return self.is_same(wanted) or (self.kind == wanted.kind == "contract" and self.definition is None)

    def spelled(self, name: Callable[[str], str] = str) -> str:
        """With the key and the value of a mapping, which its own name leaves out."""
        parts = " ".join(part.spelled(name) for part in self.parts)
        return f"{self.kind}({parts}){self.length}" if self.kind in ("mapping", "array") else name(self.name)

    def abi_name(self, depth: int = 0) -> str:
        if self.kind == "struct" and depth < 20:
            return f"({','.join(field.type.abi_name(depth + 1) for field in self.fields)})"
        if self.kind == "array":
            return f"{self.element.abi_name(depth + 1)}[{'' if self.length is None else self.length}]"
        return {"contract": "address", "enum": "uint8"}.get(self.kind, self.plain.name)


@cache
def elementary(name: str) -> Type:
    for prefix, kind in (("uint", "uint"), ("int", "int"), ("bytes", "fixed_bytes")):
        if (digits := name.removeprefix(prefix)).isdigit():
            span = 1 << int(digits) * (8 if prefix == "bytes" else 1)
            return Type(kind, name, -span // 2, span // 2 - 1) if kind == "int" else Type(kind, name, 0, span - 1)
    if name in ("bytes", "string"):
        return Type("bytes", name)
    highs = {"address": 2**160 - 1, "bool": 1}
    return Type(name, name, 0, highs[name]) if name in highs else Type("unknown", name)


def array_of(element: Type, length: int | None) -> Type:
    array = Type("array", f"{element.name}[{'' if length is None else length}]")
    array.parts, array.length = (element,), length
    return array


def smallest_for(value: int) -> Type | None:
    bits = max(8, -(-(value.bit_length() if value >= 0 else (~value).bit_length() + 1) // 8) * 8)
    return elementary(f"{'u' * (value >= 0)}int{bits}") if bits <= 256 else None


UINT, INT, ADDRESS, BOOL = map(elementary, ("uint256", "int256", "address", "bool"))
BYTES, STRING, BYTES32, BYTES4, BYTE = map(elementary, ("bytes", "string", "bytes32", "bytes4", "bytes1"))
LENGTH = Type("length", "uint256", 0, LONGEST)
FUNCTION = Type("function", "function")
UNKNOWN = Type("unknown", "?")


class Types:
    """Of one version."""

    def __init__(
        self,
        field_names: Callable[[Struct], Sequence[str]],
        room: Callable[[Struct], str],
        origins: Callable[[File], Mapping[str, str]],
    ) -> None:
        self._field_names, self._room, self._origins = field_names, room, origins
        self._known: dict[object, Type] = {}

    def of(self, node: nodes.TypeName | None, scope: Scope) -> Type:
        if isinstance(node, nodes.ElementaryType):
            return elementary(node.name)
        if node not in self._known:
            self._known[node] = self._resolved(node, scope)
        return self._known[node]

    def _resolved(self, node: nodes.TypeName | None, scope: Scope) -> Type:
        match node:
            case nodes.NamedType():
                return self.named(scope.follow_type(node.path), ".".join(node.path), scope)
            case nodes.ArrayType():
                length = number_of(node.length, scope) if node.length else None
                return UNKNOWN if node.length and length is None else array_of(self.of(node.element, scope), length)
            case nodes.MappingType():
                mapping = Type("mapping", "mapping")
                mapping.parts = self.of(node.key, scope), self.of(node.value, scope)
                return mapping
            case nodes.FunctionType():
                return FUNCTION
        return UNKNOWN

    def named(self, symbol: Symbol | None, name: str, scope: Scope) -> Type:
        if not isinstance(symbol, Contract | Struct | nodes.Enum | nodes.ValueType):
            is_interface = "." not in name and names.INTERFACE_NAME.match(name)
            missing = Type("contract", name, 0, ADDRESS.high) if is_interface else Type("unknown", name)
            missing.detail = self._origins(scope.file).get(name.partition(".")[0], "")
            return missing
        if symbol not in self._known:
            self._known[symbol] = made = self._defined(symbol, scope)
            made.definition = symbol
        return self._known[symbol]

    def _defined(self, symbol: Contract | Struct | nodes.Enum | nodes.ValueType, scope: Scope) -> Type:
        if isinstance(symbol, Contract):
            return Type("contract", symbol.name, 0, ADDRESS.high)
        if isinstance(symbol, nodes.Enum):
            return Type("enum", symbol.name, 0, max(len(symbol.members) - 1, 0))
        if isinstance(symbol, nodes.ValueType):
            underlying = self.of(symbol.underlying, scope)
            value = Type("value", symbol.name, underlying.low, underlying.high)
            value.parts = (underlying,)
            return value
        struct = Type("struct", symbol.node.name)
        struct.detail = self._room(symbol)
        struct.read_fields = lambda: [
            Field(field.name, self.of(field.type, symbol.scope), shared)
            for field, shared in zip(symbol.node.fields, self._field_names(symbol), strict=False)
        ]
        return struct
