"""What a test must know about a contract: which addresses are tokens, which numbers are amounts, how to pay in."""

import operator
from collections.abc import Iterator

from sentry.facts.guards import Access, guards, is_open
from sentry.facts.tokens import transfers
from sentry.flow.trace.contents import holds
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Input
from sentry.flow.trace.places import Place, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import CALLVALUE, TIME, Value

ETHER = 10**18
_TOKEN_FUNCTIONS = {"transfer", "transferFrom", "balanceOf", "approve", "allowance", "burnFrom"}
_COMPARE = {"==": operator.eq, "<": operator.lt, "<=": operator.le}


def contract_calls(deployment: Deployment) -> list[Call]:
    """The calls that fail unless there is code at the other end."""
    traces = (*deployment.construction, *deployment.entries)
    return [c for trace in traces for c in trace.calls if c.how == "function" or (c.name and c.how == "call")]


def guarding_calls(deployment: Deployment) -> set[Call]:
    """The calls that ask another contract who may act."""
    found = set()
    for trace in deployment.transactions:
        for guard in (event for event, level in guards(trace).items() if level is not Access.HOLDER):
            found |= {call for call in trace.calls if call is guard or call.feeds(guard)}
    return found


def switches(deployment: Deployment) -> list[Trace]:
    """Restricted functions that do no more than raise flags, as a pause does."""
    return [
        trace
        for trace in deployment.transactions
        if len(trace.writes) == 1 and not is_open(trace, write := trace.writes[0]) and not write.place.keys
        if write.value.number or (write.value.op == "input" and write.value.event.type.kind == "bool")
    ]


def are_token_calls(calls: list[Call]) -> bool:
    return any(call.name in _TOKEN_FUNCTIONS for call in calls)


def stored_in(trace: Trace, given: Input) -> list[Place]:
    return [write.place for write in trace.writes if write.value.deps & given.bit and not write.place.keys] or [
        write.place for write in trace.writes if write.value.key == given.value.key
    ]


def calls_on(trace: Trace, given: Input) -> list[Call]:
    """The calls that go to an argument, now or after it has been stored."""
    places = [write.place for write in trace.writes if holds(trace, write.value, given.value)]
    return [
        call
        for call in contract_calls(trace.deployment)
        if (call in trace.calls and call.target.op != "result" and holds(trace, call.target, given.value))
        or ((source := loaded_from(call.target)) and any(map(source.overlaps, places)))
    ]


def is_amount(trace: Trace, given: Input) -> bool:
    moved = [transfer.amount for transfer in transfers(trace)]
    moved += [w.value for w in trace.writes if w.value.op in ("+", "-") and not w.value.origins & TIME]
    moved += [argument for call in trace.actions if call.is_low_level for argument in call.arguments]
    return any(part.event is given for value in moved for part in value.parts(given.bit))


def is_key(trace: Trace, given: Input) -> bool:
    return any(key.key == given.value.key for event in trace.reads for key in event.place.keys)


def is_ceiling(trace: Trace, given: Input) -> bool:
    """A cap or a deadline: something must stay below it."""
    places = stored_in(trace, given)
    for other in (trace, *trace.deployment.transactions):
        for condition in _demands(other):
            if condition.op in ("<", "<=") and not condition.args[0].is_constant:
                upper, lower = condition.args[1], condition.args[0]
                place = loaded_from(upper)
                if (place and any(map(place.overlaps, places))) or (upper.event is given and lower.origins & TIME):
                    return True
    return False


def deposit_for(entry: Trace) -> Trace | None:
    """The way to pay in that the entry point most depends on."""

    def fit(trace: Trace) -> tuple[bool, bool, int]:
        feeds = any(write.place.overlaps(read.place) for write in trace.writes for read in entry.reads)
        return not feeds, trace.function.node.kind != "function", len(trace.inputs)

    ways = [
        trace
        for trace in entry.deployment.transactions
        if trace is not entry and (takes_ether(trace) or takes_tokens(trace))
        if any(is_open(trace, write) for write in trace.writes)
    ]
    return min(ways, key=fit, default=None)


def takes_ether(trace: Trace) -> bool:
    return trace.function.node.mutability == "payable" and bool((trace.tested | trace.acted_on) & CALLVALUE)


def takes_tokens(trace: Trace) -> bool:
    return any(transfer.is_incoming and transfer.standard == "erc20" for transfer in transfers(trace))


def amount_for(*traces: Trace | None) -> int:
    """An amount that meets the most of these functions' minimums, maximums and prices."""
    limits = [limit for trace in traces if trace for limit in _limits(trace)]
    near = [number + step for _, number, _ in limits for step in (0, 1, -1)]
    candidates = [number for number in (5 * ETHER, ETHER, *near) if 0 < number < 10**24]
    return max(candidates, key=lambda n: sum(_COMPARE[op](*((n, k) if left else (k, n))) for op, k, left in limits))


def _limits(trace: Trace) -> Iterator[tuple[str, int, bool]]:
    """A comparison, its constant, and whether the amount is on the left."""
    for condition in _demands(trace):
        for left in (True, False) if condition.op in _COMPARE else ():
            own, other = condition.args if left else condition.args[::-1]
            if own.op == "callvalue" or (isinstance(own.event, Input) and is_amount(trace, own.event)):
                number = fixed_number(trace.deployment, other)
                yield from [] if number is None else [(condition.op, number, left)]


def fixed_number(deployment: Deployment, value: Value) -> int | None:
    """A constant, or what construction stores in the variable that the value is read from."""
    place = loaded_from(value)
    writes = deployment.writes_to(place) if place and not place.keys else []
    return next((write.value.number for trace, write in writes if trace.is_constructor), value.number)


def _demands(trace: Trace) -> Iterator[Value]:
    """What must hold for the function to do anything."""
    effects = (*trace.writes, *trace.actions)
    pending = [c.condition for c in trace.checks if c.enforced or all(e.dominators & c.bit for e in effects)]
    for condition in pending:
        if condition.op == "&&":
            pending += condition.args
        else:
            yield condition
