"""Flags that keep a function from being entered again, whatever they are called."""

from collections.abc import Hashable

from sentry.flow.events import Check, Event, Read, Write
from sentry.flow.places import loads_in
from sentry.flow.trace import Trace, bits, bits_by_place, remembered
from sentry.flow.values import THIS, Value
from sentry.program import behaviour


def locks_held(trace: Trace, event: Event) -> set[Hashable]:
    """The flags that the function has tested and then set by the time of the event."""
    held: set[Hashable] = {name for name, opaque in _unseen_locks(trace) if event.dominators & opaque.bit}
    for write in trace.among(event.dominators & _flag_writes(trace), Write):
        undone = writes_by_place(trace)[write.place.key] & trace.following(write) & event.past
        if not undone and any(c.precedes(event) and r.precedes(write) for c, r in gates(trace)[write.place.key]):
            held.add(write.place.slot)
    return held


@remembered
def locks_tested(trace: Trace) -> set[Hashable]:
    return {tests[0][1].place.slot for tests in gates(trace).values()} | {name for name, _ in _unseen_locks(trace)}


@remembered
def mutexes(trace: Trace) -> set[Hashable]:
    """Locks proper: tested, set, and set back."""
    found: set[Hashable] = {name for name, _ in _unseen_locks(trace)}
    first_settings: dict[int, int] = {}
    for write in trace.among(_flag_writes(trace), Write):
        if first_settings.setdefault(write.place.key, write.value.key) != write.value.key and not write.place.keys:
            found.add(write.place.slot)
    return found


@remembered
def gates(trace: Trace) -> dict[int, list[tuple[Check, Read]]]:
    """By place, the requirements on it, each with its read."""
    found: dict[int, list[tuple[Check, Read]]] = {}
    for check in trace.requirements:
        for load in loads_in(check.condition):
            found.setdefault(load.event.place.key, []).append((check, load.event))
    return found


@remembered
def writes_by_place(trace: Trace) -> dict[int, int]:
    return bits_by_place(trace.writes)


@remembered
def _flag_writes(trace: Trace) -> int:
    return bits(write for write in trace.writes if _is_flag(write.value) and write.place.key in gates(trace))


def _unseen_locks(trace: Trace) -> list[tuple[str, Event]]:
    return [(o.name, o) for o in trace.opaque if o.is_modifier and behaviour.LOCK_NAME.search(o.name)]


def _is_flag(value: Value) -> bool:
    """The same in every call. Assembly saves gas by using the contract's address for "set"."""
    return value.is_constant or value.origins == THIS
