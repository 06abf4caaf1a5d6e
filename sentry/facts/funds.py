"""What a contract keeps for others, and the ways in which it can be paid out for nothing."""

from __future__ import annotations

from collections.abc import Iterator

from sentry.facts.bounds import facts_about, is_ordered
from sentry.facts.guards import CALLER
from sentry.facts.locks import mutexes
from sentry.facts.origins import from_caller, is_input, payments_in
from sentry.facts.privileges import may_prove, serves_stranger
from sentry.facts.stale import bookings
from sentry.facts.tokens import THIS_CONTRACT, Transfer, own_balances, own_holdings, transfer_bits, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import loads
from sentry.flow.trace.events import Call, Check, Compute, Input, Read, Write
from sentry.flow.trace.lookup import Lookup
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.uses import calls_given, calls_to, writes_over
from sentry.flow.trace.values import STORAGE, Value
from sentry.solidity.tables import names


def giveaways(trace: Trace) -> Iterator[Transfer]:
    """Payments and approvals to whoever asks, of any amount or of everything, that no account is charged for."""
    if trace.function.name in names.CALLBACKS or payments_in(trace) or _looks_at_caller(trace) or may_prove(trace):
        return  # of a callback, unverified_callback says more
    for transfer in (*transfers(trace), *allowances(trace)):
        chosen = transfer.is_outgoing and from_caller(trace, transfer.recipient) and _unlimited(trace, transfer.amount)
        if chosen and not _is_charged(trace) and not _comes_back(trace, transfer):
            yield transfer


def allowances(trace: Trace) -> list[Transfer]:
    """An approval is a payment that the spender collects when it likes."""
    calls = (
        call
        for call in trace.actions
        if call.name in names.GRANTING_CALLS and len(call.arguments) == 2 and call.how != "delegatecall"
    )
    return [Transfer(c, "approval", THIS_CONTRACT, *c.arguments) for c in calls if c.arguments[1].number != 0]


@remembered
def _looks_at_caller(trace: Trace) -> bool:
    tested = loads(trace).of_all([check.condition for check in trace.checks])
    return any(read.place.is_callers for read in trace.among(tested, Read)) or any(
        call.message.is_view and call.deps & CALLER for call in trace.calls
    )


def _is_charged(trace: Trace) -> bool:
    """An entry is used up or debited. A statistic, such as a running total, charges nobody."""
    return any(write.place.keys or write.value.is_constant for write in trace.among(bookings(trace), Write))


def _comes_back(trace: Trace, payout: Transfer) -> bool:
    """It is a loan, or passes on what a contract of the caller's choice has just sent."""
    call = payout.call
    if (
        any(transfer.is_incoming for transfer in transfers(trace))
        or trace.following(call, own_balances(trace)) & trace.required
    ):
        return True
    others = trace.among(trace.action_bits & ~transfer_bits(trace) & ~call.bit, Call)
    return any(
        other.precedes(call)
        and (other.deps & CALLER or not other.target.deps & STORAGE or from_caller(trace, other.target))
        for other in others
    )


def _unlimited(trace: Trace, amount: Value) -> bool:
    return (
        is_input(amount)
        or (amount.number or 0) > 2**95
        or bool(amount.event and amount.event.bit & own_balances(trace))
    )


def repeatable_payouts(trace: Trace) -> Iterator[Transfer]:
    """The caller is paid what their account holds, and nothing records it."""
    if (
        len(trace.actions) == 1
        and not trace.opaque
        and all(write.place.slot in mutexes(trace) for write in trace.writes)
    ):
        for transfer in transfers(trace):
            place = loaded_from(transfer.amount)
            if transfer.is_outgoing and transfer.standard != "nft" and place and place.is_callers:
                yield transfer


