"""A decision rests on a number that one transaction can move and move back."""

from collections.abc import Iterator

from sentry.findings import Severity, Tier
from sentry.flow.callers import Access, access, is_open
from sentry.flow.events import Call, Event
from sentry.flow.markets import (
    has_item,
    independent_prices,
    outcome_is_checked,
    ratios,
    spot_reads,
    trades,
)
from sentry.flow.tokens import own_balances, transfers
from sentry.flow.trace import Trace, bits
from sentry.flow.values import ARGUMENT, SENDER, TIME, Value
from sentry.lazy import pattern
from sentry.program import behaviour
from sentry.rules import wording
from sentry.rules.claims import Claim, kind, signals

_NOW = "the pool's price at this instant"
_TICK_PRICES = ("slot0", "getSlot0", "globalState")
_VALUATION = pattern(
    r"(?i)price|value|assets|worth|power|votes|tvl|nav$|totalAmounts|underlyingBalances|^balanceOf$|^latest|^peek$"
)


@kind(
    "flashloan_manipulation/spot_price",
    "A pool's present price decides a value",
    Severity.HIGH,
    "use a time-weighted price or an independent feed",
    needs="calls",
)
def spot_price(trace: Trace) -> Iterator[Claim]:
    yield from _own_reserves(trace)
    yield from _unknown_prices(trace)
    for quote in spot_reads(trace):
        uses = _decisions(trace, quote)
        published = not trace.changes_state and quote.bit & trace.returned
        if (uses or published) and not _only_trades(trace, quote):
            yield _valuation(trace, quote, uses)
        elif quote.bit & (trace.acted_on | trace.tested) and trace.changes_state:
            claim = Claim(
                quote,
                f"steers by {wording.called_from_contract(quote)}, which a flash loan can move",
                _NOW,
                signals=["steers"],
            )
            yield claim._replace(lead=True, severity=Severity.MEDIUM, frame=quote.frame.outside_libraries())


def _decisions(trace: Trace, quote: Call) -> list[Event]:
    if not trace.changes_state:
        return []
    writes = [write for write in trace.writes if quote.feeds(write.value) and not _is_accumulated(write.value)]
    payments = [t.call for t in transfers(trace) if quote.feeds(t.amount) and t.recipient.key != quote.target.key]
    mints = [
        call
        for call in trace.actions
        if call.name in ("mint", "burn") and quote.feeds(call) and len(call.arguments) == 2
    ]
    limits = [
        c for c in trace.requirements if quote.feeds(c) and any(c.deps & r.bit for r in trace.reads if r.place.keys)
    ]
    # Liquidity that is placed at a pushed price is lost to whoever pushed it.
    positions = [
        c
        for c in trace.actions
        if quote.name in _TICK_PRICES and any(has_item(a, quote, 0) or has_item(a, quote, 1) for a in c.arguments)
    ]
    return [*writes, *payments, *mints, *limits, *positions]


def _only_trades(trace: Trace, quote: Call) -> bool:
    """Sizing a swap with the same market is that market's own arithmetic, and slippage covers a trade's minimum."""
    swaps = [
        c
        for c in trace.actions
        if c.name == "swap" and (c.target.key == quote.target.key or (quote.feeds(c) and len(c.arguments) == 4))
    ]
    limited = any(quote.feeds(t.call) and t.is_limited for t in trades(trace))
    if quote.name in _TICK_PRICES:
        checked = any(quote.feeds(call) and outcome_is_checked(trace, call) for call in trace.actions)
        return bool(swaps) or limited or checked
    with_pool = any(call.target.key == quote.target.key for call in trace.actions)
    return bool(swaps) or with_pool or any(quote.feeds(trade.call) for trade in trades(trace))


@kind(
    "flashloan_manipulation/balance_as_price",
    "A ratio of balances serves as a price",
    Severity.MEDIUM,
    "use a time-weighted price or your own count",
    Tier.LEAD,
    needs="computations",
)
def balance_as_price(trace: Trace) -> Iterator[Claim]:
    others = bits(call for call in trace.calls if call.name == "balanceOf" and not call.deps & SENDER)
    balances = others | own_balances(trace)
    for ratio in ratios(trace):
        both = ratio.left.deps & balances and ratio.right.deps & balances & ~ratio.left.deps
        quoted = not trace.changes_state and ratio.deps & balances and _VALUATION.search(trace.function.name)
        if (both or quoted) and ratio.bit & (trace.returned | trace.acted_on):
            says = "prices by token balances, which a transfer in the same transaction can change"
            yield Claim(ratio, says, "moves with a gift or a loan", lead=True, signals=signals(both=both))


