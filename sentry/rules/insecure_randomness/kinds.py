"""Chance is drawn from something that a player can foresee or try again."""

from collections.abc import Iterator

from sentry.facts.guards import is_open
from sentry.facts.untrusted_calls import untrusted_calls
from sentry.findings import Severity, Tier
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Write
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind
from sentry.rules.insecure_randomness.randomness import follows_draw, is_seeded_elsewhere, random_draws
from sentry.solidity.tables import names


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


@kind(
    "insecure_randomness/retryable",
    "A bad draw can be refused and tried again",
    Severity.MEDIUM,
    "settle the draw in a later transaction that the player cannot revert",
    Tier.LEAD,
    needs="calls",
)
def retryable(trace: Trace) -> Iterator[Claim]:
    """A call to the player after a draw, where a revert undoes a loss."""
    fulfils = any(frame.function.name in names.RANDOMNESS_CALLBACKS for frame in trace.frames)
    for untrusted in untrusted_calls(trace) if fulfils or random_draws(trace) else ():
        if untrusted.way in ("direct", "hook") and (fulfils or follows_draw(trace, untrusted.call)):
            says = f"calls {wording.quoted(trace, untrusted.account)} after the draw, and a revert there undoes a loss"
            yield Claim(untrusted.call, says, "the player can revert here", lead="no_loss_shown")
