"""The right steps, in an order or a form that loses what one of them did."""

from collections.abc import Iterator

from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules.claims import Claim, kind, written_kind
from sentry.rules.consistency.traced import records
from sentry.rules.consistency.written import loops
from sentry.rules.source import Source
from sentry.solidity.syntax import nodes


@kind(
    "consistency/wrong_order",
    "One step spoils what another needs",
    Severity.MEDIUM,
    "read before changing, and revoke before granting",
    needs="writes",
)
def wrong_order(trace: Trace) -> Iterator[Claim]:
    """A read after a clearing, or a grant before a revocation."""
    for read, write, use in records.cleared_reads(trace):
        says = f"reads {read.place.name} after clearing it, and goes on with zero"
        yield Claim(read, says, "zero by now", [(write, "cleared here"), (use, "used here")], within=[write])
    for grant, revocation in records.undone_grants(trace):
        yield Claim(
            revocation,
            f"clears {grant.place.name} for the old account after setting it for the new, which can be the same",
            "then nobody has it",
            [(grant, "set here")],
            severity=Severity.LOW,
            within=[grant],
        )


@written_kind(
    "consistency/lost_sum",
    "An amount replaces the earlier ones that it should join",
    Severity.MEDIUM,
    "add to it with +=",
    reads=(nodes.Loop,),
)
def lost_sum(source: Source) -> Iterator[Claim]:
    """A loop that works an amount out in each round, and keeps only the last."""
    for local, store, loop in loops.replaced_sums(source):
        says = f"replaces {local.variable.name} in each round of a loop, so only the last round counts"
        yield Claim(source.at(store), says, "earlier rounds are lost", [(source.at(loop), "no round reads it")])
