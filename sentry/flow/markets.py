"""Trades and prices."""

from __future__ import annotations

from typing import NamedTuple

from sentry.flow import values
from sentry.flow.bounds import facts
from sentry.flow.events import Call, Compute, Event
from sentry.flow.tokens import own_balances
from sentry.flow.trace import Trace, bits, remembered
from sentry.flow.values import Value
from sentry.program import behaviour

_FOLLOWED_DEPTH = 3
_STRUCT_MINIMUMS = ("amountOutMinimum", "amount0Min", "amount1Min", "minAmountsOut")


class Trade(NamedTuple):
    call: Call
    minimums: list[Value]
    deadline: Value | None

    @property
    def is_unlimited(self) -> bool:
        return bool(self.minimums) and all(map(_accepts_anything, self.minimums))

    @property
    def is_limited(self) -> bool:
        return bool(self.minimums) and not self.is_unlimited


def is_minimum_name(name: str) -> bool:
    return bool(behaviour.MINIMUM_NAME.match(name)) and not behaviour.NOT_AN_AMOUNT_NAME.search(name)


@remembered
def trades(trace: Trace) -> list[Trade]:
    return [trade for call in trace.actions if call.arguments and (trade := _trade(call))]


def _trade(call: Call) -> Trade | None:
    given, declaration = call.arguments, call.message.declaration
    known = behaviour.TRADES.get((call.name, len(given)))
    names = [parameter.name for parameter in declaration.node.parameters] if declaration else []
    named = list(zip(names, given, strict=False))
    for argument in given:
        if argument.op == "struct":
            named += zip(argument.data, argument.args, strict=False)
        elif argument.op == "with":
            named += [(name, values.make("field", (argument,), name)) for name in (*_STRUCT_MINIMUMS, "deadline")]
    minimums = [value for name, value in named if is_minimum_name(name) and value.op != "field"]
    minimums += [
        value
        for name, value in named
        if is_minimum_name(name) and value.op == "field" and value.origins & values.ARGUMENT
    ]
    deadline = next((value for name, value in named if behaviour.DEADLINE_NAME.match(name)), None)
    if known and not minimums and (not any(names) or "_" in call.name or call.name == "exchange"):
        minimums = [given[position] for position in known.minimums]
    if known and known.deadline is not None and not any(names):
        deadline = given[known.deadline]
    if call.name in ("joinPool", "exitPool"):  # Balancer packs the minimum last into userData
        packed = [part for part in given[-1].parts() if part.op == "encode" and len(part.args) == 3]
        minimums = [packed[0].args[2]] if packed and call.name == "joinPool" else minimums
    if not (known or behaviour.TRADE_NAME.search(call.name)) and not any(
        "out" in name.lower() or name in _STRUCT_MINIMUMS for name, _ in named
    ):
        return None
    return Trade(call, minimums, deadline) if minimums or deadline else None


def _accepts_anything(minimum: Value) -> bool:
    if minimum.op == "tuple":
        return all(map(_accepts_anything, minimum.args))
    return minimum.op == "blank" or minimum.number in (0, 1)


@remembered
def spot_reads(trace: Trace) -> list[Call]:
    """Calls that give a pool's present price, themselves or through the project's other contracts."""
    return [call for call in trace.calls if call.bit & trace.used and _is_spot(trace, call, _FOLLOWED_DEPTH)]


def _is_spot(trace: Trace, call: Call, depth: int) -> bool:
    if call.name in behaviour.SPOT_PRICES:
        return True
    followed = trace.deployment.flow.follow(call) if depth and call.message.is_view else None
    if not followed:
        return False
    _, callee = followed
    sources = list(callee.among(callee.returned, Call))
    return not independent_prices(callee) and any(_is_spot(callee, inner, depth - 1) for inner in sources)


@remembered
def independent_prices(trace: Trace) -> int:
    return bits(call for call in trace.calls if call.name in behaviour.INDEPENDENT_PRICES)


def has_item(holder: Value, call: Call, position: int) -> bool:
    """Whether one of a call's several results is part of a value."""
    parts = holder.parts(call.bit, conditions=True)
    return any(part.op == "item" and part.data == position and part.args[0].event is call for part in parts)


def ratios(trace: Trace) -> list[Compute]:
    """Divisions by something that varies."""
    return [compute for compute in trace.computations if compute.operator == "/" and not compute.right.is_constant]


def factors(value: Value) -> list[Value]:
    found, pending = [], [value]
    for part in pending:
        if part.op in ("*", "cast") and len(pending) < 32:
            pending += part.args
        else:
            found.append(part)
    return found


def outcome_is_checked(trace: Trace, call: Call) -> bool:
    """What a trade brought, or a balance after it, must reach an amount that is no constant."""
    readings: list[Event] = [*(c for c in trace.calls if c.message.is_view), *trace.noted("balance")]
    outcome = call.bit | bits(reading for reading in readings if call.precedes(reading))
    for check, op, floor, reached, _ in facts(trace):
        independent = floor.origins & values.ARGUMENT or not floor.deps & own_balances(trace)
        demanded = check.enforced and op in ("<", "<=") and reached.deps & outcome
        if demanded and independent and not floor.is_constant and not floor.deps & outcome:
            return True
    return False
