"""A control exists, and is not connected."""

from collections.abc import Iterator

from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind
from sentry.rules.consistency.sides import listed
from sentry.rules.consistency.traced import switches


@kind(
    "consistency/unwired_pause",
    "A pause cannot be set, cannot be lifted, or stops nothing",
    Severity.MEDIUM,
    "give the pause a guarded setter for each direction, and test it where it should stop calls",
)
def unwired_pause(trace: Trace) -> Iterator[Claim]:
    """A pause flag with no setter, with no way back, or with no test."""
    deployment = trace.deployment
    for check, flag, setter in switches.unsettable_pauses(trace):
        yield Claim(
            check,
            f"waits on {flag.name}, but nothing calls {setter.name}(), so the contract cannot be paused",
            "never paused",
            [
                (other, f"so does {wording.function(user)}")
                for user, other in switches.stopped_by(deployment, flag)[1:3]
            ],
            frame=trace.root,
        )
    for write in switches.pausings(trace):
        stopped = switches.stopped_by(deployment, write.place)
        if stopped and (clearer := switches.is_never_cleared(deployment, write.place)):
            says = f"stops {listed(user for user, _ in stopped)} for good, since nothing calls {clearer.name}()"
            yield Claim(
                write, says, "cannot be undone", [(stopped[0][1], "this then always reverts")], frame=trace.root
            )
        elif switches.is_never_tested(deployment, write.place) and (business := switches.open_business(deployment)):
            yield Claim(
                write,
                f"sets {write.place.name}, which nothing in the contract tests",
                "stops nothing",
                [(each.events[0], "goes on while paused") for each in business[:3]],
                doubt(depends_on_other_contract=switches.is_asked_by_others(deployment, write.place)),
                frame=trace.root,
            )


@kind(
    "consistency/ungranted_role",
    "Nobody can be given a role",
    Severity.MEDIUM,
    "grant the role, or the role that administers it, when the contract is set up",
    needs="checks",
)
def ungranted_role(trace: Trace) -> Iterator[Claim]:
    """A guard on a list that starts empty, and that only its own members can add to."""
    for check, read, (granter, grant) in switches.ungrantable_roles(trace):
        role = read.place.keys[0].label or f"a place in {read.place.name}"
        yield Claim(
            check,
            f"needs {role}, which nobody has at the start and nobody can give",
            "nobody passes",
            [(grant, f"{wording.function(granter)} cannot give it")],
            frame=trace.root,
        )
