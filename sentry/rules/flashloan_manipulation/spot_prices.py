"""What a pool's present price decides, and what keeps that safe."""

from collections.abc import Iterator

from sentry.facts.ledgers import balance_slots
from sentry.facts.markets import (
    feeds_limited_trade,
    independent_prices,
    outcome_is_checked,
    ratios,
    trades,
)
from sentry.facts.origins import from_caller
from sentry.facts.pools import is_pool
from sentry.facts.tokens import holdings, own_balances, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import Fold, item_mark, items
from sentry.flow.trace.events import Call, Compute, Event, Frame, Read
from sentry.flow.trace.lookup import Lookup
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.uses import actions_fed, calls_named, calls_to
from sentry.flow.trace.values import SENDER, TIME
from sentry.solidity.tables import names


def decided_by(trace: Trace, quote: Call) -> Event | None:
    """The first thing of value that the quote decides. A payment to the quoted pool is that pool's own business."""
    decided = next((event for event, payee in _decisions(trace).meeting(quote.bit) if payee != quote.target.key), None)
    if decided or quote.name not in names.TICK_PRICES:
        return decided
    # Liquidity that is placed at a pushed price is lost to whoever pushed it.
    return _actions_by_items(trace).first(item_mark(trace, quote, 0) | item_mark(trace, quote, 1))


@remembered
def _decisions(trace: Trace) -> Lookup[tuple[Event, int | None]]:
    """Finds what a value decides, each with the key of whom it pays."""
    # Price times elapsed time is how an average is built.
    accumulates = Fold(lambda part: part.op == "*" and part.comes_from(TIME), TIME)
    entries = bits(read for read in trace.reads if read.place.keys)
    decisions: list[tuple[Event, int | None, int]] = [
        *((write, None, write.value.deps) for write in trace.writes if not accumulates(write.value)),
        *((t.call, t.recipient.key, t.amount.deps) for t in transfers(trace)),
        *((c, None, c.deps) for c in trace.actions if c.name in names.SUPPLY_CHANGES and len(c.arguments) == 2),
        *((call, None, call.deps) for call in _withdrawals(trace)),
        *((check, None, check.deps) for check in trace.requirements if check.deps & entries),
    ]
    return Lookup(((event, payee), deps, event.bit) for event, payee, deps in decisions)


def _withdrawals(trace: Trace) -> list[Call]:
    """The contract's own liquidity is taken out for the caller."""
    removals = [c for c in trace.actions if c.name in names.LIQUIDITY_REMOVALS and len(c.arguments) > 4]
    paid = bits(t.call for t in transfers(trace) if t.is_outgoing and t.recipient.op == "sender") if removals else 0
    return [call for call in removals if from_caller(trace, call.arguments[-2]) or trace.following(call, paid)]


def priced_by_own_ledger(trace: Trace) -> Iterator[tuple[Read, Event]]:
    """A token divides by what a pool holds of it, and that decides what is paid or withdrawn."""
    slots = balance_slots(trace.deployment) if ratios(trace) and trace.actions else set()
    divisors = depended_on(ratio.right for ratio in ratios(trace)) if slots else 0
    for read in trace.among(divisors, Read):
        if read.place.slot in slots and read.place.keys and is_pool(trace, read.place.keys[0]):
            payouts = (t.call for t in transfers(trace) if t.is_outgoing and from_caller(trace, t.recipient))
            if use := next(filter(read.feeds, (*_withdrawals(trace), *payouts)), None):
                yield read, use
                return


@remembered
def _actions_by_items(trace: Trace) -> Lookup[Call]:
    return Lookup((call, items(trace).of_all(call.arguments), call.bit) for call in trace.actions)


def only_sizes_trades(trace: Trace, quote: Call) -> bool:
    """Sizing a swap with the same market is that market's own arithmetic, and slippage covers a trade's minimum."""
    if any(quote.feeds(call.arguments[-5]) for call in _withdrawals(trace)):
        return False
    with_pool = calls_to(trace, quote.target) & trace.action_bits
    swapped, traded = _sizes(trace)
    if with_pool & calls_named(trace, "swap") or quote.bit & swapped:
        return True
    if quote.name in names.TICK_PRICES:
        checked = any(outcome_is_checked(trace, call) for call in actions_fed(trace).meeting(quote.bit))
        return checked or bool(quote.bit & feeds_limited_trade(trace))
    if quote.name in names.ROUTER_QUOTES:  # a router serves every pool, so a call to it shows nothing
        with_pool = bits(actions_fed(trace).meeting(quote.bit, with_pool))
    return bool(with_pool or quote.bit & traded)


@remembered
def _sizes(trace: Trace) -> tuple[int, int]:
    """What the swaps with a pair depend on, and what all trades do."""
    swaps = [call for call in trace.actions if call.name == "swap" and len(call.arguments) == 4]
    return depended_on(swaps), depended_on(trade.call for trade in trades(trace))


def only_detects_deposit(trace: Trace, quote: Call) -> bool:
    """A yes or no from the reserves and the same pool's balance: has something been sent to it since it last looked?"""
    balances = bits(h.event for h in holdings(trace) if h.holder.key == quote.target.key)
    answers = (frame.function.return_types for frame in quote.frame.stack() if frame.span & balances)
    return any(types and all(each.kind == "bool" for each in types) for types in answers)


def protection_of(trace: Trace, quote: Call) -> str | None:
    if quote.bit & _compared_with_independent(trace):
        return "it is checked against an average or a feed"
    if quote.name != "getReserves":
        return None
    multiplied, divided = _reserve_arithmetic(trace)
    products = bits(multiplied.meeting(quote.bit))
    # After the product, nothing may bring a reserve back in on its own.
    if products and all(compute.right.deps & products for compute in divided.meeting(quote.bit)):
        return "it uses the product of the reserves, which a swap does not move"
    return None


@remembered
def _compared_with_independent(trace: Trace) -> int:
    return depended_on(check for check in trace.checks if check.deps & independent_prices(trace))


@remembered
def _reserve_arithmetic(trace: Trace) -> tuple[Lookup[Compute], Lookup[Compute]]:
    """Finds the products that something feeds on both sides, and where it is a divisor or is taken away."""
    return (
        Lookup((c, c.left.deps & c.right.deps, c.bit) for c in trace.computations if c.operator == "*"),
        Lookup((c, c.right.deps, c.bit) for c in trace.computations if c.operator in ("/", "-")),
    )


@remembered
def pool_balances(trace: Trace) -> int:
    """The readings of balances other than the caller's."""
    return own_balances(trace) | bits(c for c in trace.calls if c.name == "balanceOf" and not c.deps & SENDER)


def divides_two_balances(trace: Trace, ratio: Compute) -> bool:
    balances = pool_balances(trace)
    return bool(ratio.left.deps & balances and ratio.right.deps & balances & ~ratio.left.deps)


def mints_priced_by(trace: Trace, frame: Frame) -> Iterator[Call]:
    """The mints whose arguments come from what happens in this frame."""
    mints = actions_fed(trace).meeting(frame.span, calls_named(trace, "mint"))
    return (call for call in mints if any(argument.deps & frame.span for argument in call.arguments))
