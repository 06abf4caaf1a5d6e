"""What a function has left unfinished when it makes a call, and who can act on that meanwhile."""

from collections.abc import Hashable, Iterator, Set
from itertools import islice
from operator import attrgetter

from sentry.facts.guards import is_open
from sentry.facts.initializers import runs_once
from sentry.facts.locks import locks_tested, mutexes, required_reads, writes_by_place
from sentry.facts.tokens import transfers
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.contents import loads
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Check, Compute, Event, Loop, Read, Write
from sentry.flow.trace.lookup import grouped, masks_by
from sentry.flow.trace.places import Place
from sentry.flow.trace.trace import Trace, bits, bits_by_place, depended_on
from sentry.flow.trace.uses import writes_fed
from sentry.flow.trace.values import CARRIED
from sentry.support.records import Record

_MOST_LATE_WRITES = 32  # to one entry, that are weighed against one call


class Stale(Record):
    """Storage that is relied on before a call and brought up to date only after it."""

    read: Read
    write: Write
    pays: bool  # the call's amount comes from it
    gates: bool  # a condition before the call comes from it
    checked_again: bool


def late_writes(trace: Trace, call: Call) -> list[Write]:
    return list(trace.among(trace.following(call, bookings(trace)), Write))


@remembered
def bookings(trace: Trace) -> int:
    """The bits of the writes, other than those that work a lock."""
    return bits([write for write in trace.writes if write.place.slot not in mutexes(trace)])


def stale_state(trace: Trace, call: Call) -> list[Stale]:
    in_loop = sorted(_outrun_limits(trace, call), key=_position) if call.loop else []
    return in_loop + sorted(_outdated(trace, call), key=_position)


def is_written_back(trace: Trace, call: Call, state: Stale) -> bool:
    """The old reading sizes a later payment and is stored again, which undoes what a nested call did."""
    later = (t for t in transfers(trace) if t.is_outgoing and call.precedes(t.call))
    return state.read.feeds(state.write.value) and any(state.read.feeds(transfer.amount) for transfer in later)


def _position(state: Stale) -> int:
    return state.write.index


def _outrun_limits(trace: Trace, call: Call) -> Iterator[Stale]:
    """A limit that is checked once, before a loop, sees only the rounds that are done when it is entered again."""
    for key, counts in _counts_in_loops(trace).get([*call.loops()][-1], {}).items():
        write = trace.first(counts & call.past, Write)
        read = trace.first(_gating(trace)[call.index] & _reads_outside_loops(trace).get(key, 0), Read)
        if write and read:
            yield Stale(read, write, False, True, False)


@remembered
def _counts_in_loops(trace: Trace) -> dict[Loop, dict[int, int]]:
    """By outermost loop and by place, the bits of the writes that add to the same entry in every round."""
    counts = (w for w in trace.writes if w.value.op == "+" and not any(key.deps & CARRIED for key in w.place.keys))
    found = grouped(([*write.loops()][-1], write) for write in counts if write.loop)
    return {loop: bits_by_place(writes) for loop, writes in found.items()}


@remembered
def _reads_outside_loops(trace: Trace) -> dict[int, int]:
    return bits_by_place(read for read in trace.reads if not read.loop)


def _outdated(trace: Trace, call: Call) -> Iterator[Stale]:
    late = trace.following(call, bookings(trace))
    late = late and late & _writes_read_before(trace)[call.index]
    while next_write := trace.first(late, Write):
        to_entry = late & writes_by_place(trace)[next_write.place.key]
        late ^= to_entry
        if not (outdated := _read_since_update(trace, call, next_write.place)):
            continue
        gating, paid = _gating(trace)[call.index], _paid(trace, call)
        decides = outdated & (gating | paid)
        writes = trace.among(to_entry, Write) if decides else writes_fed(trace).meeting(outdated, to_entry)
        for write in islice(writes, _MOST_LATE_WRITES):
            read = next(trace.among(outdated & paid or decides | outdated & write.value.deps, Read))
            pays, gated = bool(read.bit & paid), bool(read.bit & gating) and _closes(write)
            yield Stale(read, write, pays, gated, _is_checked_again(trace, call, read, write))


