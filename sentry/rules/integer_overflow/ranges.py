"""How large an unsigned number can be, from its type, its arithmetic and the conditions on the way."""

from sentry.facts.bounds import facts_about
from sentry.flow.trace.answers import per_expression, remembered_by
from sentry.flow.trace.events import Call, Compute, Event, Frame, Input, Read
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace, depended_on
from sentry.flow.trace.values import Value
from sentry.solidity.program.types import Type

ANY = 2**256 - 1
# Nothing enforces these, but no chain comes near them.
_BY_NATURE = {"timestamp": 2**40, "number": 2**40, "chainid": 2**64, "callvalue": 2**96, "balance": 2**96}
_WORD = 2**256
_LONGEST = 2**64
_MOST_DECIMALS = 77  # 10 ** 78 does not fit a word
_MOST_FACTS = 8


def most(trace: Trace, event: Event, value: Value) -> int:
    """An upper bound that holds at the event. ANY for a signed number."""
    bound = _most(trace, value)
    for fact in facts_about(trace, value)[:_MOST_FACTS]:
        limits = fact.certain and fact.op != "!=" and fact.left.key == value.key
        if limits and _most(trace, fact.right) < bound and trace.always_with(event, fact.check.bit):
            bound = _most(trace, fact.right) - (fact.op == "<")
    return bound


def stays_in_range(trace: Trace, compute: Compute) -> bool:
    """A sum, a product or a cast cannot pass the maximum of its type."""
    wanted = compute.detail.type
    limit = (1 << max(wanted.bits - (wanted.kind == "int"), 0)) - 1
    if compute.operator == "cast":
        return compute.detail.source.kind == "uint" and most(trace, compute, compute.left) <= limit
    if compute.operator not in ("+", "*") or wanted.kind != "uint":
        return False
    left, right = most(trace, compute, compute.left), most(trace, compute, compute.right)
    return (left + right if compute.operator == "+" else left * right) <= limit


@remembered_by(id)
def _most(trace: Trace, value: Value) -> int:
    if value.number is not None:
        return value.number if value.number >= 0 else ANY
    source = value.event
    if isinstance(source, Compute) and source.value is value:
        return min(_computed(trace, source), _of_type(source.detail.type))
    return min(_declared(value), _combined(trace, value))


def _computed(trace: Trace, compute: Compute) -> int:
    if compute.detail.type.kind == "int" or compute.detail.source.kind == "int":
        return ANY
    left, right = _most(trace, compute.left), _most(trace, compute.right)
    match compute.operator:
        case "+":
            return left + right
        case "*":
            return left * right
        case "-":
            return left if compute.detail.checked else ANY
        case "/":
            return left // (compute.right.number or 1) + compute.detail.rounds_up
        case "%":
            return min(left, right)
        case "**":
            return left**right if right <= _MOST_DECIMALS and left <= 10 else ANY
    return left


def _combined(trace: Trace, value: Value) -> int:
    op, args = value.op, value.args
    if op in ("min", "&"):
        return min(_most(trace, args[0]), _most(trace, args[1]))
    if op in ("max", "select", "either"):
        return max(_most(trace, args[0]), _most(trace, args[1]))
    if op == ">>":
        return _most(trace, args[0]) >> min(max(args[1].number or 0, 0), 256)
    return _BY_NATURE.get(op, ANY)


def _declared(value: Value) -> int:
    source = (value.args[0] if value.op == "item" else value).event
    place = loaded_from(value)
    if value.data == "length" or (place and place.slot[-1] == "length"):
        return _LONGEST
    if isinstance(source, Input | Read) and value.op in ("input", "load"):
        return _of_type(source.type)
    if value.op == "field" and isinstance(whole := value.args[0].event, Input | Read) and whole.type.struct:
        field = whole.type.struct.fields.get(value.data) if value.args[0].op in ("input", "load") else None
        return _of_type(field) if field else ANY
    if isinstance(source, Call) and value.op in ("result", "item"):
        position, returns = value.data if value.op == "item" else 0, source.message.returns or ()
        return _of_type(returns[position]) if position < len(returns) else ANY
    return ANY


def _of_type(declared: Type) -> int:
    return 2**declared.bits - 1 if declared.kind == "uint" else ANY


def is_verified(trace: Trace, compute: Compute) -> bool:
    """Whether the result is compared with an operand, as `c >= a` and `c / a == b` do, or `a <= MAX - b` holds."""
    operands = compute.left, compute.right
    for operand in operands:
        if facts_about(trace, operand):
            results, margins = _compared_with(trace, operand)
            if compute.value.key in results or any(other.key in margins for other in operands):
                return True
    return False


@per_expression
def _compared_with(trace: Trace, value: Value) -> tuple[set[int], set[int]]:
    """The keys of what meets the value, as it is or divided again, and of what is taken from or divided into that."""
    results, margins = set(), set()
    for fact in facts_about(trace, value):
        for one, other in ((fact.left, fact.right), (fact.right, fact.left)):
            if other.key == value.key and one is not other:
                results |= {one.key, one.args[0].key} if one.op == "/" else {one.key}
            if other.key == value.key and one.op in ("-", "/"):
                margins.add(one.args[1].key)
    return results, margins


def is_small(value: Value) -> bool:
    """Too small to overflow by its nature: a length, a counter, a time or an amount of Ether."""
    if value.op in ("constant", "timestamp", "number", "callvalue", "balance", "carried", "%", "&", ">>"):
        return True
    place = loaded_from(value)
    return value.data == "length" or bool(place and place.slot[-1] == "length")


@per_expression
def equated_with(trace: Trace, value: Value) -> int:
    """What the checks depend on that set the value equal to something."""
    return depended_on(fact.check for fact in facts_about(trace, value) if fact.op == "==")


def largest(frame: Frame, value: Value, depth: int = 6) -> int:
    """A ceiling that holds by the types of its parts, as for fields that are packed into one word."""
    if value.number is not None:
        return value.number % _WORD
    types = [
        kind for kind, given in zip(frame.function.parameter_types, frame.arguments, strict=False) if given is value
    ]
    if value.op in ("input", "load"):
        types.append(value.event.type)
    elif value.op == "cast" and isinstance(value.event, Compute):
        types.append(value.event.detail.type)
    ceiling = min([(1 << each.bits) - 1 for each in types if each.kind == "uint"], default=_WORD - 1)
    if depth and value.op in ("+", "|"):
        return min(sum(largest(frame, arg, depth - 1) for arg in value.args), ceiling)
    if depth and value.op == "<<" and 0 < (shift := value.args[1].number or 0) < 256:
        return min(largest(frame, value.args[0], depth - 1) << shift, ceiling)
    return ceiling
