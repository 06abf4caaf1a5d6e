"""A decision rests on a number that one transaction can move and move back."""

from collections.abc import Iterator

from sentry.facts.guards import is_open
from sentry.facts.markets import (
    independent_prices,
    ratios,
    spot_bits,
    spot_reads,
)
from sentry.findings import Severity, Tier
from sentry.flow.trace.events import Call, Event
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind, signals
from sentry.rules.flashloan_manipulation.spot_prices import (
    decided_by,
    divides_two_balances,
    mints_priced_by,
    only_detects_deposit,
    only_sizes_trades,
    pool_balances,
    priced_by_own_ledger,
    protection_of,
)
from sentry.solidity.tables import names

_NOW = "the pool's price at this instant"


@kind(
    "flashloan_manipulation/spot_price",
    "A pool's present price decides a value",
    Severity.HIGH,
    "use a time-weighted price or an independent feed",
    needs="calls",
)
def spot_price(trace: Trace) -> Iterator[Claim]:
    """A pool's present price that decides a payment, a write or a published valuation."""
    yield from _own_reserves(trace)
    yield from _unknown_prices(trace)
    for read, paid in priced_by_own_ledger(trace):
        says = (
            f"divides by what the pool {wording.quoted(trace, read.place.keys[0])} holds, which a flash loan can move"
        )
        lead = doubt(privileged_caller=not is_open(trace, paid))
        yield Claim(read, says, _NOW, [(read, _NOW), (paid, "decided by it")], lead=lead, within=[paid])
    for quote in spot_reads(trace):
        use = decided_by(trace, quote) if trace.changes_state else None
        published = not trace.changes_state and trace.flows_to(quote, "result")
        if (use or published) and not only_sizes_trades(trace, quote) and not only_detects_deposit(trace, quote):
            yield _valuation(trace, quote, use)
        elif trace.flows_to(quote, "effect", "check") and trace.changes_state:
            claim = Claim(
                quote,
                f"steers by {wording.called_from_contract(quote)}, which a flash loan can move",
                _NOW,
                signals=["steers"],
            )
            yield claim._replace(lead="no_loss_shown", severity=Severity.MEDIUM, frame=quote.frame.outside_libraries())


@kind(
    "flashloan_manipulation/balance_as_price",
    "A ratio of balances serves as a price",
    Severity.MEDIUM,
    "use a time-weighted price or your own count",
    Tier.LEAD,
    needs="computations",
)
def balance_as_price(trace: Trace) -> Iterator[Claim]:
    """A ratio of token balances that is returned or acted on."""
    for ratio in ratios(trace):
        both = divides_two_balances(trace, ratio)
        quoted = (
            not trace.changes_state
            and ratio.depends_on(pool_balances(trace))
            and names.VALUATION_NAME.search(trace.function.name)
        )
        if (both or quoted) and trace.flows_to(ratio, "result", "effect"):
            says = "prices by token balances, which a transfer in the same transaction can change"
            yield Claim(ratio, says, "moves with a gift or a loan", lead="may_be_intended", signals=signals(both=both))


def _own_reserves(trace: Trace) -> Iterator[Claim]:
    """A pool that mints another token at its own present price."""
    for frame in trace.frames:
        if frame.function.name == "getReserves" and frame.parent and not frame.function.in_library:
            for call in mints_priced_by(trace, frame):
                says = f"mints {wording.callee(call)} at the pool's own present price"
                yield Claim(
                    call,
                    says,
                    "a swap in the same transaction moves this",
                    lead="may_be_intended",
                    signals=["own_pool"],
                )


def _unknown_prices(trace: Trace) -> Iterator[Claim]:
    """A price from code that is not in the project, and of no kind that is known."""
    for call in trace.calls:
        known = call.name in names.INDEPENDENT_PRICES or call.is_among(spot_bits(trace))
        named = call.message.is_view and not known and names.PRICE_NAME.search(call.name)
        if named and trace.flows_to(call, "arithmetic") and trace.flows_to(call, "effect", "result"):
            targets = trace.deployment.targets(call)
            if not targets or not all(map(independent_prices, targets)):
                says = f"relies on {wording.called(call)}, and nothing shows that one transaction cannot move it"
                yield Claim(
                    call,
                    says,
                    "a price of unknown kind",
                    lead="depends_on_other_contract",
                    severity=Severity.MEDIUM,
                    frame=call.frame.outside_libraries(),
                    signals=["unknown"],
                )


def _valuation(trace: Trace, quote: Call, use: Event | None) -> Claim:
    # A view that is named as a valuation is an oracle: other contracts' transactions rely on it.
    oracle = not use and trace.is_entry and names.VALUATION_NAME.search(trace.function.name)
    by_anyone = use and is_open(trace, use)
    sandwiched = use and trace.is_entry and quote.name in names.TICK_PRICES
    return Claim(
        quote,
        f"values something by {wording.called_from_contract(quote)}, which a flash loan can move",
        _NOW,
        [(quote, _NOW), (use, "decided by it")] if use else [(quote, _NOW)],
        lead=doubt(privileged_caller=use and trace.is_entry, unknown_caller=True)
        if not (by_anyone or sandwiched or oracle)
        else None,
        rejected=protection_of(trace, quote),
        severity=Severity.HIGH if by_anyone else Severity.MEDIUM,
        frame=quote.frame.outside_libraries(),
        signals=signals(decides=use, oracle=oracle, followed=trace.deployment.behind(quote)),
    )
