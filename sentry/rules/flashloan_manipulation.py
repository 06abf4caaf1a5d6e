"""A decision rests on a number that one transaction can move and move back."""

from collections.abc import Iterator

from sentry.analysis.guards import Access, access, is_open
from sentry.findings import Severity, Tier
from sentry.protocols import names
from sentry.protocols.markets import (
    feeds_limited_trade,
    independent_prices,
    outcome_is_checked,
    ratios,
    spot_bits,
    spot_reads,
    trades,
)
from sentry.protocols.tokens import own_balances, transfers
from sentry.rules import wording
from sentry.rules.claims import Claim, kind, signals
from sentry.support.lazy import pattern
from sentry.trace.answers import remembered
from sentry.trace.contents import Fold, item_mark, items
from sentry.trace.events import Call, Compute, Event, Write
from sentry.trace.lookup import Lookup
from sentry.trace.trace import Trace, bits, depended_on
from sentry.trace.uses import actions_fed, calls_named, calls_to
from sentry.trace.values import ARGUMENT, SENDER, TIME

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
        use = _decision(trace, quote) if trace.changes_state else None
        published = not trace.changes_state and quote.bit & trace.returned
        if (use or published) and not _only_trades(trace, quote):
            yield _valuation(trace, quote, use)
        elif quote.bit & (trace.acted_on | trace.tested) and trace.changes_state:
            claim = Claim(
                quote,
                f"steers by {wording.called_from_contract(quote)}, which a flash loan can move",
                _NOW,
                signals=["steers"],
            )
            yield claim._replace(lead=True, severity=Severity.MEDIUM, frame=quote.frame.outside_libraries())


def _decision(trace: Trace, quote: Call) -> Event | None:
    """The first thing of value that the quote decides. A payment to the quoted pool is that pool's own business."""
    decided = next((event for event, payee in _decisions(trace).meeting(quote.bit) if payee != quote.target.key), None)
    if decided or quote.name not in _TICK_PRICES:
        return decided
    # Liquidity that is placed at a pushed price is lost to whoever pushed it.
    return _actions_by_items(trace).first(item_mark(trace, quote, 0) | item_mark(trace, quote, 1))


@remembered
def _decisions(trace: Trace) -> Lookup[tuple[Event, int | None]]:
    """Finds what a value decides, each with the key of whom it pays."""
    # Price times elapsed time is how an average is built.
    accumulates = Fold(lambda part: part.op == "*" and bool(part.origins & TIME), TIME)
    entries = bits(read for read in trace.reads if read.place.keys)
    decisions: list[tuple[Event, int | None, int]] = [
        *((write, None, write.value.deps) for write in trace.writes if not accumulates(write.value)),
        *((t.call, t.recipient.key, t.amount.deps) for t in transfers(trace)),
        *((c, None, c.deps) for c in trace.actions if c.name in ("mint", "burn") and len(c.arguments) == 2),
        *((check, None, check.deps) for check in trace.requirements if check.deps & entries),
    ]
    return Lookup(((event, payee), deps, event.bit) for event, payee, deps in decisions)


@remembered
def _actions_by_items(trace: Trace) -> Lookup[Call]:
    return Lookup((call, items(trace).of_all(call.arguments), call.bit) for call in trace.actions)


def _only_trades(trace: Trace, quote: Call) -> bool:
    """Sizing a swap with the same market is that market's own arithmetic, and slippage covers a trade's minimum."""
    with_pool = calls_to(trace, quote.target) & trace.action_bits
    swapped, traded = _sizes(trace)
    if with_pool & calls_named(trace, "swap") or quote.bit & swapped:
        return True
    if quote.name in _TICK_PRICES:
        checked = any(outcome_is_checked(trace, call) for call in actions_fed(trace).meeting(quote.bit))
        return checked or bool(quote.bit & feeds_limited_trade(trace))
    return bool(with_pool or quote.bit & traded)


@remembered
def _sizes(trace: Trace) -> tuple[int, int]:
    """What the swaps with a pair depend on, and what all trades do."""
    swaps = [call for call in trace.actions if call.name == "swap" and len(call.arguments) == 4]
    return depended_on(swaps), depended_on(trade.call for trade in trades(trace))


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
        for write in _tallies(trace).get(call.value.key, {}).values() if not transfers(trace) else ():
            says = f"adds the caller's present {call.name} to {write.place.name}, so borrowed tokens count"
            steps = [(write, "counted here")]
            yield Claim(call, says, "can be borrowed for one transaction", steps, lead=True, within=[write])


@remembered
def _tallies(trace: Trace) -> dict[int, dict[object, Write]]:
    """By what is added, the open writes to a count that the caller picks. Those in one frame make one finding."""
    found: dict[int, dict[object, Write]] = {}
    for write in trace.writes:
        picked = write.added and not write.place.is_callers and any(key.origins & ARGUMENT for key in write.place.keys)
        if picked and access(trace, write) <= Access.HOLDER:
            # Under a dependency's entry point, the finding can sit on the write itself.
            site = write if trace.function.file.is_dependency else write.frame
            found.setdefault(write.value.args[1].key, {}).setdefault(site, write)
    return found


def _protection(trace: Trace, quote: Call) -> str | None:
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


def _own_reserves(trace: Trace) -> Iterator[Claim]:
    """A pool that mints another token at its own present price."""
    for frame in trace.frames:
        if frame.function.name == "getReserves" and frame.parent and not frame.function.in_library:
            for call in actions_fed(trace).meeting(frame.span, calls_named(trace, "mint")):
                if any(argument.deps & frame.span for argument in call.arguments):
                    says = f"mints {wording.callee(call)} at the pool's own present price"
                    yield Claim(
                        call, says, "a swap in the same transaction moves this", lead=True, signals=["own_pool"]
                    )


def _unknown_prices(trace: Trace) -> Iterator[Claim]:
    """A price from code that is not in the project, and of no kind that is known."""
    for call in trace.calls:
        known = call.name in names.INDEPENDENT_PRICES or call.bit & spot_bits(trace)
        named = call.message.is_view and not known and names.PRICE_NAME.search(call.name)
        if named and call.bit & trace.computed_with & (trace.acted_on | trace.returned):
            targets = trace.deployment.targets(call)
            if not targets or not all(map(independent_prices, targets)):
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


def _valuation(trace: Trace, quote: Call, use: Event | None) -> Claim:
    # A view that is named as a valuation is an oracle: other contracts' transactions rely on it.
    oracle = not use and trace.is_entry and _VALUATION.search(trace.function.name)
    by_anyone = use and is_open(trace, use)
    sandwiched = use and trace.is_entry and quote.name in _TICK_PRICES
    return Claim(
        quote,
        f"values something by {wording.called_from_contract(quote)}, which a flash loan can move",
        _NOW,
        [(quote, _NOW), (use, "decided by it")] if use else [(quote, _NOW)],
        lead=not (by_anyone or sandwiched or oracle),
        rejected=_protection(trace, quote),
        severity=Severity.HIGH if by_anyone else Severity.MEDIUM,
        frame=quote.frame.outside_libraries(),
        signals=signals(decides=use, oracle=oracle, followed=trace.deployment.behind(quote)),
    )
