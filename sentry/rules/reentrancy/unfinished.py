"""Work that remains after an untrusted call, where no one variable is shown to be stale."""

from typing import NamedTuple

from sentry.facts.guards import is_open
from sentry.facts.markets import ratios
from sentry.facts.stale import bookings, other_ways_in
from sentry.facts.tokens import own_balances
from sentry.facts.untrusted_calls import UntrustedCall
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Event, Write
from sentry.flow.trace.lookup import Lookup, by_deps
from sentry.flow.trace.places import Place, per_slot
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.uses import actions_fed


@remembered
def _effects_fed(trace: Trace) -> Lookup[Event]:
    return by_deps([*trace.writes, *trace.actions])


@remembered
def _prices(trace: Trace) -> list[int]:
    """By event, the bits of the ratios that use a balance which can have been read by then."""
    by_reading: dict[Event, int] = {}
    for ratio in ratios(trace):
        pending = ratio.deps & own_balances(trace)
        while reading := trace.first(pending, Event):
            by_reading[reading] = by_reading.get(reading, 0) | ratio.bit
            pending &= ~(reading.bit | trace.following(reading))  # these come too late to add anything
    return trace.gathered(by_reading)


@remembered
def _relied_on(trace: Trace) -> int:
    """The bits of the writes to a total or a list that another open function decides by, unlike a token's URI."""
    counted = (write for write in trace.writes if write.value.op in ("+", "-") or write.how == "push")
    return bits(write for write in counted if _decides_elsewhere(trace, write.place))


@per_slot
def _decides_elsewhere(trace: Trace, place: Place) -> bool:
    return any(
        other.flows_to(read, "check") or actions_fed(other).first(read.bit)
        for other, read in other_ways_in(trace, set(), place)
    )


class Work(NamedTuple):
    """What remains to be done after a call."""

    priced: bool  # some of it rests on a balance that was read before
    unbooked: Write | None  # a total or a list that another function decides by
    mispriced: Event | None  # a write that rests on a ratio with that balance
    first: Event


def work_after(trace: Trace, untrusted: UntrustedCall) -> Work | None:
    call = untrusted.call
    late, later_calls = trace.following(call, bookings(trace)), trace.following(call, trace.action_bits)
    if not (first := trace.first(late, Event)):
        return None
    measured = own_balances(trace) & call.past
    priced = bool(measured and _effects_fed(trace).first(measured, late | later_calls))
    unbooked = trace.first(late & _relied_on(trace), Write) if untrusted.way == "hook" else None
    prices = _prices(trace)[call.index] if priced and is_open(trace, call) else 0
    mispriced = _effects_fed(trace).first(prices, late) if prices else None
    return Work(priced, unbooked, mispriced, unbooked or mispriced or first)


def feed_one_effect(trace: Trace, one: Event, other: Event) -> bool:
    """Some write or call depends on both."""
    return any(map(one.feeds, _effects_fed(trace).meeting(other.bit)))
