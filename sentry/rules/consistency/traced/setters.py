"""Setters, and the bounds that the project puts on what they store."""

from collections.abc import Iterator

from sentry.facts.conditions import Fact, facts
from sentry.facts.writes import RAISES, SETS, Change, changes, reads_of_slot, uncast
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Check, Write
from sentry.flow.trace.places import Place, Slot, loaded_from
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


@remembered
def _ceilings(deployment: Deployment) -> dict[Slot, tuple[Trace, Check, Place]]:
    """Variables that the setter of a limit holds to be at most that limit."""
    found = {}
    for trace in deployment.transactions:
        limits = {c.write.value.key: c.write.place for each in changes(trace).values() for c in each if c.way == SETS}
        for fact in facts(trace) if limits and len(trace.writes) == 1 else ():
            bounded, limit = loaded_from(fact.left), limits.get(fact.right.key)
            if fact.check.enforced and fact.op in ("<", "<=") and bounded and limit and bounded.slot != limit.slot:
                found[bounded.slot] = trace, fact.check, limit
    return found


def unbounded_raises(trace: Trace) -> Iterator[tuple[Change, Trace, Check, Place]]:
    """A variable grows with no look at the limit whose setter takes it to be below that."""
    for slot, found in changes(trace).items():
        ceiling = _ceilings(trace.deployment).get(slot) if found[0].way == RAISES and found[0].amount else None
        if ceiling and not reads_of_slot(trace, ceiling[2].slot):
            yield found[0], *ceiling
