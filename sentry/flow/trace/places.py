"""Storage locations: a variable, a field path and the value of each key."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import TypeVar

from sentry.flow.trace.answers import remembered_per
from sentry.flow.trace.keys import KEYS
from sentry.flow.trace.values import ORIGIN, SENDER, VARYING, Value
from sentry.solidity.program.symbols import Variable

T = TypeVar("T")
Owner = TypeVar("Owner")
Slot = tuple[Hashable, ...]  # the variable and its field path, without keys
_MOST_ARMS = 4
_MIXING = {"hash", "encode", "tuple", "+", "|", "<<", ">>", "&"}


class Place:
    __slots__ = ("address", "is_transient", "key", "keys", "name", "slot", "variable")

    def __init__(self, slot: Slot, keys: tuple[Value, ...], name: str, variable: Variable | None) -> None:
        self.slot, self.keys, self.name, self.variable = slot, keys, name, variable
        self.key = KEYS["place", slot, *[key.key for key in keys]]
        self.is_transient = variable is not None and variable.node.mutability == "transient"
        self.address: Value | None = None  # the slot's number, where assembly computes it

    def overlaps(self, other: Place) -> bool:
        """Whether the two can be the same storage, whatever the keys."""
        ours, theirs = self.slot, other.slot
        return ours[: len(theirs)] == theirs[: len(ours)]

    def same_entry(self, other: Place) -> bool:
        return self.overlaps(other) and all(a.key == b.key for a, b in zip(self.keys, other.keys, strict=False))

    def is_read_by(self, value: Value) -> bool:
        """Whether the value is what this very entry holds, in any version."""
        while value.op == "cast":
            value = value.args[0]
        if value.op == "either":
            return any(choice.op == "load" and choice.data == self.key for choice in value.choices())
        return value.op == "load" and value.data == self.key

    @property
    def is_callers(self) -> bool:
        """Part of the caller's own account."""
        for key in self.keys:
            if key.origins & (SENDER | ORIGIN) and any(choice.op in ("sender", "origin") for choice in key.choices()):
                return True
        return False

    def whole(self) -> Place:
        return Place(self.slot[:1], (), self.name, self.variable)

    def field(self, name: str) -> Place:
        return Place((*self.slot, name), self.keys, f"{self.name}.{name}", self.variable)


def place_of(pointer: Value) -> Place:
    fields: tuple[str, ...] = ()
    keys: tuple[Value, ...] = ()
    while (op := pointer.op) != "variable":
        if op == "field":
            fields = (pointer.data, *fields)
        elif op == "index":
            keys = (pointer.args[1], *keys)
        elif op == "slot" and pointer.args[0].op == "slot_of":
            pointer = pointer.args[0]
        elif op == "slot":
            root, name, hashed = _computed_slot(pointer)
            place = Place((root, *fields), (*hashed, *keys), ".".join(fields) if fields else name, None)
            place.is_transient = pointer.data == "tslot"
            place.address = None if keys or place.is_transient else pointer.args[0]
            return place
        elif op not in ("select", "either", "carried"):
            break
        pointer = pointer.args[0]
    variable = pointer.data if isinstance(pointer.data, Variable) else None
    name = variable.name if variable else pointer.data if isinstance(pointer.data, str) else "storage"
    for field in fields:
        if not field.startswith("_"):  # a library's inner fields mean nothing to its user
            name += f".{field}"
    return Place((variable or pointer.key, *fields), keys, name, variable)


def places_of(pointer: Value) -> list[Place]:
    """One for each arm, where the pointer was chosen on the way."""
    steps, root = [], pointer
    while root.op == "field" or root.op == "index":
        steps.append(root)
        root = root.args[0]
    if root.op != "select" and root.op != "either":
        return [place_of(pointer)]
    places = {}
    for arm in [arm for arm in root.choices() if arm.op not in ("blank", "unknown")][:_MOST_ARMS]:
        for step in reversed(steps):
            arm = Value(step.op, (arm, *step.args[1:]), step.data)
        place = place_of(arm)
        places[place.key] = place
    return list(places.values()) or [place_of(pointer)]


def _computed_slot(pointer: Value) -> tuple[Hashable, str, list[Value]]:
    """A slot's constants name the variable; what varies is its keys."""
    label, named, constants, keys, pending = "", [], [], [], [pointer.args[0]]
    for value in pending:
        if not value.deps & VARYING:
            constants.append(value.key)
            if value.label or value.op == "slot_of":
                named.append(value.key)
                label = label or value.label
        elif value.op in _MIXING and len(pending) < 64:
            pending += value.args
        else:
            keys.append(value)
    return KEYS["computed slot", pointer.data == "tslot", *(named or constants)], label or "a storage slot", keys


def loaded_from(value: Value) -> Place | None:
    """Where in storage a value was read, also when it came through a copy in memory."""
    if value.op == "load":
        place: Place = value.event.place
        return place
    if value.op == "either" and value.data == "pointer":
        return loaded_from(value.args[0])
    if value.op in ("field", "index") and value.event and (whole := loaded_from(value.args[0])):
        if value.op == "field":
            return whole.field(value.data)
        return Place(whole.slot, (*whole.keys, value.args[1]), whole.name, whole.variable)
    return None


def per_slot(question: Callable[[Owner, Place], T]) -> Callable[[Owner, Place], T]:
    """Keep a deployment's answer about a variable, whatever the keys."""
    return remembered_per(attrgetter("slot"), question)
