"""Anyone can destroy the contract or take its Ether through selfdestruct."""

from collections.abc import Iterator

from sentry.facts.custody import takes_ether
from sentry.facts.origins import from_caller
from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import NUMBER, TIME
from sentry.rules.claims import Claim, doubt, kind
from sentry.rules.exposures import unless_protected


@kind(
    "selfdestruct/unprotected",
    "Anyone can reach selfdestruct",
    Severity.HIGH,
    "restrict who may call it, or remove it",
    needs="calls",
)
def unprotected(trace: Trace) -> Iterator[Claim]:
    """A `selfdestruct` that no guard covers."""
    for call in trace.calls:
        if call.how == "selfdestruct" and not call.frame.foreign:
            # A contract that ends itself at a set time or state, and pays a fixed account, is meant to.
            expires = trace.flows_to(TIME, "requirement") or trace.flows_to(NUMBER, "requirement")
            pays_caller = from_caller(trace, call.target) and not (expires and not takes_ether(trace.deployment))
            planned = any(map(call.always_follows, trace.checks)) and not pays_caller
            says = "lets anyone destroy the contract and send its Ether away"
            yield from unless_protected(
                trace,
                Claim(
                    call,
                    says,
                    "no check on the caller comes first",
                    frame=trace.root,
                    lead=doubt(may_be_intended=planned),
                ),
            )
