"""Contracts that the caller names: calling one is no payment, its answer is no fact, and approving it is a payout."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sentry.facts.bounds import facts_about
from sentry.facts.custody import is_mint, is_router, may_hold
from sentry.facts.funds import allowances
from sentry.facts.guards import CALLER, is_chosen
from sentry.facts.ledgers import credits_to_caller
from sentry.facts.origins import from_caller, given_in, is_input, payments_in
from sentry.facts.tokens import Transfer, own_balances, transfer_bits, transfers
from sentry.flow.trace.answers import per_expression, remembered
from sentry.flow.trace.contents import holds
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Event, Input, Read, Write
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.uses import calls_given, calls_named, calls_to, first_write_holding
from sentry.flow.trace.values import CALLVALUE, Value
from sentry.solidity.tables import names

_MOST_CALLS = 8  # to named contracts, and payouts, that are weighed against each other


class Trust(NamedTuple):
    """Something of value that rests on a call to a contract of the caller's making."""

    call: Call
    gain: Event
    how: str  # payment or answer


def misplaced_trust(trace: Trace) -> Iterator[Trust]:
    named = [c for c in trace.calls if c.how in ("function", "call") and c.name and is_input(c.target)]
    for call in named[:_MOST_CALLS]:
        if trace.shares_path(call, _looks_at(trace, call.target)):
            continue
        for gain, amount in _gains(trace)[:_MOST_CALLS]:
            if not trace.shares_path(gain, call.bit) or _is_backed(trace, gain, call):
                continue
            if _names_asset(trace, call, gain) or (call.feeds(amount) and not call.bit & own_balances(trace)):
                yield Trust(call, gain, "answer")
            elif _passes_for_payment(trace, call, gain, amount):
                yield Trust(call, gain, "payment")


@per_expression
def _looks_at(trace: Trace, contract: Value) -> int:
    """The bits of what can tell a forgery from the real thing, or keeps its books apart."""
    accesses: list[Read | Write] = [*trace.reads, *trace.writes]
    uses: list[tuple[Event, tuple[Value, ...]]] = [
        *((event, event.place.keys) for event in accesses),
        *((write, (write.value,)) for write in trace.writes),
        *((opaque, opaque.arguments) for opaque in trace.opaque),
        *((note, note.operands) for note in trace.noted("hash")),
        *((c, c.arguments) for c in trace.calls if c.name not in names.TOKEN_CALLS and not is_chosen(trace, c.target)),
    ]
    found = bits(event for event, values in uses if any(_has(trace, value, contract) for value in values))
    for fact in facts_about(trace, contract):
        other = fact.right if fact.left.key == contract.key else fact.left
        if other.number != 0 and other.op != "this" and not is_chosen(trace, other):
            found |= fact.check.bit
    return found


def _has(trace: Trace, value: Value, contract: Value) -> bool:
    """The address itself, or the argument that it is a part of. What the contract answers does not count."""
    whole = contract.args[0] if contract.op in ("field", "index", "item") else contract
    given = given_in(trace, value)
    return contract.key in given or whole.key in given


@remembered
def _gains(trace: Trace) -> list[tuple[Event, Value]]:
    """What the caller is paid, minted or credited out of the contract's own means, with its amount."""
    found: list[tuple[Event, Value]] = []
    for transfer in transfers(trace):
        if transfer.is_outgoing and from_caller(trace, transfer.recipient) and _is_stock(trace, transfer):
            found.append((transfer.call, transfer.amount))
    for call in filter(is_mint, trace.actions):
        if not is_chosen(trace, call.target) and from_caller(trace, call.arguments[0]):
            found.append((call, call.arguments[1]))
    found += [(write, write.value.args[1]) for write in credits_to_caller(trace)]
    return [(gain, amount) for gain, amount in found if not amount.deps & (own_balances(trace) | CALLVALUE)]


def _is_stock(trace: Trace, payout: Transfer) -> bool:
    token = payout.call.target
    if payout.standard != "erc20" or is_input(token):
        return False
    return _keeps_deposits(trace.deployment) if is_chosen(trace, token) else may_hold(trace, token)


