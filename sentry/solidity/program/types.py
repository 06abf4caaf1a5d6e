"""Resolved types. A name whose definition is not on disk has the kind `unknown` and keeps its name."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentry.solidity.program.symbols import Contract, Struct


class Type:
    __slots__ = ("bits", "contract", "element", "fixed_length", "is_integer", "is_reference", "kind", "name", "struct")

    def __init__(
        self,
        kind: str,
        name: str,
        *,
        bits: int = 0,
        element: Type | None = None,
        fixed_length: bool = False,
        contract: Contract | None = None,
        struct: Struct | None = None,
    ) -> None:
        # uint, int, literal, address, bool, word, bytes, array, mapping, struct, contract, enum, function or unknown
        self.kind = kind
        self.name = name
        self.bits = bits
        self.element = element  # of an array, or a mapping's value
        self.fixed_length = fixed_length
        self.contract = contract
        self.struct = struct
        self.is_integer = kind in ("uint", "int", "literal")
        self.is_reference = kind in ("array", "mapping", "struct", "bytes")

    @property
    def is_account(self) -> bool:
        """An address or a contract. A missing type is nearly always an interface."""
        return self.kind in ("address", "contract") or (self.kind == "unknown" and self.name != UNKNOWN.name)

    @property
    def is_dynamic(self) -> bool:
        return self.kind == "bytes" or (self.kind == "array" and not self.fixed_length)

    def fit(self, wanted: Type) -> int:
        """How well a value of this type suits a parameter: 2 exactly, 1 possibly, 0 not at all."""
        if self.name == wanted.name:
            return 2
        if "unknown" in (self.kind, wanted.kind):
            return 1
        if self.kind == "literal":
            return int(wanted.kind in ("uint", "int", "word", "address"))
        if self.kind == "contract":
            return int(wanted.kind in ("contract", "address"))
        if self.kind == "bytes":
            return int(wanted.kind in ("bytes", "word"))
        return int(self.kind == wanted.kind and self.kind not in ("struct", "enum") and self.bits <= wanted.bits)


@cache
def elementary(name: str) -> Type:
    for prefix, kind, unit in (("uint", "uint", 1), ("int", "int", 1), ("bytes", "word", 8)):
        size = name.removeprefix(prefix)
        if size.isdigit():
            return Type(kind, name, bits=int(size) * unit)
    if name in ("bytes", "string"):
        return Type("bytes", name)
    return Type(name if name in ("address", "bool") else "unknown", name)


UNKNOWN = Type("unknown", "?")
COMPUTED = Type("unknown", "?")  # by code that is not on disk, from numbers alone
LITERAL = Type("literal", "literal")
FUNCTION = Type("function", "function")
UINT = elementary("uint256")
ADDRESS = elementary("address")
BOOL = elementary("bool")
WORD = elementary("bytes32")
BYTES = elementary("bytes")
