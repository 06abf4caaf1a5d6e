"""Steps, tests and calls that the other writers of a variable have, and one lacks."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TypeVar

from sentry.facts.bounds import facts
from sentry.facts.guards import guards, is_open
from sentry.facts.initializers import demanded_unset
from sentry.facts.locks import mutexes
from sentry.facts.siblings.changes import (
    LOWERS,
    RAISES,
    SETS,
    Change,
    changes,
    changes_by_slot,
    is_fresh,
    only_moves,
    operands,
    read_bits,
    reads_of_slot,
    step_of,
    uncast,
)
from sentry.facts.switches import is_switch
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Check, Event, Frame, Read, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, Slot, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, NUMBER, TIME
from sentry.solidity.program.symbols import Function
from sentry.solidity.tables import names
from sentry.support.records import Record

E = TypeVar("E", bound=Event)
Practices = Callable[[Trace], Mapping[Hashable, Event]]
_MOST_SHOWN = 3
_FEWEST_SITES = 3  # that write two variables together, before that counts as a habit


class Keeper(Record):
    change: Change
    event: Event  # where it keeps the habit
    habit: Hashable = None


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
            for habit in _habits(trace.deployment, practices, *group) if len(writers) > 1 and trace in writers else ():
                if habit not in practices(trace):
                    keepers = [
                        Keeper(c, practices(t)[habit], habit) for t, c in writers.items() if habit in practices(t)
                    ]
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
        found = [(k, write) for k in keepers if (write := settlement(k.change, settled.place.slot))]
        if 2 * len(found) >= len(keepers):
            step = step_of(found[0][1], found[0][0].change.write)
            taken = {each.function for k, write in found if (each := step_of(write, k.change.write))}
            if step and taken.isdisjoint(frame.function for frame in trace.frames):
                yield Omission(
                    change, [Keeper(k.change, write) for k, write in found], others, settled.place.name, step
                )


def settlement(change: Change, slot: Slot) -> Write | None:
    """An earlier write, in a step of its own, of what the variable has earned over time or for its account."""
    trace, old = change.trace, reads_of_slot(change.trace, change.slot)
    for other in changes(trace).get(slot, ()):
        write, value = other.write, other.write.value
        if not (write.precedes(change.write) and operands(trace)(value) & old and step_of(write, change.write)):
            continue
        is_earned = value.origins & (TIME | NUMBER) or (write.place.keys and change.write.place.keys)
        if is_earned and value.deps & _products(trace) and not value.origins & (ARGUMENT | CALLVALUE):
            return write
    return None


@remembered
def _products(trace: Trace) -> int:
    return sum(compute.bit for compute in trace.computations if compute.operator in ("*", "/"))


def skipped_writes(trace: Trace) -> Iterator[Omission]:
    """The others, in the same function as their change, also write another variable."""
    for change, keepers, others in _lacking(trace, _writes, by_way=True):
        beside, first = [k for k in keepers if k.event.frame is k.change.write.frame], keepers[0].event
        if others or len({keeper.change.site for keeper in beside}) < _FEWEST_SITES or is_fresh(change):
            continue
        if isinstance(first, Write) and not writes_over(trace, first.place):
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
    """The variable that the keeper's habit is about, unless this transaction tests it in another way."""
    theirs, check = keeper.change.trace, keeper.event
    reads = theirs.among(operands(theirs)(check.condition), Read) if isinstance(check, Check) else ()
    place = next((read.place for read in reads if read.place.slot == keeper.habit), None)
    return place if place and not reads_of_slot(trace, place.slot) & trace.tested else None


def skipped_pauses(trace: Trace) -> Iterator[Omission]:
    """The other ways in which anyone can make this change stop while a switch is on."""
    for change, keepers, others in _lacking(trace, _tests, by_way=True, open_only=True):
        place = _tested(keepers[0], trace)
        if only_moves(keepers[0].change.trace, change.slot) != only_moves(trace, change.slot):
            continue  # a stop of transfers need not be one of mints
        if place and is_switch(trace.deployment, place) and not any(o.is_modifier for o in trace.opaque):
            yield Omission(change, keepers, others, place.name)


def pausable_wrappers(trace: Trace) -> Iterator[tuple[Trace, Check, Place]]:
    """The entry points that test a switch and then do nothing but call this open one, which does not test it."""
    if not (changes(trace) and trace.function.node.visibility == "public" and trace.inputs):
        return
    for other in _wrappers(trace.deployment).get(trace.function, ()):
        for check in other.requirements:
            for place in demanded_unset(check.condition):
                unread = not reads_of_slot(trace, place.slot) and not any(o.is_modifier for o in trace.opaque)
                if unread and is_switch(trace.deployment, place) and is_open(trace, trace.writes[-1]):
                    yield other, check, place


