"""One writer of some state leaves out a step that the others take."""

from collections.abc import Iterator

from sentry.facts.accruals import can_accrue_all, retroactive_settings
from sentry.facts.amounts import tokens_that_may_be_ether
from sentry.facts.guards import is_open
from sentry.facts.siblings import setters, steps, twins
from sentry.facts.siblings.changes import RAISES
from sentry.facts.siblings.steps import Omission
from sentry.facts.switches import lone_unpaused
from sentry.findings import Severity, Tier
from sentry.flow.trace.events import Write
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind, signals
from sentry.rules.consistency.sides import listed


def _claim(trace: Trace, omission: Omission, lacks: str, kept: str, lead: str | None) -> Claim:
    write, keepers = omission.change.write, omission.keepers
    shown = [(keeper.event, f"{wording.function(keeper.change.trace)} {kept}") for keeper in omission.shown]
    change, others = f"{omission.change.way} {write.place.name}", listed(keeper.change.trace for keeper in keepers)
    marks = signals(many=len(keepers) > 2, alone=not omission.others)
    if trace.function.file.is_dependency and not any(not f.function.file.is_dependency for f in write.frame.stack()):
        # Nothing of the project runs in an inherited entry point, so it is told of the code that keeps the habit.
        says = f"{kept}, but the inherited {wording.function(trace)} {change} without {lacks}"
        keeper = keepers[0]
        return Claim(
            keeper.event, says, "has no counterpart there", shown, lead, frame=keeper.change.trace.root, signals=marks
        )
    says = f"{change} without {lacks}, unlike {others}"
    return Claim(write, says, f"no {lacks}", shown, lead, frame=steps.parting(trace, omission), signals=marks)


@kind(
    "consistency/skipped_step",
    "One writer skips the update that the others make first",
    Severity.MEDIUM,
    "run the same step before this change",
    needs="writes",
)
def skipped_step(trace: Trace) -> Iterator[Claim]:
    """A change of state without the accrual, checkpoint or notice that its other writers give."""
    for omission in steps.skipped_settlements(trace):
        step = f"{omission.step.function.name}()" if omission.step else "an update"
        lead = doubt(
            may_be_intended=len(omission.keepers) < 2 or omission.others > 1 or not steps.is_same_business(omission)
        )
        yield _claim(trace, omission, step, f"first brings {omission.subject} up to date", lead)
    for omission in steps.skipped_notices(trace):
        call = f"call of {omission.subject}()"
        yield _claim(trace, omission, f"a {call}", f"makes a {call}", "depends_on_other_contract")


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
    """An open entry point that makes a change which its siblings or its wrappers refuse to make while paused."""
    if wrappers := list(steps.pausable_wrappers(trace)):
        says = f"can be called while {wrappers[0][2].name} is set, which stops {listed(each[0] for each in wrappers)}"
        shown = [
            (check, f"{wording.function(other)} tests it, and then calls this") for other, check, _ in wrappers[:3]
        ]
        yield Claim(trace.events[0], says, "no test of the pause", shown, frame=trace.root)
    for place, stopped in lone_unpaused(trace) if not wrappers else ():
        says = f"goes on while {place.name} is set, which stops {listed(other for other, _ in stopped)}"
        shown = [(check, f"{wording.function(other)} tests it") for other, check in stopped[:3]]
        yield Claim(trace.events[0], says, "no test of the pause", shown, "may_be_intended", frame=trace.root)
    for omission in steps.skipped_pauses(trace) if not (wrappers or trace.function.file.is_dependency) else ():
        if omission.change.amount:
            sure = len(omission.keepers) > 1 and not omission.others and omission.change.way == RAISES
            test = f"test of {omission.subject}"
            lead = doubt(may_be_intended=not (sure and steps.is_same_business(omission)))
            yield _claim(trace, omission, test, f"has a {test}", lead)


@kind(
    "consistency/skipped_check",
    "One writer skips the limit that the others keep",
    Severity.MEDIUM,
    "apply the same check here",
    needs="writes",
)
def skipped_check(trace: Trace) -> Iterator[Claim]:
    """A change without the cap, minimum or health check that the other such changes have."""
    for omission in steps.skipped_tests(trace):
        test = f"check against {omission.subject}"
        is_plain = steps.is_cap(omission) or (steps.is_health_check(omission) and len(omission.keepers) > 1)
        lead = doubt(
            may_be_intended=omission.others or not is_plain, privileged_caller=not is_open(trace, omission.change.write)
        )
        yield _claim(trace, omission, test, f"has a {test}", lead)
    for change, setter, check, limit in steps.unbounded_raises(trace):
        says = f"raises {change.write.place.name} with no check against {limit.name}"
        shown = [(check, f"{wording.function(setter)} takes it for a limit")]
        yield Claim(change.write, says, "can pass the limit", shown)
    for fact, write in setters.checks_of_old_values(trace):
        says = f"holds the old {write.place.name} to its limit, and not the new one"
        yield Claim(fact.check, says, "tests the stored value", [(write, "any value is stored")], within=[write])
    for write, other, fact in setters.unbounded_settings(trace):
        says = f"stores any {write.place.name}, though {wording.function(other)} holds it to a limit"
        yield Claim(write, says, "no limit here", [(fact.check, "the limit")], severity=Severity.LOW)


@kind(
    "consistency/skipped_ether_case",
    "A token that can stand for Ether is called as a token",
    Severity.MEDIUM,
    "handle the value that stands for Ether here too",
    Tier.ALERT,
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


@kind(
    "consistency/lax_twin",
    "One of two ways to do the same thing skips a check or a record",
    Severity.MEDIUM,
    "move the step into the code that both share",
    needs="writes",
)
def lax_twin(trace: Trace) -> Iterator[Claim]:
    """`transferFrom` beside `transfer`, `mint` beside `deposit` or `redeem` beside `withdraw`, with less to it."""
    for found in twins.bypasses(trace):
        strict, lax, name = wording.function(found.strict), wording.function(found.lax), found.place.name
        verb = "updates" if isinstance(found.event, Write) else "tests"
        is_lax = trace is found.lax
        yield Claim(
            trace.events[0] if is_lax else found.event,
            f"does what {strict} does, but never {verb} {name}"
            if is_lax
            else f"{verb} {name}, but the inherited {lax} does the same job without that",
            "a way round",
            [(found.event, f"{strict} {verb} it")],
            frame=trace.root,
        )
