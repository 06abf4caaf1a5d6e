"""Shares against assets: two units that look alike, and agree only while a vault has earned nothing."""

from collections.abc import Iterator
from functools import lru_cache

from sentry.facts.scales import meetings
from sentry.facts.tokens import name_of, token_transfers
from sentry.flow.trace.answers import per_value
from sentry.flow.trace.events import Call, Event
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value
from sentry.solidity.tables import conventions
from sentry.support.records import Record

SHARES, ASSETS = "shares", "assets"


class Mix(Record):
    event: Event
    verb: str
    value: Value
    unit: str  # of the value; the other side has the other one
    other: Value | None = None

    @property
    def wanted(self) -> str:
        return ASSETS if self.unit == SHARES else SHARES


def mixes(trace: Trace) -> Iterator[Mix]:
    """Sums, comparisons, arguments and transfers that take one unit for the other."""
    for event, verb, left, right in meetings(trace):
        if (unit := unit_of(trace, left)) and unit_of(trace, right) not in (None, unit):
            yield Mix(event, verb, left, unit, right)
    for call in trace.calls:
        for argument, wanted in zip(call.arguments, _parameter_units(call), strict=False):
            if wanted and (unit := unit_of(trace, argument)) and unit != wanted:
                yield Mix(call, "passes", argument, unit)
    for transfer in token_transfers(trace):
        if conventions.UNDERLYING.search(name_of(transfer.call.target)) and unit_of(trace, transfer.amount) == SHARES:
            yield Mix(transfer.call, "transfers", transfer.amount, SHARES)


def _parameter_units(call: Call) -> list[str | None]:
    if known := conventions.VAULT_CALLS.get((call.name, len(call.arguments))):
        return [known[0]] if _is_vault(call) else []
    declared = call.message.declaration
    return [_by_name(each.name) for each in declared.node.parameters] if declared else []


def _is_vault(call: Call) -> bool:
    """`deposit` and `withdraw` are everyone's names."""
    receiver = call.message.receiver
    is_own_name = call.name.startswith(("convertTo", "preview"))
    return (
        is_own_name
        or "4626" in receiver.name
        or bool(receiver.contract and receiver.contract.has_function("previewRedeem"))
    )


@lru_cache(maxsize=4096)
def _by_name(name: str) -> str | None:
    found = conventions.UNIT_NAME.search(name)
    return None if not found or conventions.RATIO_NAME.search(name) else SHARES if found[1] else ASSETS


@per_value
def unit_of(trace: Trace, value: Value) -> str | None:
    op, args = value.op, value.args
    if op == "cast":
        return unit_of(trace, args[0])
    if op in ("+", "-", "min", "max", "select", "either"):
        found = {unit_of(trace, arg) for arg in args[:2] if not arg.is_constant}
        return found.pop() if len(found) == 1 else None
    if op == "/" and args[1].number and args[0].op == "*":  # a percentage of it
        rest = [arg for arg in args[0].args if not all(choice.is_constant for choice in arg.choices())]
        return unit_of(trace, rest[0]) if len(rest) == 1 else None
    if op == "input":
        return _by_name(value.data) if value.event.type.is_integer else None
    if place := loaded_from(value):
        return _by_name(place.name.rpartition(".")[2])
    if op == "result" and (known := conventions.VAULT_CALLS.get((value.event.name, len(value.event.arguments)))):
        return known[1] if _is_vault(value.event) else None
    if op == "result" and value.event.name == "balanceOf":
        call = value.event
        return SHARES if _is_vault(call) else ASSETS if conventions.UNDERLYING.search(name_of(call.target)) else None
    return _by_name(value.data) if op == "field" else None
