"""What a contract keeps between transactions, and so has to lose: funds, approvals, and rights in other contracts."""

from __future__ import annotations

from sentry.facts.conditions import facts
from sentry.facts.guards import Access, access, is_open, privileged_guard
from sentry.facts.origins import from_caller, payments_in, users_choose
from sentry.facts.stale import bookings
from sentry.facts.tokens import Token, Transfer, token_of, transfer_bits, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import calls_to, first_write_holding
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, Value
from sentry.solidity.tables import names


@remembered
def kept_assets(deployment: Deployment) -> set[int | str]:
    """What the contract keeps, as a router does not: "ether", and tokens by their key."""
    kept: set[int | str] = set()
    for trace in deployment.transactions:
        if any(write.value.deps & CALLVALUE for write in trace.writes):
            kept.add("ether")
        kept |= {_asset(transfer) for transfer in transfers(trace) if _shows_stock(trace, transfer)}
    return kept


def _asset(transfer: Transfer) -> int | str:
    return "ether" if transfer.standard == "ether" else transfer.call.target.key


def _shows_stock(trace: Trace, transfer: Transfer) -> bool:
    if transfer.is_incoming:
        return first_write_holding(trace, transfer.amount) is not None
    if not transfer.is_outgoing or trace.function.name in names.CALLBACKS:
        return False
    if loaded_from(transfer.amount):
        return True
    if access(trace, transfer.call) is Access.PRIVILEGED:
        # In a router, the owner only rescues what was left by mistake.
        return not _only_for_itself(trace) and not is_router(trace.deployment)
    return transfer.standard != "ether" and _is_named_here(transfer.call.target) and not _obtains(trace, transfer)


def _is_named_here(token: Value) -> bool:
    return token.is_constant or loaded_from(token) is not None


def _obtains(trace: Trace, payout: Transfer) -> bool:
    """Something earlier in the call can have brought in what it pays."""
    others = trace.action_bits & ~transfer_bits(trace) | calls_to(trace, payout.call.target) & trace.action_bits
    return bool(payout.call.past & others)


@remembered
def _only_for_itself(trace: Trace) -> bool:
    """A step of another function, which is external only so that its failure can be caught."""
    required = (fact for fact in facts(trace) if fact.op == "==" and fact.certain and fact.check.enforced)
    return any({fact.left.op, fact.right.op} == {"sender", "this"} for fact in required)


@remembered
def keeps_accounts(deployment: Deployment) -> bool:
    """It adds amounts to entries, or takes them away. A counter does not count."""
    return any(
        write.place.keys and write.place.is_read_by(write.value.args[0]) and not write.value.args[1].is_constant
        for trace in deployment.transactions
        for write in trace.writes
        if write.value.op in ("+", "-") and not write.place.is_transient
    )


@remembered
def is_router(deployment: Deployment) -> bool:
    """It keeps no accounts, and passes on in the same call what anyone hands it."""
    return not keeps_accounts(deployment) and any(map(_passes_on, deployment.transactions))


def _passes_on(trace: Trace) -> bool:
    if bookings(trace) or not trace.actions or not is_open(trace, trace.actions[0]):
        return False
    pulls = [t.call for t in transfers(trace) if t.source.op == "sender"]
    forwards = trace.function.node.mutability == "payable" and any(call.sends_ether for call in trace.actions)
    return forwards or any(trace.following(pull, trace.action_bits & ~transfer_bits(trace)) for pull in pulls)


def is_funded(deployment: Deployment) -> bool:
    return keeps_accounts(deployment) or bool(kept_assets(deployment))


def is_kept(trace: Trace, transfer: Transfer) -> bool:
    """What the transfer pays out can be there before the call."""
    deployment, kept = trace.deployment, kept_assets(trace.deployment)
    if transfer.standard == "ether":
        batched = deployment.has_function(*names.BATCH_FUNCTIONS)  # the last call of a batch takes the change
        if trace.function.node.mutability == "payable" and (batched or "ether" not in kept):
            return False
        only_way_out = not any(other.actions for other in deployment.entries if other is not trace)
        relays = transfer.call.payload is not None and transfer.call.payload.comes_from(ARGUMENT)
        return (
            "ether" in kept
            or (only_way_out and not _obtains(trace, transfer))
            or (_is_owners_store(deployment) and not relays)
        )
    return may_hold(trace, transfer.call.target)


def may_hold(trace: Trace, token: Value) -> bool:
    deployment, kept = trace.deployment, kept_assets(trace.deployment)
    if token.key in kept:
        return True
    if from_caller(trace, token):
        return bool(kept - {"ether"}) or keeps_accounts(deployment) or _is_owners_store(deployment)
    return _is_named_here(token) and not is_router(deployment)


def _is_owners_store(deployment: Deployment) -> bool:
    return has_owner(deployment) and not is_router(deployment)


@remembered
def has_owner(deployment: Deployment) -> bool:
    """Some function, or a modifier that waits to be used, is for the privileged."""
    return any(map(privileged_guard, (*deployment.transactions, *deployment.unused_modifiers)))


@remembered
def holds_approvals(deployment: Deployment) -> bool:
    return any(
        not transfer.is_outgoing
        and _is_user(trace, transfer.source)
        and token_of(trace, transfer.call) is not Token.OWN
        for trace in deployment.transactions
        for transfer in transfers(trace)
    )


def _is_user(trace: Trace, account: Value) -> bool:
    """The caller, also by way of a variable that holds it for the length of the call."""
    place = loaded_from(account)
    writes = trace.deployment.writes_to(place) if place and not place.keys else []
    return any(c.op == "sender" for c in account.choices()) or any(write.value.op == "sender" for _, write in writes)


@remembered
def right_elsewhere(deployment: Deployment) -> Call | None:
    """A call that works only because another contract trusts this one: a mint, or a guarded function."""
    for trace in deployment.transactions:
        for call in trace.actions:
            fixed = call.how == "function" and _is_named_here(call.target) and not users_choose(trace, call.target)
            if fixed and (is_mint(call) or trusts_caller(trace, call)):
                return call
    return None


def is_mint(call: Call) -> bool:
    """To an account. Markets and vaults have a `mint` that anyone may call, which answers with an amount."""
    returns = call.message.returns
    return call.name == "mint" and len(call.arguments) == 2 and not (returns and returns[0].is_integer)


def trusts_caller(trace: Trace, call: Call, least: Access = Access.UNSURE) -> bool:
    """Every contract that the call can reach asks at least this much of whoever calls it."""
    targets = trace.deployment.targets(call)
    levels = {access(callee, end) for callee in targets for end in callee.exits}
    return bool(levels) and Access.SIGNED not in levels and min(levels) >= least


@remembered
def spends_only_callers_funds(trace: Trace) -> bool:
    """The caller pays, nothing is booked or minted, and nothing that the contract keeps goes out."""
    if not payments_in(trace) or bookings(trace) or any(map(is_mint, trace.actions)):
        return False
    pulled = {t.amount.key for t in transfers(trace) if t.source.op == "sender"}
    return not any(
        is_kept(trace, t) and t.amount.key not in pulled if t.is_outgoing else t.source.op != "sender"
        for t in transfers(trace)
    )


def takes_ether(deployment: Deployment) -> bool:
    return any(trace.function.node.mutability == "payable" for trace in (*deployment.entries, *deployment.construction))
