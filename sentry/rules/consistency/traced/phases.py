"""Two phases that a point in time is to keep apart."""

from collections.abc import Hashable, Iterator

from sentry.facts.conditions import Fact, facts
from sentry.facts.writes import changes, reads_of_slot, uncast
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value


def overlaps(trace: Trace) -> Iterator[tuple[Fact, Trace, Fact]]:
    """This settles from some time on, and another can still change what it reads at that very time."""
    for moment, opening in _bounds(trace, opens=True).items() if trace.is_entry and trace.changes_state else ():
        for other, closing in _closings(trace.deployment).get(moment, ()):
            is_read = any(reads_of_slot(trace, slot) & trace.acted_on for slot in changes(other))
            if other is not trace and is_read and not _is_stopped_by(other, trace):
                yield opening, other, closing
                break


def _is_stopped_by(earlier: Trace, later: Trace) -> bool:
    """The settlement changes something that the earlier phase requires."""
    return any(reads_of_slot(earlier, slot) & earlier.required for slot in changes(later))


def _bounds(trace: Trace, *, opens: bool) -> dict[Hashable, Fact]:
    found: dict[Hashable, Fact] = {}
    for fact in facts(trace):
        clock, limit = (fact.right, fact.left) if opens else (fact.left, fact.right)
        if fact.op == "<=" and fact.certain and fact.check.enforced and uncast(clock).op == "timestamp":
            found.setdefault(_moment(limit), fact)
    found.pop(None, None)
    return found


def _moment(limit: Value) -> Hashable:
    """The same for a time that is stored or asked for, whichever record it belongs to."""
    place = loaded_from(uncast(limit))
    if place is None and limit.op == "result":
        return limit.event.name, limit.event.target.key
    return place.slot if place else None


@remembered
def _closings(deployment: Deployment) -> dict[Hashable, list[tuple[Trace, Fact]]]:
    bounds = ((trace, _bounds(trace, opens=False)) for trace in deployment.transactions)
    return grouped((moment, (trace, fact)) for trace, found in bounds for moment, fact in found.items())
