"""The update that the other writers of a variable make first, and that one leaves out."""

from collections.abc import Iterator

from sentry.facts.habits import FEWEST_KEEPERS, Habit, habits
from sentry.facts.writes import (
    Change,
    changes,
    changes_by_slot,
    is_fresh,
    operands,
    reads_of_slot,
    step_of,
)
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Frame, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, NUMBER, TIME
from sentry.support.records import Record

_MOST_BREAKERS = 2


class Omission(Record):
    change: Change
    keepers: list[tuple[Change, Write]]  # another writer's change, and the update before it
    step: Frame  # where the first of them makes that update


@remembered_by(lambda slot: slot)
def _habits(deployment: Deployment, slot: Slot) -> list[Habit[Change, Slot]]:
    """The variables that most writers of this one write too."""
    by_writer = grouped((change.trace, change) for change in changes_by_slot(deployment).get(slot, ()))
    writers = [found[0] for found in by_writer.values()]
    return habits(writers, lambda writer: changes(writer.trace), most_breakers=_MOST_BREAKERS)


def skipped_settlements(trace: Trace) -> Iterator[Omission]:
    """The others first bring some figure up to date from the variable's old value: rewards, interest, votes."""
    for slot, (change, *_) in changes(trace).items():
        for habit in _habits(trace.deployment, slot):
            settled = changes(habit.keepers[0].trace)[habit.practice][0].write
            if habit.practice in changes(trace) or writes_over(trace, settled.place) or is_fresh(change):
                continue
            keepers = [(each, write) for each in habit.keepers if (write := _settlement(each, habit.practice))]
            if len(keepers) < FEWEST_KEEPERS or 2 * len(keepers) < len(habit.keepers):
                continue
            steps = [step for each, write in keepers if (step := step_of(write, each.write))]
            omission = Omission(change, keepers, steps[0])
            is_taken = not {step.function for step in steps}.isdisjoint(frame.function for frame in trace.frames)
            if not is_taken and _is_same_business(omission):
                yield omission


def _settlement(change: Change, slot: Slot) -> Write | None:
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


def parting(trace: Trace, omission: Omission) -> Frame:
    """The deepest function on the way to the change that no keeper runs: the step belongs there."""
    shared = {frame.function for keeper, _ in omission.keepers for frame in keeper.write.frame.stack()}
    own = [frame for frame in omission.change.write.frame.stack() if not frame.function.file.is_dependency]
    return next((f for f in own if f.function not in shared and not f.is_modifier), own[-1] if own else trace.root)


def _is_same_business(omission: Omission) -> bool:
    """It moves an amount of one account as the keepers do, or it runs the very statement that they run."""
    change = omission.change
    shared = sum(keeper.site is change.site for keeper, _ in omission.keepers)
    is_personal = change.amount and change.write.place.keys and change.amount.origins & (ARGUMENT | CALLVALUE)
    return bool(is_personal or (shared > 1 and change.write.value.origins & (ARGUMENT | CALLVALUE)))
