"""Entries of storage that one transaction clears, replaces or looks up in a way that undoes its own work."""

from collections.abc import Iterator

from sentry.facts.bounds import facts, facts_about
from sentry.facts.guards import is_open
from sentry.facts.siblings.changes import RAISES, SETS, Change, changes, is_fresh, operands, read_bits, uncast
from sentry.facts.tokens import Transfer, paid_out, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Event, Read, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, Slot, loaded_from
from sentry.flow.trace.trace import Trace, depended_on
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import Value


def _clears(write: Write) -> bool:
    return write.how == "delete" or write.value.number == 0


def cleared_reads(trace: Trace) -> Iterator[tuple[Read, Write, Event]]:
    """An amount or an account is read from an entry that this call has cleared, and then paid, paid to or booked."""
    if not (trace.is_entry and any(map(_clears, trace.writes))):
        return
    for use, value in _amounts_and_parties(trace):
        read = uncast(value).event
        if not (isinstance(read, Read) and (write := read.version) and _clears(write)):
            continue
        place = loaded_from(uncast(value))
        if not (place and write.place.same_entry(place) and len(write.place.slot) <= len(place.slot)):
            continue
        # A number that is cleared on one branch only is often meant to count as nothing there.
        is_certain = read.always_follows(write) or (read.type.is_account and write.how == "delete")
        if is_certain and write.loop is read.loop and not facts_about(trace, value):
            yield read, write, use


def _amounts_and_parties(trace: Trace) -> Iterator[tuple[Event, Value]]:
    for transfer in transfers(trace):
        yield from ((transfer.call, each) for each in (transfer.amount, transfer.recipient, transfer.call.target))
    yield from ((each, each.right) for each in trace.computations if each.operator == "-" and each.bit & trace.acted_on)
    yield from ((each.write, each.amount) for found in changes(trace).values() for each in found if each.amount)


def undone_grants(trace: Trace) -> Iterator[tuple[Write, Write]]:
    """A flag is raised for a new account and then cleared for the old one, and nothing says that the two differ."""
    for found in changes(trace).values():
        grants = [each.write for each in found if each.write.value.data is True and each.write.named_accounts]
        for revocation in (each.write for each in found if grants and _clears(each.write)):
            for grant in (each for each in grants if each.precedes(revocation)):
                pairs = zip(grant.place.keys, revocation.place.keys, strict=False)
                others = [(new, old) for new, old in pairs if new.key != old.key]
                if len(others) == 1 and _replaces(trace, *others[0]) and not _is_required_unset(trace, grant.place):
                    yield grant, revocation


def _replaces(trace: Trace, new: Value, old: Value) -> bool:
    """The argument takes the place of a stored account, and no requirement compares the two."""
    kept = loaded_from(old)
    compared = any(
        fact.check.enforced and old.key in (fact.left.key, fact.right.key) for fact in facts_about(trace, new)
    )
    return bool(
        kept and not compared and any(each.write.value.key == new.key for each in changes(trace).get(kept.slot, ()))
    )


def _is_required_unset(trace: Trace, place: Place) -> bool:
    return any(read.place.key == place.key for read in trace.among(trace.required, Read))


def replaced_deposits(trace: Trace) -> Iterator[tuple[Change, Transfer | None]]:
    """What an account pays in replaces its entry, of which the function reads nothing first."""
    paid = {uncast(each.amount).key: each for each in transfers(trace) if each.is_incoming and each.standard == "erc20"}
    for change, *others in changes(trace).values():
        write, value = change.write, uncast(change.write.value)
        if others or change.way != SETS or not (value.key in paid or value.op == "callvalue"):
            continue
        is_account = write.place.is_callers or (write.place.keys and all(key.op == "input" for key in write.place.keys))
        if not is_account or is_fresh(change) or not is_open(trace, write) or _looks_at_account(trace, write.place):
            continue
        yield change, paid.get(value.key)


def _looks_at_account(trace: Trace, place: Place) -> bool:
    """It reads this entry, or tests another that the same keys pick."""
    keys = {key.key for key in place.keys}
    if any(slot[0] == place.slot[0] for slot in read_bits(trace)):
        return True
    return any(keys <= {key.key for key in read.place.keys} for read in trace.among(trace.tested, Read))


def crossed_entries(trace: Trace) -> Iterator[tuple[Write, Read]]:
    """An account's entry is worked out from another's, or is tested with its two accounts the other way round."""
    for slot, found in changes(trace).items():
        written = {each.write.place.key for each in found}
        for change in (each for each in found if _is_by_accounts(each.write.place)):
            place = change.write.place
            other = _tested_mirror(trace, place) if len(place.keys) == 2 else None
            if not other and place.key not in _read(trace):
                sources = trace.among(operands(trace)(change.write.value) if change.amount else 0, Read)
                other = next(
                    (each for each in sources if each.place.slot == slot and _is_by_accounts(each.place)), None
                )
            if other and other.place.key not in written and not _are_equated(trace):
                yield change.write, other


