"""Divisions of which it is known whom their rounding favours."""

from collections.abc import Iterator

from sentry.facts.guards import is_open
from sentry.facts.markets import factors
from sentry.facts.tokens import Token, token_of, token_transfers, transfers
from sentry.facts.writes import LOWERS, RAISES, Change, changes, uncast
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Call, Compute, Event
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import TIME
from sentry.solidity.tables import conventions


def drained_by_rounding(trace: Trace, ratio: Compute) -> Call | None:
    """The payment of an amount that the caller names, whose price in the caller's shares this rounds down."""
    payout = next(filter(None, (_exact_payouts(trace).get(part.key) for part in factors(ratio.left))), None)
    lowered = [c.write.place for c in _moved_by(trace, ratio) if c.way == LOWERS]
    is_supply = {place.slot for place in map(loaded_from, factors(ratio.left)) if place} & {
        each.slot for each in lowered
    }
    return payout if is_supply and any(place.keys for place in lowered) and is_open(trace, ratio) else None


@remembered
def _exact_payouts(trace: Trace) -> dict[int, Call]:
    return {each.amount.key: each.call for each in transfers(trace) if each.is_outgoing and each.amount.op == "input"}


def _moved_by(trace: Trace, ratio: Compute) -> list[Change]:
    every = (change for found in changes(trace).values() for change in found)
    return [change for change in every if change.amount and ratio.value in change.amount.choices()]


def rounded_up_gains(trace: Trace) -> Iterator[tuple[Compute, Event | None]]:
    """Divisions that round up what the caller is paid or issued, or what ERC-4626 wants rounded down."""
    for ratio in (each for each in trace.computations if each.operator == "/" and each.detail.rounds_up):
        if not trace.is_entry:  # the direction may be a parameter, which counts as up
            continue
        if trace.function.name in conventions.MUST_ROUND_DOWN:
            if any(ratio.value in result.choices() for result in trace.root.results):
                yield ratio, None
        elif is_open(trace, ratio) and (gain := _gain(trace, ratio)):
            yield ratio, gain


def _gain(trace: Trace, ratio: Compute) -> Event | None:
    given = {part.key for part in factors(ratio.left) if part.op == "input"}
    for transfer in transfers(trace):
        if (
            transfer.is_outgoing
            and transfer.recipient.op in ("sender", "input")
            and ratio.value in transfer.amount.choices()
        ):
            every = (change for found in changes(trace).values() for change in found)
            if any(change.way == LOWERS and change.amount and change.amount.key in given for change in every):
                return transfer.call
    is_deposit = any(each.is_incoming and each.amount.key in given for each in transfers(trace))
    issued = (each.write for each in _moved_by(trace, ratio) if each.way == RAISES and each.write.place.keys)
    return next(issued, None) if is_deposit else None


def is_streamed(trace: Trace, ratio: Compute) -> bool:
    """An amount of one of several tokens becomes a rate for each second, which few decimals cannot carry."""
    paid = {each.amount.key: each.call for each in token_transfers(trace) if each.is_incoming}
    terms = (
        term for choice in uncast(ratio.left).choices() for term in (choice.args if choice.op == "+" else (choice,))
    )
    call = next((paid[term.key] for term in terms if term.key in paid), None)
    if not call or token_of(trace, call) < Token.LISTED:
        return False
    ends = (uncast(each[0].write.value) for each in changes(trace).values())
    return ratio.right.comes_from(TIME) or any(
        end.op == "+" and end.comes_from(TIME) and ratio.right.key in [a.key for a in end.args] for end in ends
    )
