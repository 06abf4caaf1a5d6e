"""The impact of a write or a payment that anyone can make."""

from sentry.facts.conditions import facts
from sentry.facts.guards import CALLER, Access, access, consents, is_caller, is_ledger
from sentry.facts.locks import mutexes
from sentry.facts.origins import Writer, guarding_places, is_input, named_by_caller, payments_in, writer_of
from sentry.facts.storage_sharing import facets_sharing
from sentry.facts.tokens import paid_out, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Event, Frame, Input, Read, Write
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.places import Place, Slot, loaded_from, per_slot
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.uses import reads_over, writes_computed_by
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, NUMBER, RESULT, STORAGE, TIME
from sentry.support.records import Record


class Impact(Record):
    what: str  # guard, destination, guarded_elsewhere, setting, habit, ownership, holder, mint, debit or any_slot
    witness: Event | None  # the other place in the code that shows why it matters
    where: Trace | None


def impact_of(trace: Trace, write: Write) -> Impact | None:
    if write.place.slot in mutexes(trace):
        return None
    if picks_slot(trace, write):
        return Impact("any_slot", None, None)
    free = not payments_in(trace)
    if free and _appoints(trace, write) and (guard := _guard_in_storage(trace, write.place)):
        return Impact("guard", guard[1], guard[0])
    if free and _hands_over_seat(trace, write) and (guard := _guard_in_storage(trace, write.place)):
        return Impact("guard", guard[1], guard[0])
    if write.how in ("push", "pop"):
        return None
    if write.place.is_callers:
        return Impact("mint", None, None) if free and _mints(trace, write) else None
    if free and _clears_any_holder(trace, write):
        return Impact("ownership", None, None)
    if free and _names_any_holder(trace, write):
        return Impact("holder", None, None)
    return _in_account(trace, write, free) or (_in_setting(trace, write) if free else None)


def picks_slot(trace: Trace, write: Write) -> bool:
    """Assembly writes to a slot whose number is an argument, with no hash around it and no check on it."""
    slot = write.place.address
    if slot is None or not slot.origins & ARGUMENT:
        return False
    terms = [term for term in (slot.args if slot.op == "+" else (slot,)) if not term.is_constant]
    return all(map(is_input, terms)) and not slot.deps & trace.of_kind(Input) & trace.tested


@per_slot
def _guard_in_storage(trace: Trace, place: Place) -> tuple[Trace, Event, Place] | None:
    """A guard that relies on the place, here or in another facet."""
    shared = (_guard_on(facet, same) for facet, same in facets_sharing(trace, place))
    return _guard_on(trace.deployment, place) or next(filter(None, shared), None)


@per_slot
def _guard_on(deployment: Deployment, place: Place) -> tuple[Trace, Event, Place] | None:
    return next((guard for guard in guarding_places(deployment).values() if guard[2].overlaps(place)), None)


def _in_account(trace: Trace, write: Write, free: bool) -> Impact | None:
    """A named account's balance rises or falls by an amount that the caller picks."""
    value, place = write.value, write.place
    if value.op not in ("+", "-") or not place.is_read_by(value.args[0]) or not is_input(value.args[1]):
        return None
    if (
        not place.keys
        or not (account := named_by_caller(place.keys[-1]))
        or not _spent_by_holders(trace.deployment, place)
    ):
        return None
    if value.op == "+":
        return Impact("mint", None, None) if free and _mints(trace, write) else None
    explained = _explains_debits(trace) or account.key in _recipients(trace)
    return None if explained or consents(trace, write, account) else Impact("debit", None, None)


def _mints(trace: Trace, write: Write) -> bool:
    """A balance that can be spent rises by an amount that the caller picks, and that no call or debit has a part in."""
    amount, place = write.added, write.place
    if not (amount and is_input(amount) and place.is_read_by(write.value.args[0])) or len(place.keys) > 1 + _by_id(
        place
    ):
        return False
    named = amount.deps & trace.of_kind(Input)
    related = any(e.deps & named for e in (*trace.actions, *trace.opaque)) or any(
        check.deps & named and check.deps & RESULT for check in trace.checks
    )
    taken = trace.shares_path(write, writes_computed_by(trace, "-")) or any(not t.is_outgoing for t in transfers(trace))
    return not (related or taken) and (not place.is_callers or is_spendable(trace.deployment, place))


