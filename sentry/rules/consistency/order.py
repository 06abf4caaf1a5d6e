"""The right steps, in an order or a form that loses what one of them did."""

from collections.abc import Iterator

from sentry.facts import records, share_prices
from sentry.facts.accruals import outdated_uses
from sentry.facts.source import loops
from sentry.facts.source.function import Source
from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, also_written, doubt, kind
from sentry.rules.consistency.sides import listed
from sentry.solidity.syntax import nodes


@kind(
    "consistency/wrong_order",
    "One step spoils what another needs",
    Severity.MEDIUM,
    "read before changing, and revoke before granting",
    needs="writes",
)
def wrong_order(trace: Trace) -> Iterator[Claim]:
    """A read after a clearing, a price after the change that it prices, or a grant before a revocation."""
    for read, write, use in records.cleared_reads(trace):
        says = f"reads {read.place.name} after clearing it, and goes on with zero"
        yield Claim(read, says, "zero by now", [(write, "cleared here"), (use, "used here")], within=[write])
    for ratio, reading in share_prices.priced_after_deposit(trace):
        says = "prices a deposit by a balance that already holds it, so the depositor gets too little"
        yield Claim(ratio, says, "divides by too much", [(reading, "includes the deposit")], within=[reading])
    for ratio, burn in share_prices.priced_after_burn(trace):
        says = f"divides by {burn.place.name} after it has taken these shares out of it, and so pays too much"
        yield Claim(ratio, says, "divides by too little", [(burn, "lowered first")], within=[burn])
    for grant, revocation in records.undone_grants(trace):
        yield Claim(
            revocation,
            f"clears {grant.place.name} for the old account after setting it for the new, which can be the same",
            "then nobody has it",
            [(grant, "set here")],
            severity=Severity.LOW,
            within=[grant],
        )


@kind(
    "consistency/stale_accrual",
    "A figure that grows with time is used before it is brought up to date",
    Severity.MEDIUM,
    "accrue first",
    needs="changes_state",
)
def stale_accrual(trace: Trace) -> Iterator[Claim]:
    """An index or a debt that prices an effect before the accrual, or with none where the other users have one."""
    for use in outdated_uses(trace):
        name = use.read.place.name
        if use.later:
            says = f"works with {name} as it was before the same call accrues it"
            yield Claim(
                use.read,
                says,
                "not yet up to date",
                [(use.later, "accrued only here")],
                "may_be_intended",
                within=[use.later],
            )
        else:
            yield Claim(
                use.read,
                f"works with {name} without accruing it first, unlike {listed(each.trace for each in use.keepers)}",
                "as of the last accrual",
                [(each.write, f"{wording.function(each.trace)} accrues it") for each in use.keepers[:3]],
                doubt(
                    may_be_intended=use.others,
                    depends_on_other_contract=any(call.precedes(use.read) for call in trace.actions),
                ),
                frame=trace.root,
            )


@kind(
    "consistency/lost_sum",
    "An amount replaces the earlier ones that it should join",
    Severity.MEDIUM,
    "add to it with +=",
    needs="writes",
)
def lost_sum(trace: Trace) -> Iterator[Claim]:
    """A deposit that is stored over the account's last one."""
    for change, payment in records.replaced_deposits(trace):
        says = f"stores a deposit over {wording.written(change.write)}, so an earlier one is lost"
        yield Claim(change.write, says, "the old amount is never read", [(payment.call, "paid in")] if payment else [])


@also_written("consistency/lost_sum", reads=(nodes.Loop,))
def lost_sum_in_text(source: Source) -> Iterator[Claim]:
    """A loop that works an amount out in each round, and keeps only the last."""
    for local, store, loop in loops.replaced_sums(source):
        says = f"replaces {local.variable.name} in each round of a loop, so only the last round counts"
        yield Claim(source.at(store), says, "earlier rounds are lost", [(source.at(loop), "no round reads it")])


@kind(
    "consistency/double_count",
    "An item that a list names twice counts twice",
    Severity.MEDIUM,
    "mark each item in the loop that counts it, or require the list to ascend",
    needs="loops",
)
def double_count(trace: Trace) -> Iterator[Claim]:
    """A loop adds up the entries that the caller's list names, and they are used up only in a later loop."""
    for read, write in records.repeatable_items(trace):
        says = f"adds up {read.place.name} over the caller's list, and marks the items only afterwards"
        yield Claim(read, says, "counts a repeated item again", [(write, "marked in another loop")], within=[write])
