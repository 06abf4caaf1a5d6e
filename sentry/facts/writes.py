"""How each transaction changes each variable."""

from sentry.facts.initializers import runs_once
from sentry.facts.locks import mutexes
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import Fold
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Event, Frame, Read, Write
from sentry.flow.trace.lookup import grouped, masks_by
from sentry.flow.trace.places import Slot, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import STORAGE, Value
from sentry.support.records import Record

RAISES, LOWERS, SETS = "raises", "lowers", "sets"
_MOST_OF_A_KIND = 8  # of one transaction's writes to one variable; further ones show nothing new


class Change(Record):
    trace: Trace
    write: Write
    way: str
    amount: Value | None  # what is added or taken

    @property
    def slot(self) -> Slot:
        return self.write.place.slot

    @property
    def site(self) -> object:
        """The same for all entry points that run this statement."""
        return self.write.node


def uncast(value: Value) -> Value:
    while value.op == "cast":
        value = value.args[0]
    return value


def _change(trace: Trace, write: Write) -> Change:
    value = uncast(write.value)
    if value.op == "+" or value.op == "-":
        for old, amount in (value.args, value.args[::-1])[: 1 + (value.op == "+")]:
            if (place := loaded_from(uncast(old))) and place.slot == write.place.slot:
                return Change(trace, write, RAISES if value.op == "+" else LOWERS, uncast(amount))
    if write.how == "push":
        return Change(trace, write, RAISES, None)
    return Change(trace, write, LOWERS if value.number == 0 and value.data is not False else SETS, None)


@remembered
def changes(trace: Trace) -> dict[Slot, list[Change]]:
    """Of a transaction. Set-up is free to do things its own way, and a lock is no state."""
    if not (trace.is_entry and trace.writes) or runs_once(trace):
        return {}
    writes = grouped((w.place.slot, w) for w in trace.writes if not w.place.is_transient)
    return {
        slot: [_change(trace, write) for write in found[:_MOST_OF_A_KIND]]
        for slot, found in writes.items()
        if slot not in mutexes(trace)
    }


@remembered
def changes_by_slot(deployment: Deployment) -> dict[Slot, list[Change]]:
    every = (change for trace in deployment.transactions for found in changes(trace).values() for change in found)
    return grouped((change.slot, change) for change in every)


def only_moves(trace: Trace, slot: Slot) -> bool:
    """It takes from one entry and adds to another, as a transfer does."""
    found = changes(trace).get(slot, ())
    return {RAISES, LOWERS} <= {each.way for each in found} and len({each.write.place.key for each in found}) > 1


@remembered
def read_bits(trace: Trace) -> dict[Slot, int]:
    """By variable, the bits of its reads, also on paths that revert."""
    return masks_by((read.place.slot, read.bit) for read in trace.events if type(read) is Read)


def reads_of_slot(trace: Trace, slot: Slot) -> int:
    """Also of a whole that holds it."""
    mask = 0
    for length in range(1, len(slot) + 1):
        mask |= read_bits(trace).get(slot[:length], 0)
    return mask


@remembered
def operands(_: Trace) -> Fold:
    """Gives the bits of the reads that a value is made of, without those that only steer it."""
    return Fold(lambda part: part.event.bit if part.op == "load" else 0, STORAGE)


def step_of(event: Event, other: Event) -> Frame | None:
    """The outermost function or modifier that holds the event and not the other."""
    shared = set(other.frame.stack())
    return next((frame for frame in reversed(list(event.frame.stack())) if frame not in shared), None)


def is_fresh(change: Change) -> bool:
    """It fills an entry whose key this same call has just drawn or has found unused."""
    trace, write = change.trace, change.write
    for key in write.place.keys:
        source = loaded_from(uncast(key.args[0] if key.op in ("+", "-") else key))
        if key.op == "hash" or (source and (source.slot in changes(trace) or source.slot[-1] == "length")):
            return True
    return write.value.op == "struct"