def _by_id(place: Place) -> bool:
    """One of its keys is a number, as in a token with many ids. Two accounts make an allowance."""
    return any(key.op != "sender" and not (key.op == "input" and key.event.type.is_account) for key in place.keys)


@per_slot
def is_spendable(deployment: Deployment, place: Place) -> bool:
    """A holder can take from it, to pay another account or to be paid."""
    return any(
        write.place.is_callers and write.taken and (paid_out(trace) or len(reads_over(trace, place)) > 1)
        for trace, write in deployment.writes_to(place)
    )


def _hands_over_seat(trace: Trace, write: Write) -> bool:
    """The second step of a handover, which copies the nominee into the seat, and asks neither who calls nor when."""
    nominee = loaded_from(write.value)
    if not nominee or nominee.keys or write.place.keys or trace.tested & (TIME | NUMBER | CALLER):
        return False
    return any(other.is_entry and is_input(w.value) for other, w in trace.deployment.writes_to(nominee))


@remembered
def _explains_debits(trace: Trace) -> bool:
    gives_up = any(w.place.is_callers and w.value.op == "-" for w in trace.writes) or trace.used & CALLVALUE
    # Paying the proceeds to whom the caller names is the theft itself; any other call may be what authorises it.
    diverted = bits(t.call for t in transfers(trace) if t.is_outgoing and is_input(t.recipient))
    related = bits(call for call in trace.actions if call.deps & (ARGUMENT | CALLER))
    return bool(gives_up or related & ~diverted)


@remembered
def _recipients(trace: Trace) -> set[int]:
    return {transfer.recipient.key for transfer in transfers(trace)}


@per_slot
def _spent_by_holders(deployment: Deployment, place: Place) -> bool:
    return any(write.place.is_callers for _, write in deployment.writes_to(place))


def _fresh_entry(trace: Trace, write: Write) -> bool:
    """A new record: under a counter or a hash, or where the function demands that there is none yet."""
    keys = write.place.keys
    if any(not is_input(key) and not key.is_constant for key in keys):
        return True
    return bool(keys) and write.place.slot[0] in _tested_variables(trace)


@remembered
def _tested_variables(trace: Trace) -> set[object]:
    return {read.place.slot[0] for read in trace.reads if read.bit & trace.tested}


@remembered
def destinations(deployment: Deployment) -> dict[object, tuple[Trace, Event]]:
    """By slot, the variables that say where value goes or which code runs."""
    found: dict[object, tuple[Trace, Event]] = {}
    for trace in deployment.transactions:
        ends = [(t.call, t.recipient) for t in transfers(trace)] + [(call, call.target) for call in trace.calls]
        for call, address in ends:
            if place := loaded_from(address.unpacked()):
                found.setdefault(place.slot, (trace, call))
    return found


def _destination(trace: Trace, place: Place) -> tuple[Trace, Event] | None:
    shared = (destinations(facet).get(same.slot) for facet, same in facets_sharing(trace, place))
    return destinations(trace.deployment).get(place.slot) or next(filter(None, shared), None)


def _appoints(trace: Trace, write: Write) -> bool:
    """It puts an account of the caller's choice in a seat or on a list, and leaves it there."""
    place, value = write.place, write.value
    chosen = value.origins & (ARGUMENT | CALLER) and not value.origins & (STORAGE | RESULT | CALLVALUE)
    listed = value.is_constant and any(key.origins & (ARGUMENT | CALLER) for key in place.keys)
    tidies = value.number == 0 and (place.is_callers or len(trace.writes) > 2)  # resigning, or clearing up
    # Some contracts note the expected caller of a callback, and forget it again before they return.
    passing = write.bit & _before_resets(trace).get(place.key, 0)
    return bool(chosen or listed) and not tidies and not passing and write.how != "pop"


@remembered
def _before_resets(trace: Trace) -> dict[int, int]:
    """By place, the bits of the events after which it can be set to a constant."""
    return masks_by((write.place.key, write.past) for write in trace.writes if write.value.is_constant)


