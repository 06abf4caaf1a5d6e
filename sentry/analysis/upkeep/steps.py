"""Steps, tests and calls that the other writers of a variable have, and one lacks."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TypeVar

from sentry.analysis.guards import guards, is_open
from sentry.analysis.locks import mutexes
from sentry.analysis.switches import is_switch
from sentry.analysis.upkeep.changes import (
    SETS,
    Change,
    changes,
    changes_by_slot,
    is_fresh,
    operands,
    read_bits,
    reads_of_slot,
    step_of,
)
from sentry.protocols import names
from sentry.support.records import Record
from sentry.trace.answers import remembered, remembered_by
from sentry.trace.deployment import Deployment
from sentry.trace.events import Call, Check, Event, Frame, Read, Write
from sentry.trace.places import Place, Slot, loaded_from
from sentry.trace.trace import Trace
from sentry.trace.uses import writes_over

E = TypeVar("E", bound=Event)
Practices = Callable[[Trace], Mapping[Hashable, Event]]
_MOST_SHOWN = 3


class Keeper(Record):
    change: Change
    event: Event  # where it keeps the habit


class Omission(Record):
    change: Change
    keepers: list[Keeper]
    others: int  # how many other entry points lack it too
    subject: str  # the variable that is brought up to date or tested, or the function that is called
    step: Frame | None = None

    @property
    def shown(self) -> list[Keeper]:
        return self.keepers[:_MOST_SHOWN]


@remembered_by(lambda slot, way, open_only: (slot, way, open_only))
def _writers(deployment: Deployment, slot: Slot, way: str | None, open_only: bool) -> dict[Trace, Change]:
    found: dict[Trace, Change] = {}
    for change in changes_by_slot(deployment).get(slot, ()):
        if way in (None, change.way) and (not open_only or is_open(change.trace, change.write)):
            found.setdefault(change.trace, change)
    return found


@remembered_by(lambda practices, *group: (practices, *group))
def _habits(
    deployment: Deployment, practices: Practices, slot: Slot, way: str | None, open_only: bool
) -> list[Hashable]:
    """What at least half of a group of writers do, and not all."""
    writers = _writers(deployment, slot, way, open_only)
    counts = (
        Counter(practice for writer in writers for practice in practices(writer)) if len(writers) > 1 else Counter()
    )
    return [practice for practice, count in counts.items() if len(writers) <= 2 * count < 2 * len(writers)]


def _lacking(
    trace: Trace, practices: Practices, *, by_way: bool, open_only: bool = False
) -> Iterator[tuple[Change, list[Keeper], int]]:
    for slot, found in changes(trace).items():
        for change in {each.way: each for each in found}.values() if by_way else found[:1]:
            group = slot, change.way if by_way else None, open_only
            writers = _writers(trace.deployment, *group)
            for habit in _habits(trace.deployment, practices, *group) if trace in writers else ():
                if habit not in practices(trace):
                    keepers = [Keeper(c, practices(t)[habit]) for t, c in writers.items() if habit in practices(t)]
                    yield change, keepers, len(writers) - len(keepers) - 1


@remembered
def _writes(trace: Trace) -> dict[Hashable, Event]:
    return {slot: found[0].write for slot, found in changes(trace).items()}


def skipped_settlements(trace: Trace) -> Iterator[Omission]:
    """The others first bring some figure up to date from the variable's old value: rewards, interest, votes."""
    for change, keepers, others in _lacking(trace, _writes, by_way=False):
        settled = keepers[0].event
        if not isinstance(settled, Write) or writes_over(trace, settled.place) or is_fresh(change):
            continue
        settling = [keeper for keeper in keepers if settlement(keeper.change, settled.place.slot)]
        if 2 * len(settling) >= len(keepers) and (write := settlement(settling[0].change, settled.place.slot)):
            yield Omission(change, keepers, others, settled.place.name, step_of(write, settling[0].change.write))


def settlement(change: Change, slot: Slot) -> Write | None:
    """An earlier write, in a step of its own, of a product that the changed variable goes into."""
    trace, old = change.trace, reads_of_slot(change.trace, change.slot)
    for other in changes(trace).get(slot, ()):
        write = other.write
        if write.precedes(change.write) and operands(trace)(write.value) & old and step_of(write, change.write):
            if write.value.deps & _products(trace) and not _shares_amount(change, other):
                return write
    return None


def _shares_amount(one: Change, other: Change) -> bool:
    return bool(one.amount and other.amount and one.amount.key == other.amount.key)


@remembered
def _products(trace: Trace) -> int:
    return sum(compute.bit for compute in trace.computations if compute.operator in ("*", "/"))


def skipped_writes(trace: Trace) -> Iterator[Omission]:
    """The others, in the same function as their change, also write another variable."""
    for change, keepers, others in _lacking(trace, _writes, by_way=True):
        beside = [k for k in keepers if k.event.frame is k.change.write.frame]
        first = keepers[0].event
        if len({k.change.site for k in beside}) > 1 and isinstance(first, Write) and not others:
            if not writes_over(trace, first.place) and not is_fresh(change):
                yield Omission(change, beside, others, first.place.name)


