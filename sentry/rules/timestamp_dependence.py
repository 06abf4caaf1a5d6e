"""The exact second, which a validator picks, decides a payout."""

from collections.abc import Iterator

from sentry.analysis.bounds import facts
from sentry.findings import Severity
from sentry.protocols.tokens import transfers
from sentry.rules.claims import Claim, kind
from sentry.trace.answers import remembered
from sentry.trace.events import Call
from sentry.trace.lookup import Lookup
from sentry.trace.trace import Trace
from sentry.trace.values import ENTROPY, HASHED, Value

_SHORTEST_SCHEDULE_SECONDS = 3600  # a remainder by an hour or more is a calendar, not a lottery


@kind(
    "timestamp_dependence/block_time",
    "The exact timestamp decides a payout",
    Severity.MEDIUM,
    "compare the time with a range, and draw chance elsewhere",
    needs="actions",
)
def block_time(trace: Trace) -> Iterator[Claim]:
    for fact in facts(trace) if transfers(trace) else ():
        exact = fact.op == "==" and any(
            _is_exact_time(side, other) for side, other in ((fact.left, fact.right), (fact.right, fact.left))
        )
        lottery = any(_is_remainder(side) for side in (fact.left, fact.right))
        if (exact or lottery) and (payout := _payouts(trace).first(fact.check.bit)):
            part = "remainder" if lottery else "exact value"
            says = f"pays out on the timestamp's {part}, which a validator can choose"
            yield Claim(fact.check, says, "a matter of seconds", [(payout, "paid here")], within=[payout])


@remembered
def _payouts(trace: Trace) -> Lookup[Call]:
    """Finds the payouts that always come after an event."""
    return Lookup((t.call, t.call.dominators, t.call.bit) for t in transfers(trace) if t.is_outgoing)


def _is_exact_time(side: Value, other: Value) -> bool:
    return side.op == "timestamp" and other.op != "load"  # a stored time is a same-block test


def _is_remainder(value: Value) -> bool:
    short = value.op == "%" and (value.args[1].number or _SHORTEST_SCHEDULE_SECONDS) < _SHORTEST_SCHEDULE_SECONDS
    return short and value.args[0].op == "timestamp" and not value.origins & (HASHED | ENTROPY)