def _in_setting(trace: Trace, write: Write) -> Impact | None:
    deployment, place = trace.deployment, write.place
    if place.is_transient or is_ledger(deployment, place) or _fresh_entry(trace, write):
        return None
    direct = is_input(write.value) or write.value.op == "sender"
    if direct and not place.keys and (paid := _destination(trace, place)):
        return Impact("destination", paid[1], paid[0])
    # A switch, such as a pause, that is thrown for the asking.
    switch = (
        write.value.is_constant
        and len(trace.writes) == 1
        and not trace.calls
        and not trace.tested & ~_own_reads(trace, place)
    )
    if not (direct or switch or (write.value.is_constant and any(key.origins & ARGUMENT for key in place.keys))):
        return None
    if impact := _guarded_elsewhere(trace, place) or (_relied_on(trace, place) if not switch or place.keys else None):
        return impact
    plain_setter = is_input(write.value) and not place.keys and len(trace.writes) == 1 and not trace.calls
    for owned, check, _ in guarding_places(deployment).values() if plain_setter else ():
        return Impact("habit", check, owned)
    return None


def _guarded_elsewhere(trace: Trace, place: Place) -> Impact | None:
    privileged, open_to_all = _setters(trace.deployment, place)
    if any(other is not trace for other in open_to_all):
        return None
    return next((Impact("guarded_elsewhere", w, other) for other, w in privileged.items() if other is not trace), None)


@per_slot
def _setters(deployment: Deployment, place: Place) -> tuple[dict[Trace, Write], set[Trace]]:
    """The entry points that change it for the privileged, each with its first such write, and those open to all."""
    privileged: dict[Trace, Write] = {}
    open_to_all = set()
    for trace, write in deployment.writes_to(place):
        if trace.is_entry and writer_of(trace, write) is Writer.PRIVILEGED:
            privileged.setdefault(trace, write)
        elif trace.is_entry and writer_of(trace, write) is Writer.ANYONE:
            open_to_all.add(trace)
    return privileged, open_to_all


@per_slot
def _relied_on(trace: Trace, place: Place) -> Impact | None:
    for reader, read in trace.deployment.reads_of(place):
        if reader is not trace and reader.changes_state and read.bit & (reader.tested | reader.acted_on):
            return Impact("setting", read, reader)
    return None


def _own_reads(trace: Trace, place: Place) -> int:
    return STORAGE | bits(reads_over(trace, place))


def controls_destruction(trace: Trace) -> Write | None:
    """In an initializer that no constructor closes, the write that gives the right to destroy the contract."""
    if not _is_destructible_and_unset(trace.deployment):
        return None
    return next((w for w in trace.writes if _appoints(trace, w) and _guard_on(trace.deployment, w.place)), None)


@remembered
def _is_destructible_and_unset(deployment: Deployment) -> bool:
    return not any(constructor.writes for constructor in deployment.construction) and any(
        call.how == "selfdestruct" and not call.frame.foreign for entry in deployment.entries for call in entry.calls
    )


def _clears_any_holder(trace: Trace, write: Write) -> bool:
    """It clears the holder of any record, and asks nothing but that the record exists."""
    place = write.place
    if (
        write.value.number != 0
        or len(place.keys) != 1
        or not is_input(place.keys[0])
        or place.slot not in _holder_slots(trace.deployment)
    ):
        return False
    return _asks_nothing(trace)


def _names_any_holder(trace: Trace, write: Write) -> bool:
    """It puts an account of the caller's choice in charge of any record, without looking at who is in charge now."""
    place = write.place
    named = len(place.keys) == 1 and is_input(place.keys[0]) and is_input(write.value) and write.how == "="
    if not named or trace.actions or trace.opaque or trace.tested & CALLER or len(trace.writes) > 1:
        return False
    return not reads_over(trace, place.whole()) and place.slot in _holder_slots(trace.deployment)


@remembered
def _asks_nothing(trace: Trace) -> bool:
    changed = {other.place.slot for other in trace.writes}
    asked = any(read.place.slot not in changed for read in trace.among(trace.tested, Read))
    return not asked and not trace.calls and not trace.tested & (TIME | CALLER)


@remembered
def _holder_slots(deployment: Deployment) -> set[Slot]:
    """The variables that say who holds a record, as an NFT's owners do."""
    return {
        place.slot
        for trace in deployment.transactions
        for fact in facts(trace)
        for one, other in ((fact.left, fact.right), (fact.right, fact.left))
        if fact.op == "==" and is_caller(one) and (place := loaded_from(other)) and place.keys
    }


def open_upgrade(trace: Trace) -> tuple[Frame, Write] | None:
    """A UUPS upgrade whose authorisation hook lets anyone through."""
    hook = next((frame for frame in trace.frames if frame.function.name == "_authorizeUpgrade"), None)
    write = next((w for w in trace.writes if is_input(w.value) and access(trace, w) is Access.ANYONE), None)
    return (hook, write) if hook and write else None
