"""Steps, tests and calls that the other writers of a variable have, and one lacks."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping

from sentry.facts.conditions import facts
from sentry.facts.guards import is_open
from sentry.facts.initializers import demanded_unset
from sentry.facts.siblings.changes import (
    RAISES,
    SETS,
    Change,
    changes,
    changes_by_slot,
    is_fresh,
    operands,
    reads_of_slot,
    step_of,
)
from sentry.facts.switches import is_switch
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Check, Event, Frame, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, Slot, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, NUMBER, TIME
from sentry.solidity.program.symbols import Function
from sentry.support.records import Record

Practices = Callable[[Trace], Mapping[Hashable, Event]]
_MOST_SHOWN = 3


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


def is_same_business(omission: Omission) -> bool:
    """It moves an amount of one account as the keepers do, or it runs the very statement that they run."""
    change = omission.change
    shared = sum(keeper.change.site is change.site for keeper in omission.keepers)
    is_personal = change.amount and change.write.place.keys and change.amount.origins & (ARGUMENT | CALLVALUE)
    return bool(is_personal or (shared > 1 and change.write.value.origins & (ARGUMENT | CALLVALUE)))
