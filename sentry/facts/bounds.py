"""What conditions say about the size of a number."""

from __future__ import annotations

from collections import defaultdict

from sentry.facts.conditions import Fact, facts
from sentry.facts.outdated import before_last_change
from sentry.flow.trace.answers import per_expression, remembered
from sentry.flow.trace.contents import holds
from sentry.flow.trace.events import Event, Write
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.values import ARGUMENT, Value

_SUMS = frozenset(("+", "select", "either", "max"))


@remembered
def _facts_by_key(trace: Trace) -> dict[int, list[Fact]]:
    table: dict[int, list[Fact]] = defaultdict(list)
    for fact in facts(trace):
        for side in (fact.left, fact.right):
            for key in _summands(side) if side.op in _SUMS else (side.key,):
                table[key].append(fact)
    return table


def _summands(value: Value) -> set[int]:
    """The keys of a value and of what is no larger than it."""
    keys, pending = set(), [value]
    for part in pending:
        keys.add(part.key)
        if part.op in _SUMS and len(pending) < 16:
            pending += part.args[:2]
    return keys


def facts_about(trace: Trace, value: Value) -> list[Fact]:
    return _facts_by_key(trace).get(value.key, [])


def is_capped(trace: Trace, event: Event, value: Value) -> bool:
    """Whether every path holds the value below something that the caller does not freely choose."""
    if value.op == "min":
        return any(not arg.origins & ARGUMENT for arg in value.args)
    return trace.always_with(event, _caps(trace, value) & ~before_last_change(trace, value))


@per_expression
def _caps(trace: Trace, value: Value) -> int:
    return bits(
        fact.check
        for fact in facts_about(trace, value)
        for low, high in ((fact.left, fact.right), (fact.right, fact.left))[: 1 + (fact.op == "==")]
        if fact.op != "!=" and value.key in _summands(low) and high.op != "input" and value.key not in _summands(high)
    )


def is_ordered(trace: Trace, event: Event, small: Value, large: Value) -> bool:
    """Whether every path has `small` at most `large`."""
    if small.key in _summands(large) or (small.op == "min" and any(arg.key == large.key for arg in small.args)):
        return True
    if small.op in ("/", "%") and holds(trace, small, large):
        return True  # a share of it
    if small.op in ("select", "either") and any(choice.key == large.key for choice in small.choices()):
        return True  # clamped to it
    if large.op == "load" and large.event.version and not facts_about(trace, large):
        return _is_ordered_by_write(trace, event, small, large.event.version, large)
    if not facts_about(trace, large):
        return False
    by_floor, for_constants = _floors(trace, large)
    checks = by_floor.get(small.key, 0) | (0 if small.number is None else for_constants)
    return trace.always_with(event, checks and checks & ~before_last_change(trace, large))


def _is_ordered_by_write(trace: Trace, event: Event, small: Value, write: Write, large: Value) -> bool:
    """The entry has only grown since it was checked, or was set to something large enough."""
    written = write.value
    if write.place.key != large.data:
        return False
    if large.args and small.key in _summands(written):
        return True
    if written.op == "+" and write.place.is_read_by(written.args[0]):
        written = written.args[0]
    elif not large.args:
        return False
    return bool(facts_about(trace, written)) and is_ordered(trace, event, small, written)


@per_expression
def _floors(trace: Trace, value: Value) -> tuple[dict[int, int], int]:
    """The bits of the checks that hold the value up: by what lies below it, and those that do for any constant."""
    about = facts_about(trace, value)
    above = [fact for fact in about if fact.right.key == value.key and fact.op != "!="]
    by_floor = masks_by((key, fact.check.bit) for fact in above for key in _summands(fact.left))
    return by_floor, bits(fact.check for fact in about if fact.left.is_constant or fact.op == "!=")


def is_nonzero(trace: Trace, event: Event, value: Value) -> bool:
    if value.is_constant or (value.op == "+" and any(arg.number for arg in value.args)):
        return True
    if value.op == "load" and value.args and is_nonzero(trace, event, value.args[0]) and value.args[0].number != 0:
        return True
    return trace.always_with(event, _zero_tests(trace, value))


@per_expression
def _zero_tests(trace: Trace, value: Value) -> int:
    about = facts_about(trace, value)
    return bits(f.check for f in about if f.op == "!=" or (f.op != "==" and f.right.key == value.key))


def is_called_directly(trace: Trace, event: Event) -> bool:
    """Every path demands that the caller is the transaction's origin, so no contract is in between."""
    same = (f for f in facts(trace) if f.op == "==" and f.certain and {f.left.op, f.right.op} == {"sender", "origin"})
    return trace.always_with(event, bits(fact.check for fact in same))
