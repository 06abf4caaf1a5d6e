"""Chance is drawn from something that a player can foresee or try again."""

from collections.abc import Iterator

from sentry.facts.guards import is_open
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Write
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind
from sentry.rules.insecure_randomness.randomness import is_seeded_elsewhere, random_draws


@remembered
def _takes_remainders(deployment: Deployment) -> bool:
    return any(compute.operator == "%" for trace in deployment.entries for compute in trace.computations)


@kind(
    "insecure_randomness/block_values",
    "Block values serve as randomness",
    Severity.HIGH,
    "use a verifiable random function, or commit and reveal",
)
def block_values(trace: Trace) -> Iterator[Claim]:
    """A random number that is drawn from block values."""
    for draw in random_draws(trace):
        seeded_below = is_seeded_elsewhere(trace, draw)
        yield Claim(
            draw,
            f"draws chance from block values in {wording.text(draw)}, which a contract or a validator can foresee",
            "known before the transaction ends",
            lead=doubt(
                reported_elsewhere=seeded_below,
                no_loss_shown=isinstance(draw, Write)
                and not trace.is_constructor
                and not _takes_remainders(trace.deployment),
            ),
            severity=Severity.HIGH if trace.changes_state and is_open(trace, draw) else Severity.MEDIUM,
        )
