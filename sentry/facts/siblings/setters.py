"""Setters, and the bounds that the project puts on what they store."""

from collections.abc import Iterator

from sentry.facts.bounds import Fact, facts, facts_about
from sentry.facts.siblings.changes import SETS, changes, uncast
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Write
from sentry.flow.trace.places import Place, per_slot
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


def unbounded_settings(trace: Trace) -> Iterator[tuple[Write, Trace, Fact]]:
    """Every other place that stores a given number there first holds it below a constant."""
    for write in _unchecked_settings(trace) if not any(checks_of_old_values(trace)) else ():
        others = {other: fact for other, fact in _bounds(trace.deployment, write.place).items() if other is not trace}
        bounded = [(other, fact) for other, fact in others.items() if fact]
        if bounded and len(bounded) == len(others):
            yield write, *bounded[0]


@per_slot
def _bounds(deployment: Deployment, place: Place) -> dict[Trace, Fact | None]:
    found: dict[Trace, Fact | None] = {}
    for trace, write in deployment.writes_to(place):
        value = uncast(write.value)
        if value.op == "input" and write.place.slot == place.slot and (trace.is_entry or trace.is_constructor):
            found[trace] = next((fact for fact in facts_about(trace, value) if _bounds_by_constant(fact, value)), None)
    return found
