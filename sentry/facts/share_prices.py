"""A share's price is taken after the deposit or the redemption that it prices has changed it."""

from collections.abc import Iterator

from sentry.facts.markets import factors, ratios
from sentry.facts.siblings.changes import LOWERS, changes, uncast
from sentry.facts.tokens import holdings, paid_out, token_transfers
from sentry.flow.trace.events import Compute, Event, Read, Write
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value


def priced_after_deposit(trace: Trace) -> Iterator[tuple[Compute, Event]]:
    """A deposit is divided by a balance that already holds it, and the result is booked."""
    own = [each for each in holdings(trace) if each.holder.op == "this"] if trace.is_entry and ratios(trace) else []
    for ratio in ratios(trace) if own else ():
        if not trace.flows_to(ratio, "effect") or _is_corrected(trace, ratio.right):
            continue
        given = {part.key: part for part in factors(ratio.left) if part.op in ("input", "callvalue")}
        for reading in (each for each in own if each.event.feeds(ratio.right) and not each.event.feeds(ratio.left)):
            if reading.token is None:
                arrived = (
                    any(part.op == "callvalue" for part in given.values())
                    and not trace.action_bits & reading.event.past
                )
            else:
                pulls = (each for each in token_transfers(trace) if each.is_incoming and each.amount.key in given)
                last = trace.last(before) if (before := reading.event.past & trace.action_bits) else None
                arrived = any(each.call is last and each.call.target.key == reading.token.key for each in pulls)
            if arrived:
                yield ratio, reading.event


def _is_corrected(trace: Trace, divisor: Value) -> bool:
    return any(each.operator == "-" for each in trace.among(divisor.deps, Compute))


def priced_after_burn(trace: Trace) -> Iterator[tuple[Compute, Write]]:
    """A payout is the shares' part of a supply from which these shares have already been taken."""
    for ratio in ratios(trace) if changes(trace) else ():
        read = uncast(ratio.right).event
        if not (isinstance(read, Read) and read.version and ratio.is_among(paid_out(trace))):
            continue
        given = {part.key for part in factors(ratio.left)}
        for change in changes(trace).get(read.place.slot, ()):
            is_burn = change.way == LOWERS and change.amount and change.amount.key in given
            if is_burn and change.write is read.version and read.always_follows(change.write) and not read.loop:
                yield ratio, change.write
