"""A trade accepts whatever price it gets."""

from collections.abc import Iterator
from itertools import islice

from sentry.facts.bounds import facts_about
from sentry.facts.conditions import facts
from sentry.facts.custody import is_funded, is_router
from sentry.facts.guards import is_open
from sentry.facts.markets import (
    Trade,
    feeds_limited_trade,
    independent_prices,
    is_minimum_name,
    is_with_market,
    limited_by_caller,
    outcome_is_checked,
    ratios,
    spot_bits,
    spot_read_behind,
    trades,
)
from sentry.facts.origins import is_input, payments_in
from sentry.facts.privileges import serves_stranger
from sentry.facts.tokens import own_balances, transfers
from sentry.findings import Severity, Tier
from sentry.flow.trace.contents import holds
from sentry.flow.trace.events import Call, Compute
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, RESULT, STORAGE, TIME
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, in_contract, in_project, kind, signals
from sentry.solidity.tables import names

_FIX = "take the minimum from the caller, or from an independent oracle"


@kind("slippage/zero_min_out", "A trade has no minimum output", Severity.MEDIUM, _FIX, needs="actions")
def zero_min_out(trace: Trace) -> Iterator[Claim]:
    """A trade whose minimum output is zero, or is left to a stranger who risks nothing."""
    for trade in trades(trace):
        if _is_left_to_stranger(trace, trade):
            says = (
                f"lets anyone set the minimum for a trade of the contract's funds through {wording.called(trade.call)}"
            )
            yield Claim(trade.call, says, "the caller can pass zero, and sandwich it", frame=trace.root)
        if trade.is_unlimited:
            call = trade.call
            checked = outcome_is_checked(trace, call) or call.is_among(feeds_limited_trade(trace))
            yield Claim(
                call,
                f"trades through {wording.called(call)} with no minimum, so the trade can be sandwiched",
                "accepts any output",
                rejected="the output is checked afterwards" if checked else None,
                severity=Severity.HIGH if is_open(trace, call) and not payments_in(trace) else Severity.MEDIUM,
                frame=call.frame.supplier(trade.minimums[0]),
                choice=None if is_open(trace, call) else in_contract(trace),
                lead=None
                if checked
                else doubt(
                    unknown_caller=_leaves_check_to_caller(trace, call),
                    depends_on_other_contract=not is_with_market(trace, call),
                ),
            )


@kind(
    "slippage/onchain_min_out",
    "A trade's minimum comes from the market that it trades on",
    Severity.MEDIUM,
    _FIX,
    needs="actions",
)
def onchain_min_out(trace: Trace) -> Iterator[Claim]:
    """A trade whose minimum comes from a price or a balance that a sandwich moves."""
    for trade in trades(trace):
        call = trade.call
        for minimum in trade.minimums[:1]:
            quote = spot_read_behind(trace, minimum)
            if minimum.depends_on(independent_prices(trace)) or outcome_is_checked(trace, call):
                continue
            if quote:
                says = f"takes its minimum from {wording.called(quote)}, which a sandwich has already moved"
                yield Claim(
                    call,
                    says,
                    "the minimum follows the attacker's price",
                    [(quote, "quoted here")],
                    within=[quote],
                )
            elif (
                not minimum.is_constant and not minimum.comes_from(ARGUMENT) and minimum.depends_on(own_balances(trace))
            ):
                yield Claim(
                    call,
                    "derives its minimum from its own balance, not from a price",
                    "no outside reference",
                    lead="may_be_intended",
                )


@kind(
    "slippage/no_deadline",
    "A trade has no deadline",
    Severity.LOW,
    "take the deadline from the caller",
    needs="actions",
)
def no_deadline(trace: Trace) -> Iterator[Claim]:
    """A trade whose deadline always passes, or that takes none."""
    if any(fact.check.depends_on(TIME) and fact.check.depends_on(ARGUMENT) for fact in facts(trace)):
        return
    for trade in trades(trace):
        call, minimums, deadline = trade.call, trade.minimums, trade.deadline
        # With no minimum either, zero_min_out says the worse thing about the same line.
        if not deadline or deadline.comes_from(ARGUMENT, RESULT) or trade.is_unlimited:
            continue
        if deadline.comes_from(TIME) or deadline.is_constant:
            says = f"gives {wording.called(call)} a deadline that always passes, so the trade can be held back"
            priced_by_caller = trace.is_entry and any(minimum.comes_from(ARGUMENT) for minimum in minimums)
            yield Claim(
                call,
                says,
                "never expires",
                lead=doubt(not_caller_controlled=not priced_by_caller),
                frame=call.frame.supplier(deadline),
                choice=in_project("deadline"),
            )
    limits = [g for g in trace.inputs if g.type.is_integer and is_minimum_name(g.name) and trace.flows_to(g, "check")]
    if limits and trace.is_entry and transfers(trace) and ratios(trace) and not trades(trace):
        yield Claim(
            limits[0],
            "takes a minimum but no deadline",
            "holds for ever",
            lead="may_be_intended",
            signals=["own_market"],
        )


