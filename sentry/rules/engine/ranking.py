"""How likely a finding is to be a real bug: a logistic model over named signals."""

import math

from sentry.facts.guards import access
from sentry.facts.tokens import transfer_bits
from sentry.findings import Severity, Tier
from sentry.flow.trace.events import Frame
from sentry.flow.trace.trace import Trace
from sentry.rules.claims import Claim, Kind, signals
from sentry.rules.engine.weights import WEIGHTS


def features(kind: Kind, trace: Trace, claim: Claim, frame: Frame) -> list[str]:
    shared = signals(
        alert=not claim.lead,
        high=(claim.severity or kind.severity) is Severity.HIGH,
        moves_value=transfer_bits(trace) & frame.span,
        view=frame.function.is_view,
        in_library=frame.function.in_library,
        long=len(frame.body.instructions) > 30,
        short=len(frame.body.instructions) < 8,
    )
    caller = "caller:" + access(trace, claim.at).name.lower()
    return ["bias", kind.id, caller, *shared, *(f"{kind.id}:{signal}" for signal in claim.signals)]


def rank(tier: Tier, present: list[str]) -> float:
    """Leads lie below 50 and alerts above."""
    chance = 1 / (1 + math.exp(-sum([WEIGHTS.get(feature, 0.0) for feature in present])))
    return round(50 * chance + (50 if tier is Tier.ALERT else 0), 2)