@remembered
def _wrappers(deployment: Deployment) -> dict[Function, list[Trace]]:
    return grouped(
        (frame.function, trace)
        for trace in deployment.transactions
        for frame in trace.frames
        if frame.parent is trace.root and frame.function.is_entry and changes(trace)
        if all(found[0].write.bit & frame.span for found in changes(trace).values())
        and not trace.action_bits & ~frame.span
    )


def skipped_tests(trace: Trace) -> Iterator[Omission]:
    """The others weigh the variable that they change against another: a cap, a minimum, or what backs a debt."""
    for change, keepers, others in _lacking(trace, _tests, by_way=True):
        place = _tested(keepers[0], trace)
        if not place or writes_over(trace, place):
            continue
        if (
            not is_switch(trace.deployment, place)
            and all(map(_weighs_change, keepers))
            and not only_moves(trace, change.slot)
        ):
            yield Omission(change, keepers, others, place.name, step_of(keepers[0].event, keepers[0].change.write))


def _weighs_change(keeper: Keeper) -> bool:
    trace, check = keeper.change.trace, keeper.event
    if not isinstance(check, Check) or check.condition.op in ("==", "!="):
        return False
    if keeper.change.way == SETS:
        return any(side.key == keeper.change.write.value.key for side in check.condition.args)
    return bool(operands(trace)(check.condition) & reads_of_slot(trace, keeper.change.slot))


def _is_afterwards(keeper: Keeper) -> bool:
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
    """The others tell another contract whose entry they change, and this one does not call that contract."""
    for change, keepers, others in _lacking(trace, _notices, by_way=False):
        call = keepers[0].event
        if not (change.amount and len(keepers) > others + 1 and all(map(_tells_of_change, keepers))):
            continue
        if isinstance(call, Call) and not any(each.target.key == call.target.key for each in trace.actions):
            yield Omission(change, keepers, others, call.name)


def _tells_of_change(keeper: Keeper) -> bool:
    """The call names the entry and carries no amount, or it is made just for its timing."""
    call, trace = keeper.event, keeper.change.trace
    if not isinstance(call, Call) or not (call.message.declaration and keeper.change.amount):
        return False
    given = {each.key for each in call.arguments}
    entries = {key.key for each in changes(trace)[keeper.change.slot] for key in each.write.place.keys}
    return not given or bool(given & entries and keeper.change.amount.key not in given)


def settled_for_caller(trace: Trace) -> Iterator[tuple[Change, Write]]:
    """A named account's entry changes, while what is settled from that variable is the caller's alone."""
    callers = [slot for slot, found in changes(trace).items() if all(each.write.place.is_callers for each in found)]
    for slot, found in changes(trace).items() if callers else ():
        for change in found:
            if change.amount and len(change.write.place.keys) == len(change.write.named_accounts) == 1:
                for write in filter(None, (settlement(change, other) for other in callers if other != slot)):
                    if _is_from_callers_entry(trace, write, slot) and not _is_tied_to_caller(trace, change.write):
                        yield change, write


def _is_from_callers_entry(trace: Trace, write: Write, slot: Slot) -> bool:
    """So the variable is kept by account, and not by token or pool."""
    reads = trace.among(operands(trace)(write.value) & reads_of_slot(trace, slot), Read)
    return any(read.place.is_callers for read in reads)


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


def is_health_check(omission: Omission) -> bool:
    """Each keeper then tests the account whose entry it has changed, in one view or modifier that is made for that."""
    steps = {step.function if (step := step_of(k.event, k.change.write)) else None for k in omission.keepers}
    test = steps.pop() if len(steps) == 1 else None
    is_made_for_it = test and (test.is_view or test.node.kind == "modifier")
    sites = {keeper.change.site for keeper in omission.keepers}
    return bool(is_made_for_it and len(sites) > 1 and omission.change.write.place.keys) and all(
        map(_is_afterwards, omission.keepers)
    )


def is_cap(omission: Omission) -> bool:
    """Each keeper holds the raised variable below one setting."""
    conditions = [keeper.event.condition for keeper in omission.keepers if isinstance(keeper.event, Check)]
    limits = [loaded_from(uncast(each.args[1])) if each.op in ("<", "<=") else None for each in conditions]
    change = omission.change
    is_brought_in = change.amount and (change.amount.is_constant or change.amount.origins & (ARGUMENT | CALLVALUE))
    is_moved = change.amount and any(
        each.way == LOWERS and each.amount and each.amount.key == change.amount.key
        for found in changes(change.trace).values()
        for each in found
    )
    return (
        change.way == RAISES
        and bool(is_brought_in and not is_moved)
        and all(limit and limit.name == omission.subject for limit in limits)
    )


def is_same_business(omission: Omission) -> bool:
    """It moves an amount of one account as the keepers do, or it runs the very statement that they run."""
    change = omission.change
    shared = sum(keeper.change.site is change.site for keeper in omission.keepers)
    is_personal = change.amount and change.write.place.keys and change.amount.origins & (ARGUMENT | CALLVALUE)
    return bool(is_personal or (shared > 1 and change.write.value.origins & (ARGUMENT | CALLVALUE)))
