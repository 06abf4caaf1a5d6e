"""The exact second, which a validator picks, decides a payout."""

from collections.abc import Iterator

from sentry.facts.conditions import facts
from sentry.facts.funds import payout_behind
from sentry.facts.tokens import transfers
from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ENTROPY, HASHED, Value
from sentry.rules.claims import Claim, kind

_SHORTEST_SCHEDULE_SECONDS = 3600  # a remainder by an hour or more is a calendar, not a lottery


@kind(
    "timestamp_dependence/block_time",
    "The exact timestamp decides a payout",
    Severity.MEDIUM,
    "compare the time with a range, and draw chance elsewhere",
    needs="actions",
)
def block_time(trace: Trace) -> Iterator[Claim]:
    """A payout that rests on the timestamp's exact value or on a small remainder of it."""
    for fact in facts(trace) if transfers(trace) else ():
        exact = fact.op == "==" and any(
            _is_exact_time(side, other) for side, other in ((fact.left, fact.right), (fact.right, fact.left))
        )
        lottery = any(_is_remainder(side) for side in (fact.left, fact.right))
        if (exact or lottery) and (payout := payout_behind(trace, fact.check)):
            part = "remainder" if lottery else "exact value"
            says = f"pays out on the timestamp's {part}, which a validator can choose"
            yield Claim(fact.check, says, "a matter of seconds", [(payout, "paid here")], within=[payout])


def _is_exact_time(side: Value, other: Value) -> bool:
    return side.op == "timestamp" and other.op != "load"  # a stored time is a same-block test


def _is_remainder(value: Value) -> bool:
    short = value.op == "%" and (value.args[1].number or _SHORTEST_SCHEDULE_SECONDS) < _SHORTEST_SCHEDULE_SECONDS
    return short and value.args[0].op == "timestamp" and not value.comes_from(HASHED, ENTROPY)
