"""Setters, and the bounds that the project puts on what they store."""

from collections.abc import Iterator

from sentry.facts.conditions import Fact, facts
from sentry.facts.siblings.changes import SETS, changes, uncast
from sentry.flow.trace.events import Write
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value


def _unchecked_settings(trace: Trace) -> Iterator[Write]:
    """Numbers that are stored as they are given, and that no condition and no other code looks at."""
    for change, *_ in changes(trace).values() if not (trace.opaque or trace.actions) else ():
        value = uncast(change.write.value)
        is_number = change.way == SETS and value.op == "input" and value.event.type.kind == "uint"
        if is_number and not trace.flows_to(value.event, "check"):
            yield change.write


def _bounds_by_constant(fact: Fact, value: Value) -> bool:
    is_limit = fact.op in ("<", "<=") and fact.certain and fact.check.enforced
    return is_limit and fact.left.key == value.key and (fact.right.number or 0) > 1


def checks_of_old_values(trace: Trace) -> Iterator[tuple[Fact, Write]]:
    """The bound is put on what the variable holds, and not on what replaces it."""
    for write in _unchecked_settings(trace):
        for fact in facts(trace):
            if (
                write.place.is_read_by(fact.left)
                and _bounds_by_constant(fact, fact.left)
                and fact.check.precedes(write)
            ):
                yield fact, write
