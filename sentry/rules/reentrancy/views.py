"""Views that give a wrong answer while a function is halfway through its writes."""

from sentry.facts.stale import bookings
from sentry.facts.tokens import own_balances
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call
from sentry.flow.trace.lookup import grouped, masks_by
from sentry.flow.trace.places import Place, Slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.support.records import Record


class _Division(Record):
    position: int  # among the contract's
    view: Trace
    places: list[Place]
    by_balance: bool


def exposed_view(trace: Trace, call: Call) -> Trace | None:
    """A view that divides something already changed by something not yet changed."""
    late, early = bookings(trace) & trace.following(call), bookings(trace) & call.past
    for division, writes in _changed_divisions(trace):
        if writes & late and (writes & early or division.by_balance):
            return division.view
    return None


@remembered
def _changed_divisions(trace: Trace) -> list[tuple[_Division, int]]:
    """Each with the bits of this function's writes that change it."""
    by_variable = _divisions(trace.deployment)
    written = {write.place.slot[0] for write in trace.writes}
    near = {division.position: division for variable in written for division in by_variable.get(variable, ())}
    writes = masks_by((n, writes_over(trace, place)) for n, division in near.items() for place in division.places)
    return [(near[position], writes[position]) for position in sorted(near)]


@remembered
def _divisions(deployment: Deployment) -> dict[object, list[_Division]]:
    """By variable, the divisions that use it in views that always answer. Of those that are alike, the first."""
    found: dict[tuple[frozenset[Slot], bool], _Division] = {}
    for view in deployment.entries:
        if view.changes_state or view.requirements:
            continue
        places = {read.place.slot: read.place for read in view.reads}
        reads = masks_by((read.place.slot, read.bit) for read in view.reads)
        for ratio in view.computations:
            if ratio.operator == "/":
                slots = frozenset(slot for slot, mask in reads.items() if mask & ratio.deps)
                by_balance = bool(ratio.deps & own_balances(view))
                division = _Division(len(found), view, [places[slot] for slot in slots], by_balance)
                found.setdefault((slots, by_balance), division)
    return grouped((place.slot[0], division) for division in found.values() for place in division.places)
