"""Payouts that use nothing up, so that the same call pays again."""

from __future__ import annotations

from collections.abc import Iterator

from sentry.facts.custody import is_mint, may_hold
from sentry.facts.ledgers import balance_writes, credits_to_caller
from sentry.facts.locks import mutexes
from sentry.facts.origins import from_caller, given_in, is_input, payments_in
from sentry.facts.privileges import may_prove
from sentry.facts.tokens import own_holdings, transfers
from sentry.flow.trace.events import Call, Event, Read, Write
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, SENDER, Value

_MOST_PAYOUTS = 8


def inexhaustible_payouts(trace: Trace) -> Iterator[tuple[Event, Value]]:
    """Each with the part of its amount that neither the arguments set nor the call's own writes reduce."""
    payouts = _payouts(trace)
    if not payouts or trace.opaque or trace.used & CALLVALUE or may_prove(trace):
        return
    others = trace.action_bits & ~bits(t.call for t in transfers(trace) if t.is_outgoing) & ~bits(e for e, _ in payouts)
    for payout, amount in payouts[:_MOST_PAYOUTS]:
        if trace.shares_path(payout, others):
            continue
        fixed = (part for part in _summands(amount) if part.number != 0 and not _is_asked_for(trace, part))
        for part in fixed:
            if not part.deps & own_holdings(trace) and not _is_used_up(trace, payout, part, whole=part is amount):
                yield payout, part
                break


def _payouts(trace: Trace) -> list[tuple[Event, Value]]:
    found: list[tuple[Event, Value]] = [
        (t.call, t.amount)
        for t in transfers(trace)
        if t.is_outgoing and t.standard != "nft" and from_caller(trace, t.recipient)
        if t.standard == "ether" or (not from_caller(trace, t.call.target) and may_hold(trace, t.call.target))
    ]
    mints = (call for call in trace.actions if is_mint(call) and not from_caller(trace, call.target))
    found += [(call, call.arguments[1]) for call in mints if from_caller(trace, call.arguments[0])]
    if not any(write.taken and write.place.keys[0].origins & (ARGUMENT | SENDER) for write in balance_writes(trace)):
        found += [(write, write.value.args[1]) for write in credits_to_caller(trace)]
    return found


def _is_asked_for(trace: Trace, amount: Value) -> bool:
    """An argument goes into it, also by way of another contract's conversion."""
    converted = (given for call in trace.among(amount.deps, Call) for given in call.arguments)
    return any(given_in(trace, value) for value in (amount, *converted))


def _summands(amount: Value) -> list[Value]:
    return [*amount.args] if amount.op == "+" else [amount]


def _is_used_up(trace: Trace, payout: Event, part: Value, *, whole: bool) -> bool:
    """A write changes what the amount or a condition rests on, by more than the caller cares to name."""
    relied_on = {read.place.slot: read.place for read in trace.among(part.deps | trace.tested, Read)}
    changes = bits(w for w in trace.among(payments_in(trace), Write) if whole or not _by_argument(w))
    for place in relied_on.values():
        if place.slot not in mutexes(trace):
            changes |= bits(w for w in trace.among(writes_over(trace, place), Write) if whole or not _by_argument(w))
    return trace.shares_path(payout, changes & ~(0 if _is_limited(trace, payout) else _moves(trace)))


def _moves(trace: Trace) -> int:
    """The writes to a token's own balances. That the contract's stock runs out is the loss, not a limit."""
    return bits(balance_writes(trace)) & ~payments_in(trace)


def _is_limited(trace: Trace, payout: Event) -> bool:
    """A condition looks at the balance that is credited."""
    reads = trace.among(trace.tested, Read)
    return isinstance(payout, Write) and any(read.place.key == payout.place.key for read in reads)


def _by_argument(write: Write) -> bool:
    return write.taken is not None and is_input(write.taken)
