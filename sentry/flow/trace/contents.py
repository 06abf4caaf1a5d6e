"""What values contain. In a long function each value contains the last, so no answer walks a part twice."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator

from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Event
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import RESULT, STORAGE, Value


class Fold:
    """The union of `own` over a value's `parts`, which takes the same `wanted` and `conditions`."""

    def __init__(self, own: Callable[[Value], int], wanted: int = -1, *, conditions: bool = False) -> None:
        self._own, self._wanted, self._conditions = own, wanted, conditions
        self._known: dict[Value, int] = {}

    def __call__(self, value: Value) -> int:
        known, wanted = self._known, self._wanted
        if value in known:
            return known[value]
        pending = [value]
        while pending:
            part = pending[-1]
            if part in known:
                pending.pop()
            elif wanted != -1 and not part.deps & wanted:
                known[pending.pop()] = 0
            else:
                inner = part.args[:2] if part.op == "select" and not self._conditions else part.args
                for arg in inner:
                    if arg not in known:
                        pending.append(arg)
                if pending[-1] is not part:
                    continue
                mask = self._own(part)
                for arg in inner:
                    mask = mask | known[arg] if mask else known[arg]
                known[pending.pop()] = mask
        return known[value]

    def of_all(self, values: Iterable[Value]) -> int:
        mask = 0
        for value in values:
            mask |= self(value)
        return mask


class _Marks(dict[Hashable, int]):
    """Gives each thing a bit of its own."""

    def __missing__(self, thing: Hashable) -> int:
        bit = self[thing] = 1 << len(self)
        return bit


def parts_of(values: Iterable[Value], wanted: int = -1) -> Iterator[Value]:
    """Like `Value.parts`, with what the values share given once."""
    parts = Value("tuple", tuple(values)).parts(wanted)
    next(parts, None)  # the tuple itself
    return parts


@remembered
def _marks(_: Trace) -> _Marks:
    return _Marks()


@remembered
def expressions(trace: Trace) -> Fold:
    """Gives the `expression_mark` of everything inside a value."""
    marks = _marks(trace)
    return Fold(lambda part: marks[part.key])


def expression_mark(trace: Trace, value: Value) -> int:
    return _marks(trace)[value.key]


def holds(trace: Trace, value: Value, part: Value) -> bool:
    """Whether the same expression occurs inside."""
    return value.key == part.key or bool(value.args and expressions(trace)(value) & expression_mark(trace, part))


@remembered
def items(trace: Trace) -> Fold:
    """Gives the `item_mark` of each of a call's several results that is part of a value."""
    marks = _marks(trace)
    return Fold(lambda part: marks[part.args[0].event, part.data] if part.op == "item" else 0, RESULT, conditions=True)


def item_mark(trace: Trace, call: Event, position: int) -> int:
    return _marks(trace)[call, position]


@remembered
def loads(_: Trace) -> Fold:
    """Gives the bits of the reads that a value is computed from here, not those that only went into a call."""
    return Fold(lambda part: part.event.bit if part.op == "load" else 0, STORAGE, conditions=True)
