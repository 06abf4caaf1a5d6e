"""The pools that a contract knows, and tokens that leave one without a trade."""

from __future__ import annotations

from collections.abc import Iterator

from sentry.facts.bounds import facts_about
from sentry.facts.ledgers import balance_writes
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Event, Write
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.uses import calls_named
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, SENDER, Value
from sentry.solidity.tables import names


def _identity(address: Value) -> object:
    return place.slot if (place := loaded_from(address)) else address.key


@remembered
def _known_pools(deployment: Deployment) -> set[object]:
    """The variables and constants that hold a factory's pair, or that are asked what only a pair answers."""
    found: set[object] = set()
    for trace in (*deployment.entries, *deployment.construction):
        found |= {_identity(call.target) for call in trace.calls if call.name in names.PAIR_CALLS}
        for write in trace.writes:
            sources = (choice.settled().event for choice in write.value.choices())
            if any(isinstance(source, Call) and source.name in names.PAIR_LOOKUPS for source in sources):
                found.add(write.place.slot)
    return found


def is_pool(trace: Trace, address: Value) -> bool:
    if isinstance(address.event, Call):
        return address.event.name in names.PAIR_LOOKUPS
    fixed = address.is_constant or loaded_from(address) is not None
    return fixed and _identity(address) in _known_pools(trace.deployment)


def pool_debits(trace: Trace) -> Iterator[tuple[Event, Value, Call | None]]:
    """What lowers a pool's balance unasked, with the pool, and the call that makes it take the new price."""
    syncs = calls_named(trace, names.PAIR_SYNC) if trace.calls else 0
    debits: list[tuple[Event, Value]] = [(w, w.place.keys[0]) for w in balance_writes(trace) if not w.added]
    if syncs:
        taking = (c for c in trace.actions if len(c.arguments) > 1 and c.name in names.DEBITING_CALLS)
        debits += [(call, call.arguments[0]) for call in taking]
    for debit, account in debits:
        later = trace.among(trace.following(debit, syncs), Call)
        sync = next((call for call in later if _identity(call.target) == _identity(account)), None)
        if sync and not _is_payer(trace, account):
            yield debit, account, sync
        elif isinstance(debit, Write) and debit.taken and _is_unasked(trace, debit, account):
            yield debit, account, None


def _is_payer(trace: Trace, account: Value) -> bool:
    first = trace.inputs[0].value if trace.function.name in names.PULLING_CALLS and trace.inputs else None
    return account.op == "sender" or account is first


def _is_unasked(trace: Trace, debit: Write, account: Value) -> bool:
    if account.op == "this":  # a token that is its own pool
        alone = len(balance_writes(trace)) == 1 and not trace.actions and not trace.used & CALLVALUE
        return alone and trace.deployment.has_function("getReserves")
    if account.origins & (ARGUMENT | SENDER) or not is_pool(trace, account):
        return False
    sides = ((f, f.left if f.right.key == account.key else f.right) for f in facts_about(trace, account))
    from_pool = bits(f.check for f, other in sides if f.op == "==" and f.certain and _is_payer(trace, other))
    return not trace.always_after(debit, from_pool)
