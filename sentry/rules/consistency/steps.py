"""One writer of some state leaves out a step that the others take."""

from collections.abc import Iterator

from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind
from sentry.rules.consistency.sides import listed
from sentry.rules.consistency.traced import setters, settlements, switches
from sentry.rules.consistency.traced.accruals import can_accrue_all, retroactive_settings
from sentry.rules.consistency.traced.amounts import tokens_that_may_be_ether


@kind(
    "consistency/skipped_step",
    "One writer skips the update that the others make first",
    Severity.MEDIUM,
    "run the same step before this change",
    needs="writes",
)
def skipped_step(trace: Trace) -> Iterator[Claim]:
    """A change of state without the accrual or checkpoint that its other writers make first."""
    for omission in settlements.skipped_settlements(trace):
        write, (first, update) = omission.change.write, omission.keepers[0]
        change, step = f"{omission.change.way} {write.place.name}", f"{omission.step.function.name}()"
        kept = f"first brings {update.place.name} up to date"
        shown = [(each, f"{wording.function(keeper.trace)} {kept}") for keeper, each in omission.keepers[:3]]
        if all(frame.function.file.is_dependency for frame in write.frame.stack()):
            # Nothing of the project runs in an inherited entry point, so it is told of the code that keeps the habit.
            says = f"{kept}, but the inherited {wording.function(trace)} {change} without {step}"
            yield Claim(update, says, "has no counterpart there", shown, frame=first.trace.root)
        else:
            says = f"{change} without {step}, unlike {listed(keeper.trace for keeper, _ in omission.keepers)}"
            yield Claim(write, says, f"no {step}", shown, frame=settlements.parting(trace, omission))


@kind(
    "consistency/retroactive_rate",
    "A rate changes before what it has earned is booked",
    Severity.MEDIUM,
    "accrue at the old rate first",
    needs="writes",
)
def retroactive_rate(trace: Trace) -> Iterator[Claim]:
    """A setter of a factor of something that accrues with time, which does not accrue first."""
    for change, accrual, read in retroactive_settings(trace):
        rate, grown, clock = change.write.place.name, accrual.write.place.name, accrual.clock.place.name
        yield Claim(
            change.write,
            f"changes {rate} without updating {grown}, so the new value counts from the last {clock}",
            "applies to the past too",
            [
                (read, f"{wording.function(accrual.trace)} reads it"),
                (accrual.write, "and books the time that has passed"),
            ],
            doubt(
                may_be_intended=len(accrual.clock.place.keys) > len(read.place.keys) and not can_accrue_all(accrual),
                depends_on_other_contract=trace.actions,
            ),
        )


@kind(
    "consistency/skipped_pause",
    "One way to make a change ignores the pause",
    Severity.MEDIUM,
    "check the pause here too",
    needs="writes",
)
def skipped_pause(trace: Trace) -> Iterator[Claim]:
    """An open entry point that makes a change which its wrappers refuse to make while paused."""
    if wrappers := list(switches.pausable_wrappers(trace)):
        says = f"can be called while {wrappers[0][2].name} is set, which stops {listed(each[0] for each in wrappers)}"
        shown = [
            (check, f"{wording.function(other)} tests it, and then calls this") for other, check, _ in wrappers[:3]
        ]
        yield Claim(trace.events[0], says, "no test of the pause", shown, frame=trace.root)


@kind(
    "consistency/skipped_check",
    "One writer skips the limit that the others keep",
    Severity.MEDIUM,
    "apply the same check here",
    needs="writes",
)
def skipped_check(trace: Trace) -> Iterator[Claim]:
    """A variable that can pass its limit, or a setter that tests the old value."""
    for change, setter, check, limit in setters.unbounded_raises(trace):
        says = f"raises {change.write.place.name} with no check against {limit.name}"
        shown = [(check, f"{wording.function(setter)} takes it for a limit")]
        yield Claim(change.write, says, "can pass the limit", shown)
    for fact, write in setters.checks_of_old_values(trace):
        says = f"holds the old {write.place.name} to its limit, and not the new one"
        yield Claim(fact.check, says, "tests the stored value", [(write, "any value is stored")], within=[write])


@kind(
    "consistency/skipped_ether_case",
    "A token that can stand for Ether is called as a token",
    Severity.MEDIUM,
    "handle the value that stands for Ether here too",
    needs="calls",
)
def skipped_ether_case(trace: Trace) -> Iterator[Claim]:
    """A token call on a variable that other functions first test for the value that means Ether."""
    for transfer, test, payment in tokens_that_may_be_ether(trace):
        token = wording.named(trace, transfer.call.target)
        yield Claim(
            transfer.call,
            f"calls {token} as a token, though it can stand for Ether",
            "reverts for Ether",
            [(test, "elsewhere it is tested"), (payment.call, "and Ether is paid")],
            doubt(may_be_intended=transfer.call.target.event.place.keys),
        )
