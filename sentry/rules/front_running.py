"""Someone who sees a transaction can get in first and spoil or steal it."""

from collections.abc import Iterator

from sentry.facts.conditions import facts
from sentry.facts.guards import Access, access, is_open
from sentry.facts.initializers import demanded_unset, has_initializer_modifier, runs_once
from sentry.facts.origins import guarding_places, is_input
from sentry.facts.storage_sharing import sets_up_no_storage
from sentry.facts.tokens import transfers
from sentry.findings import Severity, Tier
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import calls_named, has_effects_after
from sentry.flow.trace.values import ARGUMENT, SENDER, SIGNED
from sentry.rules import wording
from sentry.rules.claims import Claim, kind, signals


@kind(
    "front_running/permit_griefing",
    "A copied permit makes the transaction fail",
    Severity.LOW,
    "wrap permit in try, and go on if the allowance is enough",
    Tier.LEAD,
    needs="actions",
)
def permit_griefing(trace: Trace) -> Iterator[Claim]:
    """A `permit` that must succeed before the rest of the function runs."""
    for call in trace.actions:
        if call.name != "permit" or len(call.arguments) < 5 or not is_open(trace, call):
            continue
        is_skippable = call.message.caught or trace.flows_to(calls_named(trace, "allowance"), "check")
        if has_effects_after(trace, call) and not is_skippable:
            says = f"reverts when someone has already submitted the signature for {wording.called(call)}"
            yield Claim(call, says, "anyone can send this permit first", lead="no_loss_shown")


@kind(
    "front_running/claim_race",
    "A secret in calldata can be copied",
    Severity.HIGH,
    "commit to a hash that includes the sender, and reveal later",
    Tier.LEAD,
    needs="actions",
)
def claim_race(trace: Trace) -> Iterator[Claim]:
    """A payout to whoever passes a check that is not tied to the sender."""
    prizes = [
        t
        for t in transfers(trace)
        if t.is_outgoing and t.recipient.op == "sender" and access(trace, t.call) <= Access.SIGNED
    ]
    if not prizes or any(check.depends_on(SENDER, SIGNED) for check in trace.checks):
        return
    for fact in facts(trace):
        answers = [side for side in (fact.left, fact.right) if side.op == "hash" and side.comes_from(ARGUMENT)]
        if fact.op == "==" and answers and prizes[0].call.always_follows(fact.check):
            says = "pays whoever sends the right answer, and the answer is public while it waits in the mempool"
            yield Claim(
                fact.check,
                says,
                "the answer is not tied to the sender",
                [(prizes[0].call, "paid here")],
                frame=trace.root,
            )
            return


@kind(
    "front_running/open_initializer",
    "Whoever calls the initializer first owns the contract",
    Severity.MEDIUM,
    "initialise in the deploying transaction, or restrict the caller",
    needs="writes",
)
def open_initializer(trace: Trace) -> Iterator[Claim]:
    """A run-once function whose first caller sets who or what the contract trusts."""
    if not trace.is_entry or not runs_once(trace):
        return
    chosen = [w for w in trace.writes if w.value.comes_from(ARGUMENT, SENDER) and access(trace, w) is Access.ANYONE]
    guarding = [
        w for w in chosen if any(place.overlaps(w.place) for _, _, place in guarding_places(trace.deployment).values())
    ]
    for write in (guarding or chosen)[:1]:
        proxied = any(frame.is_modifier for frame in trace.frames) or bool(trace.opaque)
        contract = trace.deployment.contract
        if has_initializer_modifier(trace):
            continue  # a proxy's constructor or a factory makes this call as it deploys
        names_account = any(given.type.is_account for given in trace.inputs)
        is_for_caller = any(w.value.op == "sender" for w in chosen)
        if proxied or is_for_caller or not names_account or not _is_set_up_apart(trace, bool(guarding)):
            continue
        yield Claim(
            write,
            f"lets the first caller set {write.place.name}",
            "anyone can get in before the deployer",
            frame=trace.root,
            signals=signals(takes_control=guarding, constructed=contract and contract.constructor),
            facts={"variable": write.place.name, "impact": "guard" if guarding else "setting"},
        )


@kind(
    "front_running/approve_race",
    "A spender can use both the old and the new allowance",
    Severity.LOW,
    "offer increaseAllowance and decreaseAllowance",
    Tier.LEAD,
    needs="writes",
)
def approve_race(trace: Trace) -> Iterator[Claim]:
    """An `approve` that replaces an allowance, in a token with no way to adjust one."""
    if trace.function.signature != "approve(address,uint256)" or trace.deployment.has_function(
        "increaseAllowance", "increaseApproval"
    ):
        return
    for write in trace.writes:
        replaces = write.place.is_callers and len(write.place.keys) == 2 and is_input(write.value)
        if replaces and not any(read.place.key == write.place.key for read in trace.reads):
            yield Claim(
                write,
                "replaces an allowance that the spender can use up first",
                "the old amount is not considered",
                lead="needs_front_running",
                frame=trace.root,
            )


def _is_set_up_apart(trace: Trace, takes_control: bool) -> bool:
    """No factory or proxy makes the contract, and its own constructor, if it has one, leaves it unset."""
    deployment, contract = trace.deployment, trace.deployment.contract
    index = deployment.flow.program.index
    if not contract or not contract.is_deployable or index.created(contract.name, contract.file.path):
        return False
    if not contract.constructor and (not takes_control or index.has_proxies(contract.file.path)):
        return False
    if sets_up_no_storage(deployment) and index.has_proxies(contract.file.path):
        return False  # a constructor that only sets immutables serves the clones too
    flags = {place.slot: place for check in trace.checks for place in demanded_unset(check.condition)}.values()
    writes = (write for flag in flags for writer, write in deployment.writes_to(flag) if writer.is_constructor)
    return all(write.value.number == 0 for write in writes)
