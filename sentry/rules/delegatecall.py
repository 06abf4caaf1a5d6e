"""Other code runs with this contract's storage, balance and msg.value."""

from collections.abc import Iterator

from sentry.facts.guards import is_open
from sentry.facts.initializers import runs_once
from sentry.facts.origins import users_choose
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Event
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, CARRIED
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, in_contract, kind
from sentry.rules.exposures import unless_protected
from sentry.solidity.program.symbols import Contract, Variable


@kind(
    "delegatecall/untrusted_target",
    "Anyone picks the code that is delegated to",
    Severity.HIGH,
    "delegate only to a fixed or owner-set address",
    needs="calls",
)
def untrusted_target(trace: Trace) -> Iterator[Claim]:
    """A delegatecall to an address that users choose."""
    for call in trace.calls:
        if call.how == "delegatecall" and users_choose(trace, call.target) and not runs_once(trace):
            says = f"runs the code at {wording.quoted(trace, call.target)}, which anyone can choose, on its own storage"
            # A simulation reverts afterwards, so it is never on a live path.
            yield from unless_protected(
                trace,
                Claim(
                    call,
                    says,
                    "that code can do anything this contract can",
                    frame=trace.root,
                    choice=in_contract(trace),
                ),
            )


@kind(
    "delegatecall/msg_value_reuse",
    "One msg.value is counted many times",
    Severity.HIGH,
    "count msg.value once, outside the loop, or make the batch not payable",
    needs="changes_state",
)
def msg_value_reuse(trace: Trace) -> Iterator[Claim]:
    """A loop or a batch that counts one `msg.value` in every round."""
    if trace.function.node.mutability != "payable":
        return
    for call in trace.calls:
        if call.how == "delegatecall" and call.loop and call.target.op == "this" and is_open(trace, call):
            for user, credit in _value_counters(trace.deployment):
                if user is not trace and not trace.flows_to(CALLVALUE, "check"):
                    says = f"repeats one msg.value for every call in the batch, and {wording.function(user)} counts it"
                    yield Claim(call, says, "each round sees the whole msg.value", [(credit, "counted here")])
                    break
        elif call.loop and call.sent.op == "callvalue" and _is_in_every_round(trace, call):
            says = "sends the whole msg.value on in every round of a loop"
            yield Claim(call, says, "the second round has none left", within=[call.loop], severity=Severity.MEDIUM)
    for write in trace.writes:
        value = write.value
        if write.loop and value.op == "+" and value.args[1].op == "callvalue" and is_open(trace, write):
            yield Claim(
                write,
                f"adds the whole msg.value to {write.place.name} in every round of a loop",
                "counted again each round",
                within=[write.loop],
            )
    for check in trace.requirements:
        priced = check.loop and check.condition.op in ("==", "<=") and check.condition.comes_from(CALLVALUE)
        if (
            priced
            and not check.condition.comes_from(CARRIED)
            and not any(part.op == "index" for part in check.condition.parts(CALLVALUE))  # one element of a list
            and not any(arg.number == 0 for arg in check.condition.args)
        ):
            says = "accepts the same msg.value as payment in every round of a loop"
            yield Claim(
                check,
                says,
                "passes again with no more Ether",
                within=[*check.loops()],
                lead=doubt(
                    privileged_caller=not is_open(trace, check),
                    may_be_intended=check.loop is None or check.loop.frame is not check.frame,
                ),
            )


def _is_in_every_round(trace: Trace, call: Call) -> bool:
    """No branch inside the loop picks the round in which it happens."""
    if call.loop and (call.loop.condition is None or call.loop.condition.is_constant):
        return False  # assembly writes a block with an early exit as such a loop
    branches = (check for check in trace.checks if check.loop is call.loop and call.always_follows(check))
    return sum(not check.enforced for check in branches) <= 1  # the loop's own test


@remembered
def _value_counters(deployment: Deployment) -> list[tuple[Trace, Event]]:
    return [(trace, credit) for trace in deployment.transactions if (credit := _counts_value(trace))]


def _counts_value(trace: Trace) -> Event | None:
    return next((write for write in trace.writes if write.depends_on(CALLVALUE)), None) or next(
        (c for c in trace.requirements if c.depends_on(CALLVALUE) and trace.writes and c.condition.op in ("==", "<=")),
        None,
    )


@kind(
    "delegatecall/storage_collision",
    "A proxy and its implementation use the same slot",
    Severity.HIGH,
    "keep the proxy's own state in EIP-1967 slots, or share one layout",
    needs="calls",
)
def storage_collision(trace: Trace) -> Iterator[Claim]:
    """A proxy that keeps its own state where its implementation keeps something else."""
    for call in trace.calls:
        place = loaded_from(call.target) if call.how == "delegatecall" else None
        if not place or not place.variable or place.variable.node.mutability or not is_open(trace, call):
            continue
        clash = _clash(trace.deployment, place.variable)
        if clash:
            says = f"delegates to code that keeps {clash[1].name} in the slot of its own {clash[0].name}"
            yield Claim(call, says, "the two layouts differ")
        elif not place.keys and call.payload and call.payload.comes_from(ARGUMENT) and not call.name:
            says = f"forwards any call to {place.name} and keeps that address in an ordinary slot"
            yield Claim(
                call,
                says,
                "the implementation can overwrite this contract's variables",
                lead="depends_on_other_contract",
            )


@remembered_by(id)
def _clash(deployment: Deployment, holder: Variable) -> tuple[Variable, Variable] | None:
    declared = holder.type.contract
    implementation = deployment.flow.program.implementation(declared) if declared else None
    if not implementation or not deployment.contract:
        return None
    pairs = zip(_layout(deployment.contract), _layout(implementation), strict=False)
    return next(
        ((a, b) for a, b in pairs if (a.name.strip("_"), a.type.name) != (b.name.strip("_"), b.type.name)), None
    )


def _layout(contract: Contract) -> list[Variable]:
    return [
        variable for base in reversed(contract.order) for variable in base.variables if not variable.node.mutability
    ]
