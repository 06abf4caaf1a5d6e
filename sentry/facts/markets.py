"""Trades and prices."""

from sentry.facts.conditions import facts
from sentry.facts.pools import is_pool
from sentry.facts.tokens import holdings, own_balances
from sentry.flow.trace import values
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import item_mark, items
from sentry.flow.trace.events import Call, Compute
from sentry.flow.trace.lookup import Lookup, grouped
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.values import Value
from sentry.solidity.tables import names
from sentry.support.records import Record

_FOLLOWED_DEPTH = 3
_DUST = 1000  # of a token's smallest unit


class Trade(Record):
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
    return bool(names.MINIMUM_NAME.match(name)) and not names.NOT_AN_AMOUNT_NAME.search(name)


@remembered
def trades(trace: Trace) -> list[Trade]:
    return [trade for call in trace.actions if call.arguments and (trade := _trade(call))]


@remembered
def feeds_limited_trade(trace: Trace) -> int:
    """What the trades that have a minimum depend on."""
    return depended_on(trade.call for trade in trades(trace) if trade.is_limited)


def _trade(call: Call) -> Trade | None:
    given, declaration = call.arguments, call.message.declaration
    known = names.TRADES.get((call.name, len(given)))
    declared = [parameter.name for parameter in declaration.node.parameters] if declaration else []
    named = [*zip(declared, given, strict=False), *(pair for argument in given for pair in _fields(argument))]
    minimums = [
        value
        for name, value in named
        if is_minimum_name(name) and (value.op != "field" or value.origins & values.ARGUMENT)
    ]
    deadline = next((value for name, value in named if names.DEADLINE_NAME.match(name)), None)
    if known and not minimums and (not any(declared) or "_" in call.name or call.name in ("exchange", "trade")):
        minimums = [given[position] for position in known.minimums]
    if known and known.deadline is not None and not any(declared):
        deadline = given[known.deadline]
    minimums = _hidden_minimum(call) or minimums
    trades_by_name = known or names.TRADE_NAME.search(call.name)
    if trades_by_name or any("out" in name.lower() or name in names.STRUCT_MINIMUMS for name, _ in named):
        return Trade(call, minimums, deadline) if minimums or deadline else None
    return None


def is_with_market(trace: Trace, call: Call) -> bool:
    """A deposit or a mint may take a minimum too, and the project's own contract knows if the price can move."""
    if (call.name, len(call.arguments)) in names.TRADES:
        return True
    declared = call.message.declaration and call.message.declaration.contract
    own = declared and not declared.file.is_dependency and any(trace.deployment.flow.program.heirs(declared))
    return bool(names.TRADE_NAME.search(call.name)) and not (own and "liquidity" in call.name.lower())


def _accepts_anything(minimum: Value) -> bool:
    if minimum.op == "tuple":
        return all(map(_accepts_anything, minimum.args))
    return minimum.op == "blank" or (minimum.number is not None and minimum.number <= _DUST)


@remembered
def spot_reads(trace: Trace) -> list[Call]:
    """Calls that give a pool's present price, themselves or through the project's other contracts."""
    return [call for call in trace.calls if call.bit & trace.used and _is_spot(trace, call, _FOLLOWED_DEPTH)]


@remembered
def spot_bits(trace: Trace) -> int:
    return bits(spot_reads(trace))


def _is_spot(trace: Trace, call: Call, depth: int) -> bool:
    if call.name in names.SPOT_PRICES:
        return _gives_amounts(trace, call)
    if call.name == "balanceOf":
        return bool(call.bit & _reserve_readings(trace))
    targets = trace.deployment.targets(call) if depth and call.message.is_query else []
    return any(_returns_spot(callee, depth) for callee in targets)


@remembered
def _reserve_readings(trace: Trace) -> int:
    """The divisors that are a known pool's balance, or one of two tokens' balances that another account holds."""
    held = [h for h in holdings(trace) if h.token and h.holder.op not in ("this", "sender", "input")]
    found = 0
    for readings in grouped((h.holder.key, h) for h in held).values() if len(held) > 1 else ():
        if len({h.token.key for h in readings if h.token}) > 1:
            own = bits(h.event for h in readings)
            for ratio in ratios(trace):
                above, below = ratio.left.deps & own, ratio.right.deps & own
                found |= below if above & ~below else 0
    divisors = depended_on(ratio.right for ratio in ratios(trace))
    return found | bits(h.event for h in held if h.event.bit & divisors and is_pool(trace, h.holder))