@remembered
def _tests(trace: Trace) -> dict[Hashable, Event]:
    """By variable, a requirement that it goes into. Guards and locks are another matter."""
    found: dict[Hashable, Event] = {}
    checks = [check for check in trace.requirements if check not in guards(trace)]
    tested = operands(trace).of_all(check.condition for check in checks)
    for slot, reads in read_bits(trace).items():
        if reads & tested and slot not in mutexes(trace):
            found[slot] = next(check for check in checks if operands(trace)(check.condition) & reads)
    return found


def _tested(keeper: Keeper, trace: Trace) -> Place | None:
    """The variable in the keeper's requirement that this transaction never looks at."""
    theirs, check = keeper.change.trace, keeper.event
    reads = theirs.among(operands(theirs)(check.condition), Read) if isinstance(check, Check) else ()
    return next((r.place for r in reads if not reads_of_slot(trace, r.place.slot) & trace.tested), None)


def skipped_pauses(trace: Trace) -> Iterator[Omission]:
    """The other ways in which anyone can make this change stop while a switch is on."""
    for change, keepers, others in _lacking(trace, _tests, by_way=True, open_only=True):
        place = _tested(keepers[0], trace)
        if place and is_switch(trace.deployment, place) and not any(o.is_modifier for o in trace.opaque):
            yield Omission(change, keepers, others, place.name)


def wraps(keeper: Keeper, trace: Trace) -> bool:
    """The keeper makes its change by calling this very entry point."""
    return any(frame.function is trace.function for frame in keeper.change.write.frame.stack())


def skipped_tests(trace: Trace) -> Iterator[Omission]:
    """The others weigh the variable that they change against another: a cap, a minimum, or what backs a debt."""
    for change, keepers, others in _lacking(trace, _tests, by_way=True):
        place = _tested(keepers[0], trace)
        if not place or (place.slot[0] == change.slot[0] and len(place.slot) == 1) or writes_over(trace, place):
            continue
        if not is_switch(trace.deployment, place) and all(map(_weighs_change, keepers)):
            yield Omission(change, keepers, others, place.name, step_of(keepers[0].event, keepers[0].change.write))


def _weighs_change(keeper: Keeper) -> bool:
    trace, check = keeper.change.trace, keeper.event
    if not isinstance(check, Check) or check.condition.op in ("==", "!="):
        return False
    if keeper.change.way == SETS:
        return any(side.key == keeper.change.write.value.key for side in check.condition.args)
    return bool(operands(trace)(check.condition) & reads_of_slot(trace, keeper.change.slot))


def is_afterwards(keeper: Keeper) -> bool:
    """Its test is of the state that the change leaves."""
    return keeper.change.write.precedes(keeper.event)


@remembered
def _notices(trace: Trace) -> dict[Hashable, Event]:
    """The calls that tell a fixed contract something, and move no token."""
    found: dict[Hashable, Event] = {}
    for call in trace.actions:
        place = loaded_from(call.target)
        if place and not place.keys and call.how == "function" and not _moves_value(call) and not call.bit & trace.used:
            found.setdefault((place.slot, call.name), call)
    return found


def _moves_value(call: Call) -> bool:
    return call.name in (*names.TOKEN_CALLS, *names.MINTER_CALLS, *names.SAFE_NFT_TRANSFERS) or call.sends_ether


def skipped_notices(trace: Trace) -> Iterator[Omission]:
    """The others tell another contract of their change, and this one does not call that contract."""
    for change, keepers, others in _lacking(trace, _notices, by_way=False):
        call = keepers[0].event
        if isinstance(call, Call) and not any(each.target.key == call.target.key for each in trace.actions):
            yield Omission(change, keepers, others, call.name)


def settled_for_caller(trace: Trace) -> Iterator[tuple[Change, Write]]:
    """A named account's entry changes, while what is settled from that variable is the caller's alone."""
    callers = [slot for slot, found in changes(trace).items() if all(each.write.place.is_callers for each in found)]
    for slot, found in changes(trace).items() if callers else ():
        for change in found:
            if change.amount and len(change.write.place.keys) == len(change.write.named_accounts) == 1:
                for write in filter(None, (settlement(change, other) for other in callers if other != slot)):
                    if not _is_tied_to_caller(trace, change.write):
                        yield change, write


def _is_tied_to_caller(trace: Trace, write: Write) -> bool:
    account = write.named_accounts[0].key
    equalities = (check.condition for check in trace.requirements if check.condition.op == "==")
    return any(
        {side.op for side in each.args} == {"sender", "input"} and account in [s.key for s in each.args]
        for each in equalities
    )


def parting(trace: Trace, omission: Omission) -> Frame:
    """The deepest function on the way to the change that no keeper runs: the step belongs there."""
    shared = {frame.function for keeper in omission.keepers for frame in keeper.change.write.frame.stack()}
    own = [frame for frame in omission.change.write.frame.stack() if not frame.function.file.is_dependency]
    return next((f for f in own if f.function not in shared and not f.is_modifier), own[-1] if own else trace.root)
