"""What conditions say about the size of a number."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from sentry.flow.events import Check, Compute, Event
from sentry.flow.places import loaded_from
from sentry.flow.trace import Trace, bits, remembered
from sentry.flow.values import ARGUMENT, COMPARISONS, Value, negation

_MAX_ATOMS = 64
_SUMS = frozenset(("+", "select", "either", "max"))


class Fact:
    """A comparison inside a check. `certain` is false when it is only one of several alternatives."""

    __slots__ = ("certain", "check", "left", "op", "right")

    def __init__(self, check: Check, op: str, left: Value, right: Value, certain: bool) -> None:
        self.check, self.certain = check, certain
        self.op, self.left, self.right = op, left, right


def atoms(condition: Value) -> Iterator[tuple[Value, bool]]:
    pending = [(condition, True, True)]
    for value, holds, certain in pending:
        if len(pending) > _MAX_ATOMS:
            return
        if value.op == "!":
            pending.append((value.args[0], not holds, certain))
        elif value.op in ("&&", "||"):
            pending += [(arg, holds, certain and (value.op == "&&") == holds) for arg in value.args]
        elif value.op in ("select", "either"):
            pending += [(arg, holds, False) for arg in value.args]
        else:
            yield value if holds else negation(value), certain


@remembered
def facts(trace: Trace) -> list[Fact]:
    found = []
    for check in trace.checks:
        condition = check.condition
        for atom, certain in ((condition, True),) if condition.op in COMPARISONS else atoms(condition):
            if atom.op in COMPARISONS:
                found.append(Fact(check, atom.op, atom.args[0], atom.args[1], certain))
    return found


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


def _enforced(trace: Trace, event: Event, found: list[Fact]) -> bool:
    return bool(found) and trace.always_with(event, bits([fact.check for fact in found]))


def is_capped(trace: Trace, event: Event, value: Value) -> bool:
    """Whether every path holds the value below something that the caller does not freely choose."""
    if value.op == "min":
        return any(not arg.origins & ARGUMENT for arg in value.args)
    caps = [
        fact
        for fact in facts_about(trace, value)
        for low, high in ((fact.left, fact.right), (fact.right, fact.left))[: 1 + (fact.op == "==")]
        if fact.op != "!=" and value.key in _summands(low) and high.op != "input" and value.key not in _summands(high)
    ]
    return _enforced(trace, event, caps)


def is_ordered(trace: Trace, event: Event, small: Value, large: Value) -> bool:
    """Whether every path has `small` at most `large`."""
    if small.key in _summands(large) or (small.op == "min" and any(arg.key == large.key for arg in small.args)):
        return True
    if small.op in ("/", "%") and small.holds(large):
        return True  # a share of it
    if small.op in ("select", "either") and any(choice.key == large.key for choice in small.choices()):
        return True  # clamped to it
    found = [
        fact
        for fact in facts_about(trace, large)
        if (small.key in _summands(fact.left) and fact.right.key == large.key and fact.op != "!=")
        or (small.number is not None and (fact.left.is_constant or fact.op == "!="))
    ]
    return _enforced(trace, event, found)


def is_nonzero(trace: Trace, event: Event, value: Value) -> bool:
    if value.is_constant or (value.op == "+" and any(arg.number for arg in value.args)):
        return True
    found = [f for f in facts_about(trace, value) if f.op == "!=" or (f.op != "==" and f.right.key == value.key)]
    return _enforced(trace, event, found)


def is_verified(trace: Trace, compute: Compute) -> bool:
    """Whether the result is compared with an operand, as `c >= a` and `c / a == b` do."""
    operands, result = {compute.left.key, compute.right.key}, compute.value
    for fact in (*facts_about(trace, compute.left), *facts_about(trace, compute.right)):
        for one, other in ((fact.left, fact.right), (fact.right, fact.left)):
            undone = one.op == "/" and one.args[0].key == result.key
            if other.key in operands and (one.key == result.key or undone) and one is not other:
                return True
            if other.key in operands and one.op in ("-", "/") and one.args[1].key in operands:
                return True  # a <= MAX - b
    return False


def is_small(value: Value) -> bool:
    """Too small to overflow by its nature: a length, a counter, a time or an amount of Ether."""
    if value.op in ("constant", "timestamp", "number", "callvalue", "balance", "carried", "%", "&", ">>"):
        return True
    place = loaded_from(value)
    return value.data == "length" or bool(place and place.slot[-1] == "length")
