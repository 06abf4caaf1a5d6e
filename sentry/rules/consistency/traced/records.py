"""Entries of storage that one transaction clears, replaces or looks up in a way that undoes its own work."""

from collections.abc import Iterator

from sentry.facts.bounds import facts_about
from sentry.facts.conditions import facts
from sentry.facts.tokens import transfers
from sentry.facts.writes import Change, changes, operands, uncast
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Event, Read, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, loaded_from
from sentry.flow.trace.trace import Trace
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


def is_paid_out(change: Change) -> bool:
    """It replaces an entry, and what the entry held leaves the contract, whole or less a part."""
    amounts = [each.amount for each in transfers(change.trace) if each.is_outgoing]
    amounts += [each.args[0] for each in amounts if each.op == "-"]
    return change.amount is None and any(map(change.write.place.is_read_by, amounts))
