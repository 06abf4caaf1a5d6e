"""Flags that keep a function from being entered again, whatever they are called."""

from collections.abc import Hashable
from typing import cast

from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import loads
from sentry.flow.trace.events import Event, Read, Write
from sentry.flow.trace.trace import Trace, bits, bits_by_place
from sentry.flow.trace.values import THIS, Value
from sentry.solidity.tables import names


def locks_held(trace: Trace, event: Event) -> set[Hashable]:
    """The flags that the function has tested and then set by the time of the event."""
    held: set[Hashable] = {name for name, opaque in _unseen_locks(trace) if event.dominators & opaque.bit}
    settings = event.dominators & _flag_writes(trace)
    while settings:
        write = cast(Write, trace.last(settings))  # it undoes the earlier settings of its flag
        same_flag = writes_by_place(trace)[write.place.key]
        settings &= ~same_flag
        tested = required_reads(trace)[write.place.key] & write.past & _required_before(trace)[event.index]
        if tested and not same_flag & trace.following(write) & event.past:
            held.add(write.place.slot)
    return held or _held_on_each_arm(trace, event)


def _held_on_each_arm(trace: Trace, event: Event) -> set[Hashable]:
    """A lock may use one flag or another, as when only some chains have transient storage."""
    settings = [
        write
        for write in trace.among(_flag_writes(trace) & event.past & ~event.dominators, Write)
        if write.place.slot in mutexes(trace)
        and required_reads(trace)[write.place.key] & write.past
        and not writes_by_place(trace)[write.place.key] & trace.following(write) & event.past
        and writes_by_place(trace)[write.place.key] & trace.following(event)
    ]
    return {write.place.slot for write in settings} if trace.always_after(event, bits(settings)) else set()


@remembered
def locks_tested(trace: Trace) -> set[Hashable]:
    return {read.place.slot for read in _gates(trace)} | {name for name, _ in _unseen_locks(trace)}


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
def _gates(trace: Trace) -> list[Read]:
    """The reads that requirements are computed from."""
    return list(trace.among(loads(trace).of_all([check.condition for check in trace.requirements]), Read))


@remembered
def required_reads(trace: Trace) -> dict[int, int]:
    """By place, the bits of the reads that requirements are computed from."""
    return bits_by_place(_gates(trace))


@remembered
def _required_before(trace: Trace) -> list[int]:
    return trace.gathered({check: loads(trace)(check.condition) for check in trace.requirements})


@remembered
def writes_by_place(trace: Trace) -> dict[int, int]:
    return bits_by_place(trace.writes)


@remembered
def _flag_writes(trace: Trace) -> int:
    return bits(write for write in trace.writes if _is_flag(write.value) and write.place.key in required_reads(trace))


@remembered
def _unseen_locks(trace: Trace) -> list[tuple[str, Event]]:
    return [(o.name, o) for o in trace.opaque if o.is_modifier and names.LOCK_NAME.search(o.name)]


def _is_flag(value: Value) -> bool:
    """The same in every call. Assembly saves gas by using the contract's address for "set"."""
    return value.is_constant or value.origins == THIS