@kind(
    "slippage/missing_min_out",
    "The caller cannot limit the price",
    Severity.MEDIUM,
    "take a minimum from the caller and enforce it",
    Tier.LEAD,
    needs="changes_state",
)
def missing_min_out(trace: Trace) -> Iterator[Claim]:
    """A trade for which the caller can give no minimum, or whose minimum is dropped."""
    if not trace.is_entry or not trace.actions or any(call.how == "delegatecall" for call in trace.calls):
        return
    yield from _dropped_limits(trace)
    if any(is_minimum_name(given.name) for given in trace.inputs):
        return
    if transfers(trace) and (payments_in(trace) or any(transfer.is_incoming for transfer in transfers(trace))):
        yield from islice(_own_prices(trace), 1)


def _is_left_to_stranger(trace: Trace, trade: Trade) -> bool:
    if not (trade.minimums and all(map(is_input, trade.minimums)) and trace.is_entry and serves_stranger(trace)):
        return False
    floored = any(facts_about(trace, minimum) for minimum in trade.minimums)
    payable = trace.function.node.mutability == "payable"
    if floored or payable or outcome_is_checked(trace, trade.call) or not is_with_market(trace, trade.call):
        return False
    return is_open(trace, trade.call) and not is_router(trace.deployment) and is_funded(trace.deployment)


def _leaves_check_to_caller(trace: Trace, call: Call) -> bool:
    """An adapter trades what its one caller hands it, and answers with what that brought."""
    if not trace.is_entry:
        return trace.flows_to(call, "result")
    answers = trace.flows_to(call, "result") or trace.flows_to(own_balances(trace), "result")
    return answers and not is_open(trace, call) and bool(payments_in(trace))


def _is_swap(trace: Trace, ratio: Compute) -> bool:
    """Tokens come in by the caller's amount, and others go out along a curve of stored reserves."""
    pulled = [
        t for t in transfers(trace) if t.is_incoming and t.amount.op == "input" and holds(trace, ratio.right, t.amount)
    ]
    given = [c for c in trace.actions if c.name in names.GIVING_CALLS and c.arguments and ratio.feeds(c.arguments[-1])]
    tokens = {call.target.key for call in (*given, *(pull.call for pull in pulled))}
    return bool(given and pulled) and len(tokens) > 1


def _dropped_limits(trace: Trace) -> Iterator[Claim]:
    known = names.TRADES.get((trace.function.name, len(trace.inputs)))
    for given in trace.inputs:
        if not given.type.is_integer or trace.flows_to(given, "anything"):
            continue
        if is_minimum_name(given.name) or names.DEADLINE_NAME.match(given.name):
            yield Claim(given, f"takes {given.name} and never reads it", "the caller believes this protects them")
        elif known and given.position in known.minimums:
            yield Claim(given, "has a well-known router's signature and drops its minimum", "never read")


def _own_prices(trace: Trace) -> Iterator[Claim]:
    for ratio in ratios(trace):
        priced = (
            ratio.left.depends_on(ARGUMENT)
            and ratio.right.depends_on(STORAGE, RESULT)
            and trace.flows_to(ratio, "effect")
        )
        if priced and not ratio.is_among(limited_by_caller(trace)) and is_open(trace, ratio):
            pool = ratio.right.depends_on(spot_bits(trace), own_balances(trace))
            curve = ratio.right.comes_from(ARGUMENT)
            says = "sets what the caller gets by a ratio that can move first, and takes no minimum"
            claim = Claim(
                ratio, says, "decided at execution", frame=trace.root, signals=signals(pool=pool, curve=curve)
            )
            yield claim._replace(lead=doubt(needs_front_running=not (curve and _is_swap(trace, ratio))))