def _gives_amounts(trace: Trace, call: Call) -> bool:
    """A function of that name may return only a list of tokens, or be asked only for that."""
    returns = call.message.returns or ()
    lists = {n for n, each in enumerate(returns) if each.element and each.element.is_account}
    if not lists:
        return True
    return any(item_mark(trace, call, n) & _items_used(trace) for n in range(len(returns)) if n not in lists)


@remembered
def _items_used(trace: Trace) -> int:
    used = [*trace.root.results, *(write.value for write in trace.writes), *(c.value for c in trace.computations)]
    used += [check.condition for check in trace.checks] + [a for call in trace.calls for a in call.arguments]
    return items(trace).of_all([*used, *(a for opaque in trace.opaque for a in opaque.arguments)])


def _returns_spot(callee: Trace, depth: int) -> bool:
    sources = list(callee.among(callee.returned, Call))
    return not independent_prices(callee) and any(_is_spot(callee, inner, depth - 1) for inner in sources)


@remembered
def independent_prices(trace: Trace) -> int:
    return bits(call for call in trace.calls if call.name in names.INDEPENDENT_PRICES)


@remembered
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
    floors, capped = _limits(trace)
    outcome = call.bit | _readings(trace) & trace.following(call)
    if call.bit & capped or any(not floor.deps & outcome for floor in floors.meeting(outcome)):
        return True
    # One step of a route, whose end the caller limits.
    return any(floor.origins == values.ARGUMENT for floor in floors.meeting(trace.following(call, trace.action_bits)))


@remembered
def _readings(trace: Trace) -> int:
    return bits(call for call in trace.calls if call.message.is_view) | bits(trace.noted("balance"))


@remembered
def _limits(trace: Trace) -> tuple[Lookup[Value], int]:
    """The floors that amounts must reach, and what the caller caps, such as the cost of an exact output."""
    orders = [fact for fact in facts(trace) if fact.check.enforced and fact.op in ("<", "<=")]
    floors = Lookup(
        (fact.left, fact.right.deps, fact.check.bit)
        for fact in orders
        if not fact.left.is_constant
        and (fact.left.origins & values.ARGUMENT or not fact.left.deps & own_balances(trace))
    )
    return floors, depended_on(fact.left for fact in orders if fact.right.origins == values.ARGUMENT)


def _fields(argument: Value) -> list[tuple[str, Value]]:
    """Of a struct literal, or of a struct that is filled in field by field, where a field left out is zero."""
    if argument.op == "struct":
        return list(zip(argument.data, argument.args, strict=False))
    assigned: dict[str, Value] = {}
    while argument.op == "with" and isinstance(argument.data, str):
        assigned.setdefault(argument.data, argument.args[1])
        argument = argument.args[0]
    if argument.op == "blank" and "amountIn" in assigned:
        assigned.setdefault("amountOutMinimum", values.ZERO)
    return [*assigned.items(), *(pair for pair in _fields(argument) if pair[0] not in assigned)] if assigned else []


def _hidden_minimum(call: Call) -> list[Value]:
    if call.name == "joinPool":  # Balancer packs it last into userData
        return [part.args[2] for part in call.arguments[-1].parts() if part.op == "encode" and len(part.args) == 3][:1]
    if call.name == "swap" and len(call.arguments) == 5 and not call.message.caught:
        limit = call.arguments[3]  # a Uniswap V3 pool takes a price limit, and a fixed one is the end of the range
        fixed = all(
            choice.is_constant and (choice.number is None or choice.number > 2**31) for choice in limit.choices()
        )
        return [values.ZERO] if fixed else []
    return []


@remembered
def rate_reads(trace: Trace) -> int:
    calls = trace.among(trace.of_kind(Call), Call)
    return bits(call for call in calls if "price" in call.name.lower() or "rate" in call.name.lower())


def spot_read_behind(trace: Trace, value: Value) -> Call | None:
    return trace.first(value.deps & spot_bits(trace), Call)


@remembered
def limited_by_caller(trace: Trace) -> int:
    """What the comparisons with an argument depend on."""
    return depended_on(fact.check for fact in facts(trace) if "input" in (fact.left.op, fact.right.op))
