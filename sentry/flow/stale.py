"""What a function has left unfinished when it makes a call, and who can act on that meanwhile."""

from collections.abc import Hashable, Iterator
from operator import attrgetter

from sentry.flow.callers import is_open
from sentry.flow.events import Call, Compute, Read, Write
from sentry.flow.initializers import runs_once
from sentry.flow.locks import gates, locks_tested, mutexes, writes_by_place
from sentry.flow.places import Place, loads_in
from sentry.flow.tokens import transfers
from sentry.flow.trace import Trace, bits, bits_by_place, depended_on, remembered, remembered_by
from sentry.flow.values import CARRIED
from sentry.records import Record


class Stale(Record):
    """Storage that is relied on before a call and brought up to date only after it."""

    read: Read
    write: Write
    pays: bool  # the call's amount comes from it
    gates: bool  # a condition before the call comes from it
    checked_again: bool


def late_writes(trace: Trace, call: Call) -> list[Write]:
    bit = call.bit
    return [write for write in _bookings(trace) if write.past & bit]


@remembered
def _bookings(trace: Trace) -> list[Write]:
    return [write for write in trace.writes if write.place.slot not in mutexes(trace)]


def stale_state(trace: Trace, call: Call) -> Iterator[Stale]:
    gating = 0
    for check, loads in _conditions(trace):
        if call.dominators & check:
            gating |= loads
    paid, so_far = call.sent.deps, call.past | call.bit
    for payment, amount in _payments(trace):
        if so_far & payment:
            paid |= amount
    for write in trace.writes if call.loop else ():
        # A limit that is checked once, before a loop, sees only the rounds that are done when it is entered again.
        if (
            write.precedes(call)
            and call.can_precede(write)
            and write.value.op == "+"
            and not any(k.deps & CARRIED for k in write.place.keys)
        ):
            for read in trace.among(gating, Read):
                if not read.loop and read.place.key == write.place.key:
                    yield Stale(read, write, False, True, False)
    outdated: dict[int, int] = {}
    for write in late_writes(trace, call):
        if (key := write.place.key) not in outdated:
            outdated[key] = _read_since_update(trace, call, write.place)
        if outdated[key] and (relied_on := outdated[key] & (gating | paid | write.value.deps)):
            read = next(trace.among(relied_on, Read))
            pays, gated = bool(read.bit & paid), bool(read.bit & gating) and _closes(write)
            yield Stale(read, write, pays, gated, _is_checked_again(trace, call, read, write))


@remembered
def _conditions(trace: Trace) -> list[tuple[int, int]]:
    """The bit of each check on storage, and the bits of its reads."""
    found = ((check.bit, bits([load.event for load in loads_in(check.condition)])) for check in trace.checks)
    return [(check, loads) for check, loads in found if loads]


@remembered
def _payments(trace: Trace) -> list[tuple[int, int]]:
    """The bit of each outgoing transfer, and what its amount depends on."""
    return [(transfer.call.bit, transfer.amount.deps) for transfer in transfers(trace) if transfer.is_outgoing]


def _read_since_update(trace: Trace, call: Call, place: Place) -> int:
    """The bits of the reads of this entry that come before the call, with no write to it in between."""
    reads, updates = _entry_reads(trace, place) & call.past, writes_by_place(trace)[place.key] & call.past
    while reads and updates:
        latest = trace.last(updates)
        reads, updates = reads & ~latest.past, updates & ~(latest.past | latest.bit)
    return reads


@remembered_by(attrgetter("key"))
def _entry_reads(trace: Trace, place: Place) -> int:
    return bits([read for read in trace.reads if read.place.same_entry(place)])


def other_ways_in(trace: Trace, held: set[Hashable], place: Place) -> Iterator[tuple[Trace, Read]]:
    """Entry points that anyone can call while these locks are held, and that act on the place."""
    for other, read in trace.deployment.reads_of(place):
        if other is trace or not other.changes_state or locks_tested(other) & held or runs_once(other):
            continue
        if read.bit & (other.tested | other.acted_on) and is_open(other, read):
            yield other, read


def _closes(write: Write) -> bool:
    """The write is of a sort that stops a second call: a flag, a count, a balance or a time."""
    value = write.value
    return write.how != "push" and (
        value.op in ("constant", "+", "-", "struct", "with", "timestamp", "number") or value.is_constant
    )


def _is_checked_again(trace: Trace, call: Call, read: Read, write: Write) -> bool:
    """After the call the variable must still allow it, by a requirement or a subtraction that reverts."""
    if _required_reads(trace).get(write.place.key, 0) & trace.following(call) & write.past:
        return True
    debit = write.value.event
    if not (isinstance(debit, Compute) and debit.operator == "-" and debit.detail.checked):
        return False
    return debit.left.op == "load" and call.precedes(debit.left.event) and not read.bit & _divisors(trace)


@remembered
def _required_reads(trace: Trace) -> dict[int, int]:
    return bits_by_place(read for tests in gates(trace).values() for _, read in tests)


@remembered
def _divisors(trace: Trace) -> int:
    """What any divisor depends on."""
    return depended_on(compute.right for compute in trace.computations if compute.operator == "/")
