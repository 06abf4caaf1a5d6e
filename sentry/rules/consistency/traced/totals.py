"""Variables that move by the same amount, such as a balance and its total."""

from collections.abc import Iterator
from copy import copy
from itertools import permutations

from sentry.facts.writes import (
    LOWERS,
    RAISES,
    SETS,
    Change,
    changes,
    changes_by_slot,
    only_moves,
    uncast,
)
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, Slot, per_slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.support.records import Record

_MOST_TOGETHER = 8
Pair = tuple[Change, Change]


class Half(Record):
    change: Change
    pairs: list[Pair]  # elsewhere: the same variable's change, and its partner's
    is_alone: bool  # no other statement leaves the partner out

    @property
    def partner(self) -> Place:
        return self.pairs[0][1].write.place

    @property
    def is_part_of_total(self) -> bool:
        return len(self.partner.keys) < len(self.change.write.place.keys)

    @property
    def is_kept_both_ways(self) -> bool:
        return {own.way for own, _ in self.pairs} == {RAISES, LOWERS}


@remembered
def _pairs(deployment: Deployment) -> dict[Slot, dict[Slot, dict[object, Pair]]]:
    """By variable and partner, one pair for each statement that moves both the same way."""
    table: dict[Slot, dict[Slot, dict[object, Pair]]] = {}
    for trace in deployment.transactions:
        moved = (part for found in changes(trace).values() for change in found for part in _with_fields(change))
        alike = grouped(((c.way, c.amount.key), c) for c in moved if c.amount and not c.amount.is_constant)
        for together in alike.values():
            for one, other in permutations(together[:_MOST_TOGETHER], 2):
                is_total = len(other.write.place.keys) <= len(one.write.place.keys)
                if one.slot != other.slot and is_total and trace.shares_path(one.write, other.write.bit):
                    table.setdefault(one.slot, {}).setdefault(other.slot, {}).setdefault(one.site, (one, other))
    return table


def _with_fields(change: Change) -> Iterator[Change]:
    """A new record raises each of its fields from nothing to an amount that the caller gives."""
    yield change
    write, record = change.write, change.write.value
    for name, value in zip(record.data, record.args, strict=False) if record.op == "struct" else ():
        if uncast(value).op in ("input", "callvalue"):
            part = copy(write)
            keys = (*write.place.keys, record) if write.how == "push" else write.place.keys
            part.place = Place((*write.place.slot, name), keys, f"{write.place.name}.{name}", write.place.variable)
            yield Change(change.trace, part, RAISES, uncast(value))


def halves(trace: Trace) -> Iterator[Half]:
    """Changes of a variable whose partner this transaction never writes."""
    for slot, partners in _pairs(trace.deployment).items() if changes(trace) else ():
        own = _changes_of(trace, slot)
        for sites in partners.values() if own and not only_moves(trace, slot) else ():
            pairs = list(sites.values())
            partner = pairs[0][1].write.place
            if writes_over(trace, partner) or _goes_to_another_part(trace, own[0], partner):
                continue
            if len(lone := _lone_sites(trace.deployment, slot, partner)) <= len(pairs):
                yield Half(own[0], pairs, lone <= {own[0].site})


@remembered_by(lambda slot, partner: (slot, partner.slot))
def _lone_sites(deployment: Deployment, slot: Slot, partner: Place) -> set[object]:
    return {change.site for change in changes_by_slot(deployment).get(slot, ()) if _leaves_out(change, partner)}


def _changes_of(trace: Trace, slot: Slot) -> list[Change]:
    """Also the deletion of a record that holds it."""
    wholes = [c for size in range(1, len(slot)) for c in changes(trace).get(slot[:size], ()) if c.way == LOWERS]
    return [*changes(trace).get(slot, ()), *wholes]


def _leaves_out(change: Change, partner: Place) -> bool:
    return not (writes_over(change.trace, partner) or only_moves(change.trace, change.slot))


def _goes_to_another_part(trace: Trace, change: Change, total: Place) -> bool:
    """The amount only changes buckets, or another total follows it."""
    for other in (each for slot, found in changes(trace).items() if slot != change.slot for each in found):
        is_same = other.amount and change.amount and other.amount.key == change.amount.key
        if other.way == change.way:
            if is_same and len(other.write.place.keys) == len(total.keys):
                return True
        elif other.way != SETS and (is_same or total.slot in _pairs(trace.deployment).get(other.slot, ())):
            return True
    return False


@per_slot
def never_falls(deployment: Deployment, place: Place) -> bool:
    writes = [write for trace, write in deployment.writes_to(place) if changes(trace)]
    found = changes_by_slot(deployment).get(place.slot, ())
    return all(write.place.slot == place.slot for write in writes) and all(each.way == RAISES for each in found)