@remembered
def _writes_read_before(trace: Trace) -> list[int]:
    """By event, the bits of the writes whose entry can have been read by then."""
    places = {write.place.key: write.place for write in trace.writes}.values()
    pairs = (
        (read, writes_by_place(trace)[place.key])
        for place in places
        for read in trace.among(_entry_reads(trace, place), Event)
    )
    return trace.gathered(masks_by(pairs))


@remembered
def _gating(trace: Trace) -> list[int]:
    """By event, the bits of the reads that the conditions on all its paths are computed from."""
    return trace.gathered({check: loads(trace)(check.condition) for check in trace.checks}, always=True)


def _paid(trace: Trace, call: Call) -> int:
    """What the amounts depend on that have gone out by the end of this call."""
    amounts, earlier = _payments(trace)
    return call.sent.deps | amounts.get(call, 0) | earlier[call.index]


@remembered
def _payments(trace: Trace) -> tuple[dict[Event, int], list[int]]:
    amounts: dict[Event, int] = {t.call: t.amount.deps for t in transfers(trace) if t.is_outgoing}
    return amounts, trace.gathered(amounts)


def _read_since_update(trace: Trace, call: Call, place: Place) -> int:
    """The bits of the reads of this entry that come before the call, with no write to it in between."""
    reads, updates = _entry_reads(trace, place) & call.past, writes_by_place(trace)[place.key] & call.past
    while reads and updates:
        latest = trace.last(updates)
        reads, updates = reads & ~latest.past, updates & ~(latest.past | latest.bit)
    return reads


@remembered_by(attrgetter("key"))
def _entry_reads(trace: Trace, place: Place) -> int:
    by_key = _reads_by_first_key(trace).get(place.slot[0], {})
    near = (by_key.get(None, []), by_key.get(place.keys[0].key, [])) if place.keys else by_key.values()
    return bits([read for reads in near for read in reads if read.place.same_entry(place)])


@remembered
def _reads_by_first_key(trace: Trace) -> dict[Hashable, dict[int | None, list[Read]]]:
    table: dict[Hashable, dict[int | None, list[Read]]] = {}
    for read in trace.reads:
        place = read.place
        table.setdefault(place.slot[0], {}).setdefault(place.keys[0].key if place.keys else None, []).append(read)
    return table


def other_ways_in(trace: Trace, held: Set[Hashable], place: Place) -> Iterator[tuple[Trace, Read]]:
    """Entry points that anyone can call while these locks are held, and that act on the place."""
    return (way for way in _ways_in(trace.deployment, held, place) if way[0] is not trace)


@remembered_by(lambda held, place: (frozenset(held), place.slot))
def _ways_in(deployment: Deployment, held: Set[Hashable], place: Place) -> list[tuple[Trace, Read]]:
    return [
        (other, read)
        for other, read in deployment.reads_of(place)
        if other.changes_state and not locks_tested(other) & held and not runs_once(other)
        if read.bit & (other.tested | other.acted_on) and is_open(other, read)
    ]


def _closes(write: Write) -> bool:
    """The write is of a sort that stops a second call: a flag, a count, a balance or a time."""
    value = write.value
    return write.how != "push" and (
        value.op in ("constant", "+", "-", "struct", "with", "timestamp", "number") or value.is_constant
    )


def _is_checked_again(trace: Trace, call: Call, read: Read, write: Write) -> bool:
    """After the call the variable must still allow it, by a requirement or a subtraction that reverts."""
    if required_reads(trace).get(write.place.key, 0) & trace.following(call) & write.past:
        return True
    if _only_tidies(trace, call, write):
        return True
    debit = write.value.event
    if not (isinstance(debit, Compute) and debit.operator == "-" and debit.detail.checked):
        return False
    return debit.left.op == "load" and call.precedes(debit.left.event) and not read.bit & _divisors(trace)


def _only_tidies(trace: Trace, call: Call, write: Write) -> bool:
    """A record is cleared if a part of it that was updated before the call, and is read afresh, says it is done."""
    branches = trace.among(trace.following(call, write.dominators), Check) if write.value.number == 0 else ()
    return any(
        read.place.same_entry(write.place) and writes_by_place(trace).get(read.place.key, 0) & call.dominators
        for read in trace.among(trace.following(call, depended_on(branches)), Read)
    )


@remembered
def _divisors(trace: Trace) -> int:
    """What any divisor depends on."""
    return depended_on(compute.right for compute in trace.computations if compute.operator == "/")
