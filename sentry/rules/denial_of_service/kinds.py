"""A function can be made to fail for everyone, or funds cannot get out."""

from collections.abc import Iterator

from sentry.facts.conditions import facts
from sentry.facts.custody import is_funded
from sentry.facts.growth import Bound, can_shrink, caps_a_list, loop_bounds, loops_that_act, loops_that_call, wipes
from sentry.facts.guards import Access, access, is_open
from sentry.facts.origins import guarding_places, users_choose, users_fill
from sentry.facts.storage_sharing import fellow_facets
from sentry.facts.tokens import Transfer, is_measured, only_balance_in, own_balances, transfers
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Loop
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, CARRIED, ZERO
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, in_project, kind, signals
from sentry.rules.denial_of_service import pushes
from sentry.solidity.tables import names

_PULL = "record what each account is owed, and let it withdraw for itself"


@kind(
    "denial_of_service/unbounded_loop",
    "A loop can grow past the gas limit",
    Severity.MEDIUM,
    "cap the list, or work through it in pages",
)
def unbounded_loop(trace: Trace) -> Iterator[Claim]:
    """A loop over a list, or a clearing of one, that anyone can make longer or that can only grow."""
    for loop, bound in loop_bounds(trace).items() if not trace.is_constructor else ():
        yield from _long_loop(trace, loop, bound)
    for write, bound in wipes(trace):
        if bound.growth and bound.by_anyone:
            says = f"clears all of {write.place.name} at once, and anyone can make it longer"
            yield Claim(
                write,
                says,
                "costs gas for every element",
                [(bound.growth[1], "added to here")],
                lead=doubt(bounded=bound.capped),
            )


def _must_succeed(trace: Trace, call: Call) -> bool:
    if call.is_low_level and not call.message.wrapper:
        return trace.flows_to(call, "requirement")
    return not call.message.caught


@kind(
    "denial_of_service/revert_in_loop",
    "One failing recipient blocks all the others",
    Severity.MEDIUM,
    _PULL,
    needs="actions",
)
def revert_in_loop(trace: Trace) -> Iterator[Claim]:
    """A loop over stored accounts in which every call must succeed."""
    for call in trace.actions:
        stored = loaded_from(call.target) if call.loop and call.target.depends_on(CARRIED) else None
        is_hook = call.name in names.RECEIVER_HOOKS  # libraries catch its failure only to revert in their own words
        if call.loop and stored and (is_hook or _must_succeed(trace, call)):
            by_users = (
                is_hook and not any(key.op == "index" for key in stored.keys) and users_fill(trace.deployment, stored)
            )
            says = (
                f"calls each of {wording.quoted(trace, call.target)} in one loop, so one that reverts blocks them all"
            )
            yield Claim(
                call,
                says,
                "a revert here undoes every round",
                lead=doubt(depends_on_other_contract=not by_users),
                within=[call.loop],
                signals=["callee"],
            )
    for transfer in transfers(trace):
        call, place = transfer.call, loaded_from(transfer.recipient)
        if (
            call.loop
            and place
            and any(
                key.op == "carried" or (key.depends_on(CARRIED) and not key.comes_from(ARGUMENT)) for key in place.keys
            )
            and transfer.is_outgoing
            and not loaded_from(call.payload or ZERO)  # stored data makes it a batch that is meant to be whole
            and _must_succeed(trace, call)
        ):
            by_users = users_fill(trace.deployment, place)
            certain = by_users and transfer.standard != "erc20"
            yield Claim(
                call,
                f"pays each of {place.name} in one loop, so one recipient that reverts blocks them all",
                "a revert here undoes every round",
                lead=doubt(depends_on_token=not (certain or transfer.standard == "ether")),
                severity=Severity.HIGH if certain else Severity.MEDIUM,
                within=[call.loop],
                signals=[transfer.standard, *signals(by_users=by_users)],
            )


@kind(
    "denial_of_service/push_payment",
    "A recipient can block a function by refusing a payment",
    Severity.HIGH,
    _PULL,
    needs="actions",
)
def push_payment(trace: Trace) -> Iterator[Claim]:
    """A payment that must succeed, to a stored account that users can choose."""
    for push in pushes.pushes(trace):
        call = push.transfer.call
        refusable = pushes.can_refuse(push)
        if not _must_succeed(trace, call) or not (refusable or push.transfer.standard == "erc20"):
            continue
        displaced, other = pushes.is_displaced(trace, push), pushes.held_up(trace, push)
        harms_others = displaced or other or pushes.is_repayment(push)
        yield Claim(
            call,
            f"must pay {push.place.name} to go on, and that account can refuse it or be barred from it",
            "reverts when the recipient does",
            [(other.call, "this fails with it")] if other else [],
            doubt(
                may_be_intended=not harms_others or (not displaced and access(trace, call) is not Access.ANYONE),
                depends_on_token=not (refusable or pushes.can_be_barred(trace, push)),
            ),
            severity=Severity.HIGH if displaced and push.transfer.standard == "ether" else Severity.MEDIUM,
            signals=signals(refusable=refusable, displaced=displaced, holds_up=other),
        )


@kind(
    "denial_of_service/strict_balance",
    "A gift breaks an exact balance check",
    Severity.MEDIUM,
    "compare with >=, or keep your own count",
    needs="changes_state",
)
def strict_balance(trace: Trace) -> Iterator[Claim]:
    """A requirement that the contract's own balance has an exact value."""
    for fact in facts(trace) if own_balances(trace) and not trace.is_constructor else ():
        if fact.op != "==" or not fact.certain:
            continue
        if not fact.check.enforced:
            ends = fact.right.number == 0 and fact.left.op == "result" and fact.left.depends_on(own_balances(trace))
            if ends and (write := next((each for each in trace.writes if each.always_follows(fact.check)), None)):
                says = f"updates {write.place.name} only at a balance of zero, which anyone can prevent with a gift"
                yield Claim(fact.check, says, "never true after a gift", [(write, "skipped")], "may_be_intended")
            continue
        side = only_balance_in(trace, fact.left, fact.right)
        if side and side.op in ("result", "balance", "+", "-") and not is_measured(trace, fact.check):
            says = "demands an exact balance, which anyone can spoil by sending a little more"
            yield Claim(fact.check, says, "fails after any gift")