def _is_by_accounts(place: Place) -> bool:
    return bool(place.keys) and all(map(_is_account, place.keys))


def _is_account(key: Value) -> bool:
    return key.op == "sender" or (key.op == "input" and key.event.type.kind == "address")


def _are_equated(trace: Trace) -> bool:
    return any(fact.op == "==" and _is_account(fact.left) and _is_account(fact.right) for fact in facts(trace))


@remembered
def _read(trace: Trace) -> dict[int, list[Read]]:
    return grouped((read.place.key, read) for read in trace.reads)


def _tested_mirror(trace: Trace, place: Place) -> Read | None:
    mirror = Place(place.slot, place.keys[::-1], place.name, place.variable)
    is_tested = any(read.bit & trace.tested for read in _read(trace).get(place.key, ()))
    return (
        None
        if is_tested
        else next((read for read in _read(trace).get(mirror.key, ()) if read.bit & trace.required), None)
    )


def repeatable_items(trace: Trace) -> Iterator[tuple[Read, Write]]:
    """Entries that the caller's list picks go into a payment or a credit, and only a later loop marks them."""
    if not (trace.is_entry and len(trace.loops) > 1):
        return
    gained = paid_out(trace) | depended_on(
        c.amount for each in changes(trace).values() for c in each if c.amount and c.way == RAISES
    )
    marks = [
        each
        for each in trace.writes
        if each.loop and (_clears(each) or each.value.data is True) and _is_listed(each.place)
    ]
    for total in (each for each in trace.computations if marks and each.operator == "+" and each.left.op == "carried"):
        reads = trace.among(operands(trace)(total.right), Read) if total.bit & gained and is_open(trace, total) else ()
        for read in (each for each in reads if each.loop and _is_listed(each.place)):
            later = [each for each in marks if read.precedes(each) and each.place.slot[0] == read.place.slot[0]]
            if later and not _is_watched(trace, read, later[0]):
                yield read, later[0]
                return


def _is_listed(place: Place) -> bool:
    return any(key.op == "index" and key.args[0].op == "input" for key in place.keys)


def _is_watched(trace: Trace, read: Read, mark: Write) -> bool:
    """The counting loop changes something or orders the items, or the marking loop refuses a marked one."""
    if any(read.loop in [*each.loops()] for each in (*trace.writes, *trace.actions)):
        return True
    lists = {key.args[0].key for key in read.place.keys if key.op == "index"}
    orderings = (fact for fact in facts(trace) if fact.op != "==" and fact.check.loop)
    if any(side.op == "index" and side.args[0].key in lists for fact in orderings for side in (fact.left, fact.right)):
        return True
    return any(mark.loop in [*each.loops()] for each in (*trace.requirements, *trace.actions))


def unmoved_checkpoints(trace: Trace) -> Iterator[tuple[Read, Trace, Write]]:
    """A payout is what was earned less what an account has had, and this one alone does not record it."""
    for slot, read in _checkpoints(trace).items():
        payers = [
            (other, writes_over(other, read.place)) for other in _payers(trace.deployment)[slot] if other is not trace
        ]
        if payers and all(written for _, written in payers) and not writes_over(trace, read.place):
            other, written = payers[0]
            yield read, other, next(other.among(written, Write))


@remembered
def _checkpoints(trace: Trace) -> dict[Slot, Read]:
    """The caller's entries that are taken from a product on its way to a payment."""
    found = {}
    for each in trace.computations if changes(trace) and paid_out(trace) else ():
        read = uncast(each.right).event
        is_earned = each.operator == "-" and uncast(each.left).op == "/" and each.is_among(paid_out(trace))
        if is_earned and isinstance(read, Read) and read.place.is_callers and not _is_cleared(trace, each.left):
            found[read.place.slot] = read
    return found


def _is_cleared(trace: Trace, earned: Value) -> bool:
    """The stake that has earned it is gone afterwards."""
    stakes = {read.place.slot for read in trace.among(operands(trace)(earned), Read) if read.place.is_callers}
    return any(_clears(each.write) for slot in stakes for each in changes(trace).get(slot, ()))


@remembered
def _payers(deployment: Deployment) -> dict[Slot, list[Trace]]:
    return grouped((slot, trace) for trace in deployment.transactions for slot in _checkpoints(trace))


def is_paid_out(change: Change) -> bool:
    """It replaces an entry, and what the entry held leaves the contract, whole or less a part."""
    amounts = [each.amount for each in transfers(change.trace) if each.is_outgoing]
    amounts += [each.args[0] for each in amounts if each.op == "-"]
    return change.amount is None and any(map(change.write.place.is_read_by, amounts))