def overdrafts(trace: Trace) -> Iterator[tuple[Check, Write]]:
    """The only test before an unchecked debit of the caller's account is the wrong way round."""
    debits: dict[tuple[int, int], Write] = {}
    for write in trace.writes:
        debit = write.value.event
        if not (isinstance(debit, Compute) and debit.operator == "-" and not debit.detail.checked):
            continue
        if write.place.is_callers and not is_ordered(trace, debit, debit.right, debit.left):
            debits.setdefault((debit.left.key, debit.right.key), write)
    for operands, write in debits.items():
        for fact in facts_about(trace, write.value.event.left):
            if fact.op == "<=" and (fact.left.key, fact.right.key) == operands and fact.check.enforced:
                yield fact.check, write


@remembered
def _payouts(trace: Trace) -> Lookup[Call]:
    """Finds the payouts that always come after an event."""
    return Lookup((t.call, t.call.dominators, t.call.bit) for t in transfers(trace) if t.is_outgoing)


def payout_behind(trace: Trace, check: Check) -> Call | None:
    return _payouts(trace).first(check.bit)


def redirections(trace: Trace) -> Iterator[Transfer]:
    """A stranger names who is paid an amount that the contract works out, and that account has no record."""
    for transfer in transfers(trace) if serves_stranger(trace) else ():
        recipient = transfer.recipient
        if transfer.is_outgoing and is_input(recipient) and from_caller(trace, recipient):
            keys = depended_on(key for read in trace.reads for key in read.place.keys)
            known = keys & recipient.deps & trace.of_kind(Input)
            measured = _may_be_sent_in(trace, transfer.amount)
            if not (
                known
                or measured
                or transfer.amount.is_constant
                or calls_given(trace, recipient) & ~transfer_bits(trace)
            ):
                yield transfer


def _may_be_sent_in(trace: Trace, amount: Value) -> bool:
    """What is there, or is there beyond the books, can be the caller's. A balance that only caps an amount is not."""
    balances = amount.deps & own_balances(trace)
    if amount.deps & own_holdings(trace) & ~balances or (balances and not bookings(trace)):
        return True
    return any(
        c.operator == "-" and c.left.deps & balances and not c.right.is_constant
        for c in trace.among(amount.deps, Compute)
    )


def is_anothers_due(trace: Trace, transfer: Transfer) -> bool:
    """The amount comes from the record of an account that the caller names, and that record is used up."""
    owed = {read.place.key for read in trace.among(transfer.amount.deps, Read)}
    return any(write.named_accounts and write.place.key in owed for write in trace.writes)


def unowned_claims(trace: Trace) -> Iterator[Transfer]:
    """The caller is paid what a record that they name is owed, and nothing on the way asks who they are."""
    paid = [transfer for transfer in transfers(trace) if transfer.is_outgoing and transfer.recipient.op == "sender"]
    for transfer in paid[:1] if not trace.opaque else ():
        call = transfer.call
        asks = bits(e for e in (*trace.checks, *trace.reads, *trace.writes) if e.deps & CALLER and not call.feeds(e))
        if trace.shares_path(call, asks | payments_in(trace) | trace.action_bits & ~call.bit):
            continue
        owed = [read.place for read in trace.among(transfer.amount.deps, Read) if writes_over(trace, read.place)]
        if any(is_input(key) for place in owed for key in place.keys) and not may_prove(trace):
            yield transfer


def diversions(trace: Trace) -> Iterator[Transfer]:
    """Payments of what one record is owed, to a second account that the caller names and that has no record there."""
    keys = {key.key for read in trace.reads for key in read.place.keys}
    for transfer in transfers(trace) if serves_stranger(trace) and bookings(trace) else ():
        named = is_input(transfer.recipient) and from_caller(trace, transfer.recipient)
        if not (transfer.is_outgoing and named) or transfer.recipient.key in keys or _comes_back(trace, transfer):
            continue
        owed = [read.place for read in trace.among(transfer.amount.deps, Read) if writes_over(trace, read.place)]
        holders = [key for place in owed for key in place.keys if is_input(key) and not calls_to(trace, key)]
        same = depended_on(holders) & transfer.recipient.deps & trace.of_kind(Input)
        if holders and not same and not transfer.amount.deps & own_balances(trace):
            yield transfer
