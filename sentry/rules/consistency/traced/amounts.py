"""Transfers and approvals that disagree with the code around them."""

from collections.abc import Iterator

from sentry.facts.conditions import facts
from sentry.facts.tokens import Token, Transfer, token_of, token_transfers, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Check
from sentry.flow.trace.places import Slot, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.solidity.tables import conventions


def pulls_from_itself(trace: Trace) -> Iterator[Transfer]:
    """`transferFrom(address(this), ...)` of a fungible token, with no approval for itself."""
    for transfer in token_transfers(trace):
        call = transfer.call
        if call.name == "transferFrom" and transfer.is_outgoing and call.target.op != "this":
            written_here = call.frame.supplier(transfer.source) is call.frame
            if written_here and not _approves_itself(trace.deployment) and not _names_item(transfer):
                yield transfer


def _names_item(transfer: Transfer) -> bool:
    """With no declaration, an NFT's transfer looks the same."""
    call = transfer.call
    return not (
        call.message.declaration or call.message.wrapper or conventions.FUNGIBLE_TYPE.search(call.message.receiver.name)
    )


@remembered
def _approves_itself(deployment: Deployment) -> bool:
    traces = (*deployment.transactions, *deployment.construction)
    return any(_is_approval(call) and call.arguments[0].op == "this" for trace in traces for call in trace.actions)


def _is_approval(call: Call) -> bool:
    return call.name in conventions.APPROVING_CALLS and len(call.arguments) == 2


@remembered
def _ether_markers(deployment: Deployment) -> dict[Slot, tuple[Check, Transfer]]:
    """Token variables of which one value stands for Ether: the test for it, and the payment on that branch."""
    found: dict[Slot, tuple[Check, Transfer]] = {}
    for trace in deployment.transactions:
        tokens = {each.call.target.key for each in token_transfers(trace)}
        for payment in (each for each in transfers(trace) if tokens and each.standard == "ether"):
            for check in trace.among(payment.call.dominators, Check):
                sides = check.condition.args if check.condition.op == "==" and not check.enforced else ()
                is_about_token = sides and sides[0].key in tokens and check.frame.supplier(sides[0]) is check.frame
                if is_about_token and sides[1].is_constant and (place := loaded_from(sides[0])):
                    found.setdefault(place.slot, (check, payment))
    return found


def tokens_that_may_be_ether(trace: Trace) -> Iterator[tuple[Transfer, Check, Transfer]]:
    """A token call on a variable that elsewhere can stand for Ether, in a transaction that never tests it."""
    for transfer in token_transfers(trace) if trace.is_entry else ():
        place = loaded_from(transfer.call.target)
        marker = _ether_markers(trace.deployment).get(place.slot) if place else None
        if place and marker and place.slot not in _compared(trace):
            yield transfer, *marker


@remembered
def _compared(trace: Trace) -> set[Slot]:
    sides = (side for fact in facts(trace) for side in (fact.left, fact.right))
    return {place.slot for place in map(loaded_from, sides) if place}


def exact_allowances(trace: Trace) -> Iterator[tuple[Check, Call]]:
    """A requirement that a spender has used all of an approval, which only that contract decides."""
    for check in trace.requirements:
        sides = check.condition.args if check.condition.op == "==" else ()
        asked = sides[0].event if sides and sides[1].number == 0 else None
        if isinstance(asked, Call) and asked.name == "allowance" and len(asked.arguments) == 2:
            for use in trace.among(asked.past & trace.action_bits, Call):
                if use.target.key == asked.arguments[1].key and not trace.deployment.behind(use):
                    yield check, use
                    break


def is_own_token(trace: Trace, transfer: Transfer) -> bool:
    return token_of(trace, transfer.call) is Token.OWN
