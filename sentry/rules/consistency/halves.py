"""A change is made to one of two things that belong together."""

from collections.abc import Iterator

from sentry.facts.amounts import unapproved_replacements
from sentry.facts.records import is_paid_out, unmoved_checkpoints
from sentry.facts.siblings import steps, totals
from sentry.facts.siblings.changes import LOWERS
from sentry.facts.switches import is_whole
from sentry.findings import Severity, Tier
from sentry.flow.trace.events import Event
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind, signals
from sentry.rules.consistency.sides import listed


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
        sure = (is_habit or is_refund) and half.is_alone and half.is_part_of_total
        if sure or len(half.pairs) > 1 or half.is_part_of_total:
            others = listed(own.trace for own, _ in half.pairs)
            yield Claim(
                change.write,
                f"{change.way} {change.write.place.name} but not {partner.name}, which moves with it in {others}",
                f"{partner.name} stays as it was",
                _both(half),
                doubt(may_be_intended=not sure),
                signals=signals(both_ways=half.is_kept_both_ways, total=half.is_part_of_total, alone=half.is_alone),
            )
    for read, other, write in unmoved_checkpoints(trace):
        says = f"pays what was earned beyond {read.place.name}, and unlike {wording.function(other)} leaves that"
        yield Claim(read, says, "so it is paid again next time", [(write, "recorded here")], frame=trace.root)
    for omission in steps.skipped_writes(trace):
        write, others = omission.change.write, listed(keeper.change.trace for keeper in omission.keepers)
        yield Claim(
            write,
            f"{omission.change.way} {write.place.name} but leaves {omission.subject}, which {others} write with it",
            f"{omission.subject} stays as it was",
            [(keeper.event, "written together here") for keeper in omission.shown],
            lead="may_be_intended",
        )


@kind(
    "consistency/only_grows",
    "A total is never lowered",
    Severity.MEDIUM,
    "lower the total where its parts fall",
    needs="writes",
)
def only_grows(trace: Trace) -> Iterator[Claim]:
    """A part falls, and the total that rose with it never does, though a limit or a share rests on that."""
    for half in totals.halves(trace):
        write, total = half.change.write, half.partner
        stays = half.change.way == LOWERS and totals.never_falls(trace.deployment, total)
        if stays and (use := totals.reliance_on(trace.deployment, total)):
            yield Claim(
                write,
                f"lowers {write.place.name}, but nothing ever lowers {total.name}, which rose with it",
                f"{total.name} stays as it was",
                [*_both(half), (use, "this takes it for the current total")],
                doubt(may_be_intended=not (half.is_part_of_total and half.change.amount)),
            )


@kind(
    "consistency/never_read",
    "A record is kept and never used",
    Severity.MEDIUM,
    "use it where it was meant to count, or remove it",
    Tier.LEAD,
    needs="writes",
)
def never_read(trace: Trace) -> Iterator[Claim]:
    """A setting or an amount that a transaction stores and that no code of the contract reads."""
    for write in totals.unread_records(trace):
        variable = write.place.variable
        is_shown = variable and variable.node.visibility == "public"
        if (not is_shown or totals.is_setting(write)) and is_whole(trace.deployment):
            yield Claim(
                write,
                f"stores {write.place.name}, which the contract never uses",
                "nothing reads this",
                lead=doubt(depends_on_other_contract=is_shown, no_loss_shown=True),
            )


@kind(
    "consistency/stale_approval",
    "An approved address is replaced, and the approval is not",
    Severity.MEDIUM,
    "withdraw the old approval and give the new one",
    needs="writes",
)
def stale_approval(trace: Trace) -> Iterator[Claim]:
    """A setter of the spender or the token of an unlimited approval that was given once."""
    for write, approval in unapproved_replacements(trace):
        yield Claim(
            write,
            f"replaces {write.place.name}, while the unlimited approval stays with the old address",
            "the new address has no approval",
            [(approval, "approved once, here")],
        )
