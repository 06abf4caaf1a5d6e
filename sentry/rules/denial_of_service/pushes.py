"""Payments to an account that an earlier user chose, in a transaction that someone else sends."""

from collections.abc import Iterator

from sentry.facts.bounds import facts_about
from sentry.facts.origins import users_fill
from sentry.facts.tokens import Token, Transfer, is_generic, token_of, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.places import Place, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, Value
from sentry.support.records import Record


class Push(Record):
    transfer: Transfer
    place: Place  # where the recipient is kept


def pushes(trace: Trace) -> Iterator[Push]:
    """A loop over a stored list of recipients is another matter."""
    for transfer in transfers(trace):
        if transfer.call.loop and not transfer.recipient.depends_on(ARGUMENT):
            continue
        for choice in transfer.recipient.choices():
            place = loaded_from(choice)
            if not place or place.is_callers or place.is_transient or choice.settled() is not choice:
                continue
            if users_fill(trace.deployment, place) and not _is_the_caller(trace, choice):
                yield Push(transfer, place)
                break


def _is_the_caller(trace: Trace, account: Value) -> bool:
    demands = (fact for fact in facts_about(trace, account) if fact.op == "==" and fact.certain and fact.check.enforced)
    return any("sender" in (fact.left.op, fact.right.op) for fact in demands)


def can_refuse(push: Push) -> bool:
    """The recipient's own code runs."""
    transfer = push.transfer
    return transfer.standard == "ether" or (transfer.standard == "nft" and transfer.call.name.startswith("safe"))


def can_be_barred(trace: Trace, push: Push) -> bool:
    """The code is written for many tokens, and some of the commonest keep a blocklist."""
    call = push.transfer.call
    token = token_of(trace, call)
    return push.transfer.standard == "erc20" and (token >= Token.LISTED or (token is Token.FIXED and is_generic(call)))


def is_displaced(trace: Trace, push: Push) -> bool:
    """The caller takes the recipient's place, as a higher bidder does."""
    return any(map(push.place.same_entry, _given_to_caller(trace)))


@remembered
def _given_to_caller(trace: Trace) -> list[Place]:
    return list({write.place.key: write.place for write in trace.writes if write.value.op == "sender"}.values())


def held_up(trace: Trace, push: Push) -> Transfer | None:
    """What the contract pays to another account on the same path. A seller who refuses only calls the sale off."""
    own = push.transfer
    if any(each.standard == "nft" and each.recipient.op == "sender" for each in transfers(trace)):
        return None
    others = (each for each in transfers(trace) if each.is_outgoing and not _may_be_one(each.recipient, own.recipient))
    return next((each for each in others if trace.shares_path(own.call, each.call.bit)), None)


def _may_be_one(account: Value, other: Value) -> bool:
    """The same expression, or two entries of one table."""
    places = loaded_from(account), loaded_from(other)
    return account.key == other.key or bool(places[0] and places[1] and places[0].slot == places[1].slot)


def is_repayment(push: Push) -> bool:
    """The caller pays the account from their own funds."""
    return any(choice.op == "sender" for choice in push.transfer.source.choices())
