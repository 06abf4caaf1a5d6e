"""How much room a type takes in storage, and where a list of variables comes to lie."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.symbols import Contract, Scope, Struct
from sentry.solidity.storage.code import code_of
from sentry.solidity.storage.constants import number_of
from sentry.solidity.storage.contexts import Context, spelling_of
from sentry.solidity.storage.usage import usage, users_of
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names
from sentry.support.lazy import cached_property, pattern

WORD = 32
_FIXED_POINT = pattern(r"u?fixed(\d*)(?:x\d+)?$")


class Unknown(NamedTuple):
    """Room that is taken by code that is not on disk. It is the same wherever the name is."""

    name: str
    certain: bool = True  # that it takes any
    least: int = 0  # slots, where its library shows that
    most: int | None = None


class Position(NamedTuple):
    """So many bytes from the start, and the unknown room that lies before."""

    at: int = 0
    after: tuple[Unknown, ...] = ()  # sorted

    @property
    def slot(self) -> int:
        return self.at // WORD

    @property
    def offset(self) -> int:
        return self.at % WORD

    def aligned(self) -> Position:
        return Position(self.at + -self.at % WORD, self.after)

    def plus(self, size: Position) -> Position:
        return Position(self.at + size.at, tuple(sorted(self.after + size.after)) if size.after else self.after)


class Shape:
    """A type as storage sees it. The kind is value, enum, bytes, array, mapping, struct or unknown."""

    def __init__(self, kind: str, label: str, size: int = WORD, *, holds: str = "") -> None:
        self.kind, self.label = kind, label
        self.holds = holds or label  # the same for two value types whose bits mean the same
        self._size = size
        self.key: Shape | None = None
        self.element: Shape | None = None
        self.length: int | str | None = None  # of a fixed array; as written, if it cannot be worked out
        self.enum: nodes.Enum | None = None
        self.sized_by: nodes.ValueType | nodes.StateVariable | None = None  # its declaration, or its length's constant
        self.struct: Struct | None = None
        self._measuring = False

    @cached_property
    def fields(self) -> list[Field]:
        return placed(_declared(self.struct)) if self.struct else []

    @property
    def packs(self) -> bool:
        return self.kind in ("value", "enum")

    @cached_property
    def size(self) -> Position:
        if self.kind == "unknown" or isinstance(self.length, str) or self._measuring:
            return Position(0, (Unknown(self.label),))
        if self.struct:
            self._measuring = True  # a struct that holds itself does not compile
            fields, self._measuring = self.fields, False
            return fields[-1].end.aligned() if fields else Position(WORD)
        if self.length is None or self.element is None:
            return Position(self._size)
        each = self.element.size
        if each.after:
            return Position(
                each.at * self.length, tuple(u._replace(name=f"{self.length} {u.name}") for u in each.after)
            )
        if self.element.packs:
            return Position(-(-self.length // (WORD // each.at)) * WORD)
        return Position(each.at * self.length)


class Field(NamedTuple):
    """A state variable, a struct's member, or a whole base whose source is missing."""

    name: str
    shape: Shape
    scope: Scope
    node: nodes.Node
    position: Position = Position()
    room: Unknown | None = None  # of a missing base
    gives_room: bool = False  # padding, which the next version takes from

    @property
    def owner(self) -> str:
        return self.scope.name if isinstance(self.scope, Contract) else ""

    @property
    def end(self) -> Position:
        return self.position.plus(Position(0, (self.room,)) if self.room else self.shape.size)

    @property
    def is_gap(self) -> bool:
        """Reserved for later versions: a row of slots that no code uses."""
        if self.room or self.gives_room:
            return self.gives_room or self.shape.label == "gap"
        if names.RETIRED_VARIABLE.search(self.name) or not (self.shape.packs or self.shape.length is not None):
            return False
        if names.STORAGE_GAP.search(self.name):  # a getter of it is then no use
            return not users_of(self.scope, self.node)
        return self.shape.length is not None and self.is_unused(if_unseen=False)

    def is_unused(self, *, if_unseen: bool) -> bool:
        """`if_unseen` is the answer where the code that would use it is not on disk."""
        used = usage(self.scope, self.node)
        return if_unseen if used is None else not used


