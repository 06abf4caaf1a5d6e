"""Storage locations: a variable, a field path and the value of each key."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import TypeVar

from sentry.flow.trace import remembered_by
from sentry.flow.values import STORAGE, Value
from sentry.program.symbols import Variable

T = TypeVar("T")
Owner = TypeVar("Owner")
Slot = tuple[Hashable, ...]  # the variable and its field path, without keys


class Place:
    __slots__ = ("key", "keys", "name", "slot", "variable")

    def __init__(self, slot: Slot, keys: tuple[Value, ...], name: str, variable: Variable | None) -> None:
        self.slot, self.keys, self.name, self.variable = slot, keys, name, variable
        self.key = hash((slot, *[key.key for key in keys]))

    def overlaps(self, other: Place) -> bool:
        """Whether the two can be the same storage, whatever the keys."""
        shared = min(len(self.slot), len(other.slot))
        return self.slot[:shared] == other.slot[:shared]

    def same_entry(self, other: Place) -> bool:
        return self.overlaps(other) and all(a.key == b.key for a, b in zip(self.keys, other.keys, strict=False))

    @property
    def is_callers(self) -> bool:
        """Part of the caller's own account."""
        return any(choice.op in ("sender", "origin") for key in self.keys for choice in key.choices())

    def whole(self) -> Place:
        return Place(self.slot[:1], (), self.name, self.variable)

    def field(self, name: str) -> Place:
        return Place((*self.slot, name), self.keys, f"{self.name}.{name}", self.variable)


def place_of(pointer: Value) -> Place:
    fields: list[str] = []
    keys: list[Value] = []
    while True:
        if pointer.op == "field":
            fields.append(pointer.data)
        elif pointer.op == "index":
            keys.append(pointer.args[1])
        elif pointer.op == "slot" and pointer.args[0].op == "slot_of":
            pointer = pointer.args[0]
        elif pointer.op not in ("select", "either", "carried"):
            break
        pointer = pointer.args[0]
    fields.reverse()
    keys.reverse()
    if pointer.op == "slot":
        root, name, hashed = _computed_slot(pointer)
        return Place((root, *fields), (*hashed, *keys), ".".join(fields or [name]), None)
    variable = pointer.data if isinstance(pointer.data, Variable) else None
    name = variable.name if variable else pointer.data if isinstance(pointer.data, str) else "storage"
    shown = [
        field for field in fields if not field.startswith("_")
    ]  # a library's inner fields mean nothing to its user
    return Place((variable or pointer.key, *fields), tuple(keys), ".".join([name, *shown]), variable)


def _computed_slot(pointer: Value) -> tuple[Hashable, str, list[Value]]:
    """A slot's constants name the variable; what varies is its keys."""
    constants, keys, pending = [], [], [pointer.args[0]]
    for value in pending:
        if value.is_constant:
            constants.append(value)
        elif value.op in ("hash", "encode", "tuple", "+", "|", "<<", ">>", "&") and len(pending) < 64:
            pending += value.args
        else:
            keys.append(value)
    named = [value for value in constants if value.label or value.op == "slot_of"] or constants
    name = next((value.label for value in named if value.label), "a storage slot")
    return hash((pointer.data == "tslot", *[value.key for value in named])), name, keys


def loaded_from(value: Value) -> Place | None:
    """Where in storage a value was read, also when it came through a copy in memory."""
    if value.op == "load":
        place: Place = value.event.place
        return place
    if value.op in ("field", "index") and value.event and (whole := loaded_from(value.args[0])):
        if value.op == "field":
            return whole.field(value.data)
        return Place(whole.slot, (*whole.keys, value.args[1]), whole.name, whole.variable)
    return None


def loads_in(value: Value) -> list[Value]:
    """The storage that a value is computed from here, leaving out what only went into an external call."""
    return [part for part in value.parts(STORAGE, conditions=True) if part.op == "load"]


def per_slot(question: Callable[[Owner, Place], T]) -> Callable[[Owner, Place], T]:
    """Keep a deployment's answer about a variable, whatever the keys."""
    return remembered_by(attrgetter("slot"))(question)
