"""Transfers and approvals that disagree with the code around them."""

from collections.abc import Iterator

from sentry.facts.bounds import facts, facts_about
from sentry.facts.initializers import runs_once
from sentry.facts.siblings.changes import SETS, changes, uncast
from sentry.facts.tokens import Token, Transfer, token_of, token_transfers, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Check, Event, Write
from sentry.flow.trace.places import Slot, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import ARGUMENT, Value
from sentry.solidity.tables import conventions

Use = tuple[Event, Value]
_UNLIMITED = 2**96 - 1


def _clamped(value: Value) -> list[Value]:
    """What the value is the smaller of."""
    if value.op == "min":
        return list(value.args)
    if value.op == "select" and value.args[2].op in ("<", "<="):
        (low, high), arms = value.args[2].args, value.args[:2]
        if [uncast(arm).key for arm in arms] == [uncast(low).key, uncast(high).key]:
            return list(arms)
    return []


def ignored_clamps(trace: Trace) -> Iterator[tuple[Event, Event, Value]]:
    """Where an argument is moved or booked in full, and where the same argument is once it has been capped."""
    moved: list[Use] = [(each.call, uncast(each.amount)) for each in transfers(trace) if each.standard != "nft"]
    booked: list[Use] = [(c.write, c.amount) for found in changes(trace).values() for c in found if c.amount]
    for raw_uses, capped_uses in ((moved, booked), (booked, moved)) if moved and booked else ():
        uses = {amount.key: event for event, amount in raw_uses}
        for capped_at, capped in capped_uses:
            for given in _clamped(capped) if capped.key not in uses else ():
                raw_at = uses.get(given.key) if given.op == "input" else None
                if raw_at and trace.shares_path(capped_at, raw_at.bit) and not _deals_with_rest(trace, raw_at, given):
                    yield raw_at, capped_at, given
                    return


def _deals_with_rest(trace: Trace, use: Event, given: Value) -> bool:
    """Something is taken from the argument, or it is used on a branch that knows how large it is."""
    branches = (fact.check for fact in facts_about(trace, given) if not fact.check.enforced)
    return any(map(use.always_follows, branches)) or given.key in _minuends(trace)


@remembered
def _minuends(trace: Trace) -> set[int]:
    return {compute.left.key for compute in trace.computations if compute.operator == "-"}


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


def misdirected_permits(trace: Trace) -> Iterator[tuple[Call, Transfer]]:
    """A permit names the recipient as spender, and this contract then spends it."""
    permits = [call for call in trace.actions if call.name == "permit" and len(call.arguments) == 7]
    pulls = {(each.source.key, each.recipient.key): each for each in token_transfers(trace)} if permits else {}
    for permit in permits:
        owner, spender = permit.arguments[:2]
        if spender.op != "this" and (pull := pulls.get((owner.key, spender.key))) and permit.precedes(pull.call):
            yield permit, pull


@remembered
def _standing_approvals(deployment: Deployment) -> dict[Slot, Call]:
    """By the variable that holds the spender or the token: an unlimited approval that is given once and for all."""
    standing: dict[Slot, Call] = {}
    renewed: set[Slot] = set()
    for trace in (*deployment.construction, *deployment.transactions):
        stored = {write.value.key: write.place for write in trace.writes if not write.place.keys}
        for call in filter(_is_approval, trace.actions):
            places = (loaded_from(party) or stored.get(party.key) for party in (call.arguments[0], call.target))
            for place in (each for each in places if each and not each.keys):
                if not (trace.is_constructor or runs_once(trace) or writes_over(trace, place)):
                    renewed.add(place.slot)
                elif (call.arguments[1].number or 0) >= _UNLIMITED:
                    standing.setdefault(place.slot, call)
    return {slot: call for slot, call in standing.items() if slot not in renewed}


def unapproved_replacements(trace: Trace) -> Iterator[tuple[Write, Call]]:
    """A setter replaces the spender or the token of a standing approval, and approves nothing."""
    for slot, (change, *_) in changes(trace).items() if not any(map(_is_approval, trace.actions)) else ():
        is_setter = change.way == SETS and change.write.value.origins == ARGUMENT and not change.write.place.keys
        if is_setter and (approval := _standing_approvals(trace.deployment).get(slot)):
            yield change.write, approval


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