@remembered
def _keeps_deposits(deployment: Deployment) -> bool:
    """Some function pulls tokens in, lets none out, and mints or books something for them."""
    for trace in deployment.transactions:
        pulls = [t for t in transfers(trace) if t.is_incoming and t.standard == "erc20"]
        if (
            pulls
            and not allowances(trace)
            and not any(t.is_outgoing and t.call.target.key == pulls[0].call.target.key for t in transfers(trace))
        ):
            receipts = (
                c for c in trace.actions if len(c.arguments) == 2 and not c.bit & (transfer_bits(trace) | trace.used)
            )
            if first_write_holding(trace, pulls[0].amount) or any(c.arguments[0].origins & CALLER for c in receipts):
                return True
    return False


def _is_backed(trace: Trace, gain: Event, call: Call) -> bool:
    """The caller gives up something real as well, or what arrives is measured."""
    real = [e for e in trace.among(payments_in(trace), Event) if not (isinstance(e, Call) and is_input(e.target))]
    real += [t.call for t in transfers(trace) if not t.is_outgoing and not is_input(t.call.target)]
    real += [write for write in trace.writes if write.taken and write.place.keys]
    real += [c for c in trace.actions if c.name in names.MINTER_CALLS[1:] and not is_chosen(trace, c.target)]
    arrived = trace.among(trace.following(call, own_balances(trace) & trace.required), Call)
    real += [reading for reading in arrived if not is_chosen(trace, reading.target)]
    return trace.shares_path(gain, bits(real) & ~gain.bit) or bool(trace.opaque)


def _names_asset(trace: Trace, call: Call, gain: Event) -> bool:
    if not isinstance(gain, Call) or not call.feeds(gain.target) or not is_chosen(trace, gain.target):
        return False
    return not any(t.is_incoming and t.call.target.key == gain.target.key for t in transfers(trace))


def _passes_for_payment(trace: Trace, call: Call, gain: Event, amount: Value) -> bool:
    if (
        call.message.is_view
        or not any(given.origins & CALLER for given in call.arguments[:1])
        or call.name in names.PAYING_CALLS
    ):
        return False
    if isinstance(gain, Call) and is_chosen(trace, gain.target):
        return False
    return bool(amount.deps & depended_on(call.arguments) & trace.of_kind(Input))


def dangling_approvals(trace: Trace) -> Iterator[tuple[Transfer, Event]]:
    """An allowance for the caller's choice of address that outlives the call, and what gives that amount again."""
    for approval in allowances(trace):
        paid = calls_named(trace, "transfer") | calls_named(trace, "transferFrom")
        call, spender = approval.call, approval.recipient
        unlimited = (approval.amount.number or 0) > 2**95
        involved = (calls_to(trace, spender) | calls_given(trace, spender) & ~paid) & trace.action_bits
        used_up = not unlimited and trace.following(call, involved)
        if used_up or not from_caller(trace, spender):
            continue
        later = trace.among(trace.following(call, calls_to(trace, call.target)), Call)
        if any(other.name in names.GRANTING_CALLS and other.arguments[-1].number == 0 for other in later):
            continue
        if is_router(trace.deployment) or not may_hold(trace, call.target):
            continue
        if again := call if unlimited and payments_in(trace) else _given_again(trace, approval):
            yield approval, again


def _given_again(trace: Trace, approval: Transfer) -> Event | None:
    for transfer in transfers(trace):
        same = transfer.call.target.key == approval.call.target.key and transfer.recipient.key == approval.recipient.key
        if same and transfer.is_outgoing and holds(trace, transfer.amount, approval.amount):
            return transfer.call
    pulled = any(t.is_incoming and holds(trace, t.amount, approval.amount) for t in transfers(trace))
    whole = approval.amount.args[0] if approval.amount.op == "field" else approval.amount
    booked = first_write_holding(trace, approval.amount) or first_write_holding(trace, whole)
    return booked if pulled and booked and booked.place.keys else None