@remembered
def _ether_can_leave(deployment: Deployment) -> bool:
    contract = deployment.contract
    if (
        not contract
        or not contract.is_deployable
        or contract.has_missing_base
        or deployment.has_function(*names.UPGRADEABLE_MARKS)
    ):
        return True
    return _sends_ether(deployment) or any(map(_sends_ether, fellow_facets(deployment)))


@remembered
def _sends_ether(deployment: Deployment) -> bool:
    return any(
        trace.opaque or any(call.sends_ether or call.how in ("delegatecall", "selfdestruct") for call in trace.calls)
        for trace in deployment.entries
    )


@remembered
def _first_payable(deployment: Deployment) -> Trace | None:
    return next((t for t in deployment.entries if t.function.node.mutability == "payable" and t.exits), None)


@kind(
    "denial_of_service/locked_ether",
    "Ether can come in and never go out",
    Severity.MEDIUM,
    "add a way to withdraw it, or remove payable",
)
def locked_ether(trace: Trace) -> Iterator[Claim]:
    """An open payable function in a contract that can never send Ether."""
    node = trace.function.node
    if not trace.is_entry or node.mutability != "payable" or not trace.exits or _ether_can_leave(trace.deployment):
        return
    refuses = any(
        fact.left.op == "callvalue" and fact.right.number == 0 and fact.op in ("==", "<=") for fact in facts(trace)
    )
    invited = node.kind in ("receive", "fallback") or trace.flows_to(CALLVALUE, "anything")
    is_first = (_first_payable(trace.deployment) or trace) is trace
    if invited and is_first and not refuses and access(trace, trace.exits[0]) is Access.ANYONE:
        says = "accepts Ether, and no function of the contract can send any out"
        yield Claim(trace.events[0], says, "payable", frame=trace.root)


@kind(
    "denial_of_service/gas_stipend",
    "Ether is sent with 2,300 gas",
    Severity.LOW,
    "send it with call, after updating state",
    needs="actions",
)
def gas_stipend(trace: Trace) -> Iterator[Claim]:
    """Ether that goes by `transfer` to an account that is not fixed."""
    for transfer in transfers(trace):
        call = transfer.call
        if call.how == "transfer" and not transfer.recipient.is_constant:
            # Until the gas costs changed in 2019, `transfer` was the advised way.
            old = call.frame.function.file.version < (0, 6)
            says = f"pays {wording.callee(call)} with transfer(), which a wallet that needs over 2,300 gas refuses"
            yield Claim(
                call,
                says,
                "forwards 2,300 gas",
                lead=doubt(
                    old_compiler=old,
                    no_loss_shown=_has_other_way(trace, transfer),
                    depends_on_other_contract=_is_teams_choice(trace, transfer),
                ),
                signals=signals(to_caller=transfer.recipient.op == "sender"),
            )


def _is_teams_choice(trace: Trace, payment: Transfer) -> bool:
    """One stored address that no user picks. Whether it needs more gas shows the first time that it is paid."""
    place = loaded_from(payment.recipient)
    return place is not None and not place.keys and not users_choose(trace, payment.recipient)


def _has_other_way(trace: Trace, payment: Transfer) -> bool:
    """Nothing is stuck: it is only change, or the claim on the Ether can be handed to an account that takes it."""
    if payment.recipient.op == "sender":
        change = trace.function.node.mutability == "payable" and not is_funded(trace.deployment)
        return change or trace.deployment.has_function("transferFrom")
    seat = loaded_from(payment.recipient)
    return seat is not None and seat.slot in guarding_places(trace.deployment)


def _long_loop(trace: Trace, loop: Loop, bound: Bound) -> Iterator[Claim]:
    over = bound.place.name.removesuffix(".length")
    own_list = bool(bound.growth and bound.growth[1].place.is_callers)
    for_good = bool(bound.growth and not own_list and not can_shrink(trace.deployment, bound.place))
    if not (bound.by_anyone or for_good):
        return
    calls = loop in loops_that_call(trace)
    # Users cannot get round a list that only grows, and the project's cap on another list shows that it minds.
    creeping = for_good and loop in loops_that_act(trace) and caps_a_list(trace.deployment)
    anyone, open_to_all = bound.by_anyone, is_open(trace, loop)
    why = "has a cap" if bound.capped else "anyone can make longer" if anyone else "can only grow"
    present = signals(anyone=anyone, for_good=for_good, open=open_to_all, own_list=own_list, grows=bound.growth)
    yield Claim(
        loop,
        f"loops over {over}, which {why}",
        "each round costs gas",
        [(bound.growth[1], f"{wording.function(bound.growth[0])} adds to it")] if bound.growth else [],
        lead=doubt(
            not_caller_controlled=not (anyone or (creeping and open_to_all)),
            no_loss_shown=not trace.changes_state,
            unknown_caller=not trace.is_entry,
        ),
        rejected=f"the length of {over} is capped" if bound.capped else None,
        severity=Severity.MEDIUM if anyone else Severity.LOW,
        choice=in_project(over.strip("_")),
        signals=[*present, *signals(calls=calls, transaction=trace.changes_state)],
    )
