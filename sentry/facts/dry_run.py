"""Run a short trace on known storage, to see what a modifier does on a first and on a second call."""

from collections.abc import Hashable, Mapping

from sentry.facts.conditions import evaluate
from sentry.flow.trace.events import Check, Event, Read, Write
from sentry.flow.trace.places import Place
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value

Storage = Mapping[Hashable, int | None]  # None where it is not known; what is left out is zero
_SOME_ARGUMENT = 2  # such as a version


def dry_run(trace: Trace, before: Storage) -> Storage | None:
    """Storage after a call of the deployed contract, or None if that call must revert."""
    run = _Run()
    states: dict[Event, Storage] = {trace.events[0]: before}
    for event in trace.events[1:]:
        if not (reaching := [states[each] for each in event.predecessors if each in states]):
            continue
        state = _agreed(reaching)
        if isinstance(event, Read):
            cell = run.cell(event.place)
            run.known[event.value] = None if cell is None else state.get(cell, 0)
        elif isinstance(event, Write) and (cell := run.cell(event.place)) is not None:
            state = {**state, cell: run.number(event.value)}
        elif isinstance(event, Check) and run.number(event.condition) == 0:
            continue
        states[event] = state
    ends = [states[end] for end in trace.exits if end in states]
    return _agreed(ends) if ends else None


def _agreed(states: list[Storage]) -> Storage:
    first, *others = states
    cells = {cell for state in states for cell in state}
    return {
        cell: first.get(cell, 0) if all(s.get(cell, 0) == first.get(cell, 0) for s in others) else None
        for cell in cells
    }


class _Run:
    def __init__(self) -> None:
        self.known: dict[Value, int | None] = {}

    def cell(self, place: Place) -> Hashable:
        """None for an entry that differs from call to call, and for a variable that only a constructor sets."""
        if place.address and (slot := self.number(place.address)) is not None:
            return slot, place.slot[1:]
        fixed = place.variable and place.variable.node.mutability == "immutable"
        return None if fixed or not all(key.is_constant for key in place.keys) else place.key

    def number(self, value: Value) -> int | None:
        return evaluate(value, self.known, self._leaf)

    def _leaf(self, value: Value) -> int | None:
        op, args = value.op, value.args
        if op == "input":
            return _SOME_ARGUMENT
        if op == "code":
            return 1 if args[0].op == "this" else None
        return self.number(args[0]) if op == "cast" or (op == "field" and args[0].op == "code") else None