@kind(
    "flashloan_manipulation/instant_weight",
    "A vote or reward is weighed by a balance at this instant",
    Severity.MEDIUM,
    "use a snapshot from an earlier block",
    Tier.LEAD,
    needs="calls",
)
def instant_weight(trace: Trace) -> Iterator[Claim]:
    for call in trace.calls:
        if not call.message.is_view or [argument.op for argument in call.arguments] != ["sender"]:
            continue
        for write in trace.writes:
            tallied = write.value.op == "+" and write.value.args[1].key == call.value.key and not write.place.is_callers
            if (
                tallied
                and any(key.origins & ARGUMENT for key in write.place.keys)
                and access(trace, write) <= Access.HOLDER
                and not transfers(trace)
            ):
                says = f"adds the caller's present {call.name} to {write.place.name}, so borrowed tokens count"
                yield Claim(
                    call,
                    says,
                    "can be borrowed for one transaction",
                    [(write, "counted here")],
                    lead=True,
                    within=[write],
                )


def _is_accumulated(value: Value) -> bool:
    """Price times elapsed time is how an average is built."""
    return any(part.op == "*" and part.origins & TIME for part in value.parts(TIME))


def _protection(trace: Trace, quote: Call) -> str | None:
    if any(quote.feeds(check) and check.deps & independent_prices(trace) for check in trace.checks):
        return "it is checked against an average or a feed"
    steps = [compute for compute in trace.computations if quote.feeds(compute)] if quote.name == "getReserves" else []
    products = [c for c in steps if c.operator == "*" and quote.feeds(c.left) and quote.feeds(c.right)]
    # After the product, nothing may bring a reserve back in on its own.
    alone = [c for c in steps if c.operator in "/-" and quote.feeds(c.right) and not c.right.deps & bits(products)]
    return "it uses the product of the reserves, which a swap does not move" if products and not alone else None


def _own_reserves(trace: Trace) -> Iterator[Claim]:
    """A pool that mints another token at its own present price."""
    for frame in trace.frames:
        if frame.function.name == "getReserves" and frame.parent and not frame.function.in_library:
            for call in trace.actions:
                if call.name == "mint" and any(argument.deps & frame.span for argument in call.arguments):
                    says = f"mints {wording.callee(call)} at the pool's own present price"
                    yield Claim(
                        call, says, "a swap in the same transaction moves this", lead=True, signals=["own_pool"]
                    )


def _unknown_prices(trace: Trace) -> Iterator[Claim]:
    """A price from code that is not in the project, and of no kind that is known."""
    for call in trace.calls:
        known = call.name in behaviour.INDEPENDENT_PRICES or call in spot_reads(trace)
        named = call.message.is_view and not known and behaviour.PRICE_NAME.search(call.name)
        if named and any(map(call.feeds, trace.computations)) and call.bit & (trace.acted_on | trace.returned):
            followed = trace.deployment.follow(call)
            if not followed or not independent_prices(followed[1]):
                says = f"relies on {wording.called(call)}, and nothing shows that one transaction cannot move it"
                yield Claim(
                    call,
                    says,
                    "a price of unknown kind",
                    lead=True,
                    severity=Severity.MEDIUM,
                    frame=call.frame.outside_libraries(),
                    signals=["unknown"],
                )


def _valuation(trace: Trace, quote: Call, uses: list[Event]) -> Claim:
    # A view that is named as a valuation is an oracle: other contracts' transactions rely on it.
    oracle = not uses and trace.is_entry and _VALUATION.search(trace.function.name)
    by_anyone = uses and is_open(trace, uses[0])
    sandwiched = uses and trace.is_entry and quote.name in _TICK_PRICES
    return Claim(
        quote,
        f"values something by {wording.called_from_contract(quote)}, which a flash loan can move",
        _NOW,
        [(quote, _NOW), *((use, "decided by it") for use in uses[:1])],
        lead=not (by_anyone or sandwiched or oracle),
        rejected=_protection(trace, quote),
        severity=Severity.HIGH if by_anyone else Severity.MEDIUM,
        frame=quote.frame.outside_libraries(),
        signals=signals(decides=uses, oracle=oracle, followed=trace.deployment.behind(quote)),
    )
