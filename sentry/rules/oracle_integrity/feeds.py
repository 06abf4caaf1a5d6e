"""Readings of price feeds, and what is checked of them."""

from collections.abc import Iterator

from sentry.facts.conditions import Fact, atoms, facts
from sentry.facts.tokens import name_of
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import item_mark, items
from sentry.flow.trace.events import Call, Compute
from sentry.flow.trace.lookup import Lookup, by_deps
from sentry.flow.trace.trace import Trace, depended_on
from sentry.flow.trace.values import TIME, Value
from sentry.solidity.tables import names

_ANSWER = 1
_STARTED_AT = 2
_UPDATED_AT = 3


@remembered
def feed_readings(trace: Trace) -> list[Call]:
    """Feed readings that the function uses itself. A wrapper that hands the time on leaves checks to its caller."""
    return [
        call
        for call in trace.calls
        if call.name in names.FEED_ROUNDS
        and trace.flows_to(call, "anything")
        and not is_sequencer(trace, call)
        and not is_only_probed(trace, call)
        and not any(result.key == call.value.key for result in trace.root.results)
        and not items(trace).of_all(_returned(trace)) & item_mark(trace, call, _UPDATED_AT)
    ]


def _returned(trace: Trace) -> list[Value]:
    """With what a loop puts in them."""
    return [choice for result in trace.root.results for choice in result.choices()]


def is_only_probed(trace: Trace, call: Call) -> bool:
    """A feed that the caller hands in is asked once, to see that it answers. No price comes of it."""
    used = call.bit & _weighed(trace) or trace.flows_to(call, "effect", "result", "arithmetic")
    return trace.changes_state and not used


@remembered
def _weighed(trace: Trace) -> int:
    """What decides a branch, or is compared with more than zero."""
    tests = (f for f in facts(trace) if not (f.check.enforced and 0 in (f.left.number, f.right.number)))
    return depended_on(side for fact in tests for side in (fact.left, fact.right))


def is_sequencer(trace: Trace, call: Call) -> bool:
    flags = [
        fact for fact in facts_about_answer(trace, call) if fact.op in ("==", "!=") and fact.right.number in (0, 1)
    ]
    return "sequencer" in name_of(call.target).lower() or bool(flags and not trace.flows_to(call, "result", "effect"))


@remembered
def _facts_by_items(trace: Trace) -> Lookup[Fact]:
    return Lookup((fact, items(trace).of_all((fact.left, fact.right)), fact.check.bit) for fact in facts(trace))


def age_is_checked(trace: Trace, call: Call) -> bool:
    kept, timed = _uses_of_results(trace)
    return bool(item_mark(trace, call, _UPDATED_AT) & (kept | timed) or item_mark(trace, call, _STARTED_AT) & timed)


@remembered
def _uses_of_results(trace: Trace) -> tuple[int, int]:
    """The results that are stored or handed on, and those that meet the clock."""
    compared = [atom for check in trace.checks for atom, _ in atoms(check.condition) if not _is_only_ordering(atom)]
    arguments = [a for other in trace.opaque for a in other.arguments] + [a for c in trace.calls for a in c.arguments]
    timed = [value for value in (*compared, *trace.root.results) if value.depends_on(TIME)]
    return items(trace).of_all([*(write.value for write in trace.writes), *arguments]), items(trace).of_all(timed)


def _is_only_ordering(atom: Value) -> bool:
    """`updatedAt <= block.timestamp` says that the round is in the past, not how far."""
    return sorted(side.op for side in atom.args) == ["item", "timestamp"]


def facts_about_answer(trace: Trace, call: Call) -> Iterator[Fact]:
    return _facts_by_items(trace).meeting(item_mark(trace, call, _ANSWER))


def scalings_of(trace: Trace, call: Call) -> Iterator[Compute]:
    """Where an answer meets a factor that takes it to have 8 decimals."""
    return _scalings(trace).meeting(call.bit)


@remembered
def _scalings(trace: Trace) -> Lookup[Compute]:
    return by_deps(compute for compute in trace.computations if compute.right.number in (10**8, 10**10))
