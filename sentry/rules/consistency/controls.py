"""A control exists, and is not connected."""

from collections.abc import Iterator

from sentry.facts import counterparts, switches
from sentry.facts.source.function import Source, declared_at
from sentry.facts.source.slips import malformed_signatures
from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, also_written, doubt, kind
from sentry.rules.consistency.sides import listed
from sentry.solidity.syntax import nodes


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


@kind(
    "consistency/excluded_caller",
    "A call goes to a function that refuses this caller",
    Severity.MEDIUM,
    "let the guard admit this contract",
    needs="calls",
)
def excluded_caller(trace: Trace) -> Iterator[Claim]:
    """A call to a contract of the project whose guard admits someone else."""
    for exclusion in counterparts.exclusions(trace):
        steps = [(exclusion.guard, f"admits only {exclusion.admitted}")]
        if exclusion.other:
            steps += [
                (exclusion.other[1], f"while {exclusion.other[0].name}() needs this contract to be another account")
            ]
        says = f"calls {wording.called(exclusion.call)}, which admits only {exclusion.admitted}"
        yield Claim(exclusion.call, says, "reverts", steps, doubt(depends_on_deployment=not exclusion.is_certain))


@kind(
    "consistency/missing_function",
    "An interface does not match the contract behind it",
    Severity.MEDIUM,
    "let the contract inherit the interface, so that the compiler compares them",
    needs="calls",
)
def missing_function(trace: Trace) -> Iterator[Claim]:
    """A call through an interface of the project to a function that its contract lacks, or declares otherwise."""
    for found in counterparts.missing_functions(trace):
        call, contract, namesake = found.call, found.contract, found.namesake
        if namesake:
            says = f"calls {call.name}() in a form that {contract.name}.{namesake.signature} does not have"
            other = declared_at(call.frame, namesake.scope, namesake.node), "declared otherwise"
        else:
            says = f"calls {call.name}(), which {contract.name} does not have"
            other = declared_at(call.frame, contract, counterparts.header(contract)), "no such function"
        yield Claim(call, says, "reverts", [other], doubt(depends_on_deployment=not namesake))


@also_written("consistency/missing_function", reads=(nodes.Call,))
def missing_function_in_text(source: Source) -> Iterator[Claim]:
    """A signature that is not in the form from which selectors are made."""
    for text, fault in malformed_signatures(source):
        yield Claim(
            source.at(text), f"encodes a signature with {fault}, so no function has its selector", "not canonical"
        )


@kind(
    "consistency/cannot_receive",
    "Ether goes to a contract that refuses it",
    Severity.MEDIUM,
    "add a receive function, or make the entry point payable",
)
def cannot_receive(trace: Trace) -> Iterator[Claim]:
    """Ether for a contract with no `receive`, or `msg.value` in one with no payable function."""
    for call, contract in counterparts.refused_payments(trace):
        other = declared_at(call.frame, contract, counterparts.header(contract)), "no receive, and no payable fallback"
        yield Claim(call, f"sends Ether to {contract.name}, which cannot receive it", "reverts", [other])
    for call in counterparts.unreceivable_unwraps(trace):
        says = "unwraps Ether in a contract that has no receive function"
        yield Claim(
            call, says, "the payment back reverts", lead=doubt(depends_on_deployment=counterparts.is_stateless(trace))
        )
    for event in counterparts.unpayable_uses(trace):
        says = "uses msg.value, in a contract with no payable function"
        yield Claim(event, says, "always zero", lead="may_be_intended")