def placed(fields: Iterable[Field], start: Position | None = None) -> list[Field]:
    laid_out, position = [], start or Position()
    for field in fields:
        if not field.shape.packs or position.offset + field.shape.size.at > WORD:
            position = position.aligned()
        laid_out.append(field._replace(position=position))
        position = laid_out[-1].end
    return laid_out


def _declared(struct: Struct) -> list[Field]:
    return [Field(each.name, shape_of(each.type, struct.scope), struct.scope, each) for each in struct.node.fields]


def struct_shape(struct: Struct) -> Shape:
    """One for each struct, so that a recursive type ends."""
    shapes: dict[Struct, Shape] = vars(struct.scope).setdefault("_shapes", {})
    if struct not in shapes:
        shapes[struct] = Shape("struct", struct.node.name)
        shapes[struct].struct = struct
    return shapes[struct]


def shape_of(node: nodes.TypeName | None, scope: Scope) -> Shape:
    match node:
        case nodes.ElementaryType():
            return _elementary(node, scope)
        case nodes.NamedType():
            return _named(node, scope)
        case nodes.ArrayType():
            element = shape_of(node.element, scope)
            length: int | str | None = None if node.length is None else number_of(node.length, scope)
            if node.length and length is None:
                length = spelling_of(node.length, Context(scope))
            array = Shape("array", f"{element.label}[{'' if length is None else length}]")
            array.element, array.length = element, length
            constant = Context(scope).constant(node.length) if node.length else None
            array.sized_by = constant.node if constant else None
            return array
        case nodes.MappingType():
            key, value = shape_of(node.key, scope), shape_of(node.value, scope)
            mapping = Shape("mapping", f"mapping({key.label} => {value.label})")
            mapping.key, mapping.element = key, value
            return mapping
        case nodes.FunctionType():
            # The types of its parameters can be function types too.
            text, count = code_of(scope.file, node), 1
            while count:
                text, count = re.subn(r"\([^()]*\)", " ", text)
            external = "external" in text.split()
            return Shape("value", "function external" if external else "function", 24 if external else 8)
    return Shape("unknown", "?")


def _elementary(node: nodes.ElementaryType, scope: Scope) -> Shape:
    declared = scope.type_of(node)
    if declared.kind == "bytes":
        return Shape("bytes", node.name)
    if fixed := _FIXED_POINT.match(node.name):
        return Shape("value", node.name, int(fixed[1] or 128) // 8 or 1)
    return Shape("value", node.name, min(WORD, declared.bits // 8) or (20 if node.name == "address" else 1))


def _named(node: nodes.NamedType, scope: Scope) -> Shape:
    name = node.path[-1]
    symbol = scope.follow(node.path)
    if isinstance(symbol, Struct) and not symbol.scope.file.path.startswith(KNOWN_PREFIX):
        return struct_shape(symbol)
    if isinstance(symbol, nodes.Enum):
        enum = Shape("enum", name, 1 if len(symbol.members) <= 256 else 2)
        enum.enum = symbol
        return enum
    if isinstance(symbol, nodes.ValueType) and isinstance(symbol.underlying, nodes.ElementaryType):
        underlying = _elementary(symbol.underlying, scope)
        shape = Shape("value", name, underlying.size.at, holds=underlying.holds)
        shape.sized_by = symbol
        return shape
    if isinstance(symbol, Contract) or (symbol is None and names.INTERFACE_NAME.match(name)):
        return Shape("value", name, 20, holds="address")
    # A model's struct has only the members that the analysis needs, so its size is not known either.
    return Shape("unknown", name)
