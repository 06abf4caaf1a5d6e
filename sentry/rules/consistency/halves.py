"""A change is made to one of two things that belong together."""

from collections.abc import Iterator

from sentry.facts.writes import LOWERS
from sentry.findings import Severity
from sentry.flow.trace.events import Event
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, kind
from sentry.rules.consistency.sides import listed
from sentry.rules.consistency.traced import totals
from sentry.rules.consistency.traced.records import is_paid_out


def _both(half: totals.Half) -> list[tuple[Event, str]]:
    return [
        (other.write, f"{wording.function(other.trace)} {other.way} both by the same amount")
        for _, other in half.pairs[:3]
    ]


@kind(
    "consistency/half_update",
    "One of two variables that move together is left behind",
    Severity.MEDIUM,
    "update both",
    needs="writes",
)
def half_update(trace: Trace) -> Iterator[Claim]:
    """A change of a variable without the one that moves with it everywhere else."""
    for half in totals.halves(trace):
        change, partner = half.change, half.partner
        if change.way == LOWERS and totals.never_falls(trace.deployment, partner):
            continue
        is_habit = half.is_kept_both_ways and change.amount
        is_refund = is_paid_out(change) and (
            half.is_kept_both_ways or not totals.never_falls(trace.deployment, partner)
        )
        if (is_habit or is_refund) and half.is_alone and half.is_part_of_total:
            others = listed(own.trace for own, _ in half.pairs)
            yield Claim(
                change.write,
                f"{change.way} {change.write.place.name} but not {partner.name}, which moves with it in {others}",
                f"{partner.name} stays as it was",
                _both(half),
            )
