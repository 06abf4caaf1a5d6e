"""What a contract keeps for others, and the ways in which it can be paid out for nothing."""

from __future__ import annotations

from collections.abc import Iterator

from sentry.analysis.bounds import facts, facts_about, is_ordered
from sentry.analysis.guards import CALLER, Access, access
from sentry.analysis.locks import mutexes
from sentry.analysis.origins import from_caller, is_input, payments_in
from sentry.protocols import names
from sentry.protocols.tokens import Token, Transfer, own_balances, token_of, transfer_bits, transfers
from sentry.trace.answers import remembered
from sentry.trace.contents import loads
from sentry.trace.deployment import Deployment
from sentry.trace.events import Call, Check, Compute, Read, Write
from sentry.trace.lookup import Lookup
from sentry.trace.places import loaded_from
from sentry.trace.trace import Trace
from sentry.trace.uses import first_write_holding
from sentry.trace.values import CALLVALUE, Value


@remembered
def kept_assets(deployment: Deployment) -> set[int | str]:
    """What the contract keeps between transactions, as a router does not: "ether", and tokens by their key."""
    kept: set[int | str] = set()
    for trace in deployment.transactions:
        if any(write.value.deps & CALLVALUE for write in trace.writes):
            kept.add("ether")
        for transfer in transfers(trace):
            booked = transfer.is_incoming and first_write_holding(trace, transfer.amount)
            owed = transfer.is_outgoing and loaded_from(transfer.amount)
            if (
                booked
                or owed
                or (
                    transfer.is_outgoing
                    and access(trace, transfer.call) is Access.PRIVILEGED
                    and trace.function.name not in names.CALLBACKS
                    and not _only_for_itself(trace)
                )
            ):
                kept.add("ether" if transfer.standard == "ether" else transfer.call.target.key)
    return kept


@remembered
def _only_for_itself(trace: Trace) -> bool:
    """A step of another function, which is external only so that its failure can be caught."""
    required = (fact for fact in facts(trace) if fact.op == "==" and fact.certain and fact.check.enforced)
    return any({fact.left.op, fact.right.op} == {"sender", "this"} for fact in required)


def is_kept(trace: Trace, transfer: Transfer) -> bool:
    kept = kept_assets(trace.deployment)
    if transfer.standard == "ether":
        batched = trace.deployment.has_function(*names.BATCH_FUNCTIONS)  # the last call of a batch takes the change
        passes_through = trace.function.node.mutability == "payable" and (batched or "ether" not in kept)
        return not passes_through and (
            "ether" in kept or not any(t.actions for t in trace.deployment.entries if t is not trace)
        )
    target = transfer.call.target
    return bool(loaded_from(target)) or (from_caller(trace, target) and bool(kept - {"ether"}))


@remembered
def holds_approvals(deployment: Deployment) -> bool:
    return any(
        not transfer.is_outgoing and transfer.source.op == "sender" and token_of(trace, transfer.call) is not Token.OWN
        for trace in deployment.transactions
        for transfer in transfers(trace)
    )


def giveaways(trace: Trace) -> Iterator[Transfer]:
    """Payments to whoever asks, of any amount or of everything, that no account is charged for."""
    if trace.function.name in names.CALLBACKS:
        return  # unverified_callback says more
    if payments_in(trace) or any(write.place.slot not in mutexes(trace) for write in trace.writes):
        return
    tested = loads(trace).of_all([check.condition for check in trace.checks])
    if any(read.place.is_callers for read in trace.among(tested, Read)) or any(
        call.message.is_view and call.deps & CALLER for call in trace.calls
    ):
        return
    other_actions = trace.action_bits & ~transfer_bits(trace)
    for transfer in transfers(trace):
        earned = transfer.call.past & other_actions
        if (
            transfer.is_outgoing
            and not earned
            and from_caller(trace, transfer.recipient)
            and _unlimited(trace, transfer.amount)
        ):
            yield transfer


def _unlimited(trace: Trace, amount: Value) -> bool:
    return is_input(amount) or bool(amount.event and amount.event.bit & own_balances(trace))


def repeatable_payouts(trace: Trace) -> Iterator[Transfer]:
    """The caller is paid what their account holds, and nothing records it."""
    if (
        len(trace.actions) == 1
        and not trace.opaque
        and all(write.place.slot in mutexes(trace) for write in trace.writes)
    ):
        for transfer in transfers(trace):
            place = loaded_from(transfer.amount)
            if transfer.is_outgoing and transfer.standard != "nft" and place and place.is_callers:
                yield transfer


def overdrafts(trace: Trace) -> Iterator[tuple[Check, Write]]:
    """The only test before an unchecked debit of the caller's account is the wrong way round."""
    debits: dict[tuple[int, int], Write] = {}
    for write in trace.writes:
        debit = write.value.event
        if not (isinstance(debit, Compute) and debit.operator == "-" and not debit.detail.checked):
            continue
        if write.place.is_callers and not is_ordered(trace, debit, debit.right, debit.left):
            debits.setdefault((debit.left.key, debit.right.key), write)
    for operands, write in debits.items():
        for fact in facts_about(trace, write.value.event.left):
            if fact.op == "<=" and (fact.left.key, fact.right.key) == operands and fact.check.enforced:
                yield fact.check, write


@remembered
def _payouts(trace: Trace) -> Lookup[Call]:
    """Finds the payouts that always come after an event."""
    return Lookup((t.call, t.call.dominators, t.call.bit) for t in transfers(trace) if t.is_outgoing)


def payout_behind(trace: Trace, check: Check) -> Call | None:
    return _payouts(trace).first(check.bit)
