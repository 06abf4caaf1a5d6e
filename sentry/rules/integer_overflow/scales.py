"""The scale of a number: its power of ten or two, which can rest on the decimals of a token or a feed."""

from functools import lru_cache

from sentry.facts.tokens import is_nft, name_of, token_transfers
from sentry.facts.writes import changes_by_slot, uncast
from sentry.flow.trace.answers import per_value, remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, loaded_from, per_slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value
from sentry.solidity.tables import conventions, names
from sentry.support.records import Record

_SMALLEST = 6  # a smaller power of ten is a percentage or a count, not a scale
_DECIMAL = {10**tens: tens for tens in (6, 8, 9, 10, 12, 18, 27, 28, 30, 36, 45)}  # any other is rather an amount
_BINARY = (64, 96, 112, 128, 192)


class Scale(Record):
    tens: int = 0
    twos: int = 0
    decimals: tuple[tuple[int, int], ...] = ()  # by the key of a token or a feed, how often its decimals count

    def times(self, other: "Scale", power: int = 1) -> "Scale":
        counts = dict(self.decimals)
        for key, count in other.decimals:
            counts[key] = counts.get(key, 0) + power * count
        left = tuple(sorted(each for each in counts.items() if each[1]))
        return Scale(self.tens + power * other.tens, self.twos + power * other.twos, left)


PLAIN, WAD = Scale(), Scale(18)


def _of_contract(contract: Value) -> Scale:
    return WAD if conventions.WRAPPED_ETHER.search(name_of(contract)) else Scale(decimals=((contract.key, 1),))


@per_value
def scale_of(trace: Trace, value: Value) -> Scale | None:
    op, args = value.op, value.args
    if value.number is not None:
        return _of_constant(value.number)
    if op == "cast" or op == "negate":
        return scale_of(trace, args[0])
    if op == "*" or op == "/":
        left = scale_of(trace, args[0])
        right = left and scale_of(trace, args[1])
        if not (left and right) or (op == "/" and _is_fraction(*args)):
            return None
        return left.times(right, 1 if op == "*" else -1)
    if op == "**":
        return _digits(args[1]) if args[0].number == 10 else None
    if (op == "<<" or op == ">>") and args[1].number in _BINARY and (shifted := scale_of(trace, args[0])):
        return shifted.times(Scale(twos=args[1].number or 0), 1 if op == "<<" else -1)
    if op in ("+", "-", "min", "max", "select", "either"):
        found = {scale_of(trace, arg) for arg in args[:2] if not arg.is_constant}
        found -= {None} if op in ("+", "-") else set()
        return found.pop() if len(found) == 1 else None
    return _of_source(trace, value)


def _of_constant(number: int) -> Scale | None:
    if number in _DECIMAL:
        return Scale(_DECIMAL[number])
    if number > 0 and number.bit_count() == 1 and number.bit_length() - 1 in _BINARY:
        return Scale(twos=number.bit_length() - 1)
    return PLAIN if 0 < number <= 10 ** (_SMALLEST - 2) else None


def _is_fraction(dividend: Value, divisor: Value) -> bool:
    """`x * 500 / 1e6` and `x * 1e16 / 1e18` take a part of x, and do not say that its scale has changed."""
    return (
        dividend.op == "*"
        and divisor.is_constant
        and (divisor.number or 0) >= 10**_SMALLEST
        and any(
            arg.number is not None
            and (_of_constant(arg.number) == PLAIN or 0 < (divisor.number or 0) // (arg.number or 1) < 10**_SMALLEST)
            for arg in dividend.args
        )
    )


def _digits(value: Value) -> Scale | None:
    """An exponent, as the scale that ten to its power has."""
    value = uncast(value)
    if value.number is not None:
        return Scale(value.number)
    if value.op == "result" and value.event.name == "decimals":
        return _of_contract(value.event.target)
    if value.op in ("+", "-") and (left := _digits(value.args[0])) and (right := _digits(value.args[1])):
        return left.times(right, 1 if value.op == "+" else -1)
    return None


def _of_source(trace: Trace, value: Value) -> Scale | None:
    if value.op in ("callvalue", "balance"):
        return WAD
    if value.op == "input":
        return _by_name(value.data) or _paid(trace).get(value.key)
    if place := loaded_from(value):
        return _by_name(place.name) or _kept(trace.deployment, place)
    call = (value.args[0] if value.op == "item" else value).event
    if not isinstance(call, Call) or value.op not in ("result", "item"):
        return _by_name(value.data) if value.op == "field" else None
    if value.op == "item":
        is_answer = call.name in names.FEED_ROUNDS and value.data == 1
        is_root = call.name in names.TICK_PRICES and value.data == 0
        return _of_contract(call.target) if is_answer else Scale(twos=96) if is_root else None
    is_amount = call.name in names.TOTAL_CALLS and len(call.arguments) < 2 and not is_nft(call)
    return _of_contract(call.target) if is_amount or call.name == "latestAnswer" else _by_name(call.name)


@lru_cache(maxsize=4096)
def _by_name(name: str) -> Scale | None:
    """What a name such as `rateRay` or `priceX96` says of itself."""
    if not (found := conventions.SCALED_NAME.search(name)):
        return None
    return Scale(twos=int(found[2])) if found[2] else Scale(conventions.NAMED_SCALES[found[1].lower()])


@remembered
def _paid(trace: Trace) -> dict[int, Scale | None]:
    """An argument that is transferred as it is has the first token's decimals, unless a branch picks the token."""
    paid = grouped((each.amount.key, each.call) for each in token_transfers(trace))
    return {
        key: _of_contract(calls[0].target) if calls[0].precedes(calls[-1]) or len(calls) == 1 else None
        for key, calls in paid.items()
    }


@per_slot
def _kept(deployment: Deployment, place: Place) -> Scale | None:
    """A variable that only ever moves by amounts of one fixed token."""
    found = set()
    for change in changes_by_slot(deployment).get(place.slot, ()):
        if change.amount is None and change.write.value.number == 0:
            continue
        paid = (
            each for each in token_transfers(change.trace) if change.amount and each.amount.key == change.amount.key
        )
        token = next((each.call.target for each in paid), None)
        fixed = loaded_from(token) if token else None
        found.add(_of_contract(token) if token and fixed and not fixed.keys else None)
    return found.pop() if len(found) == 1 else None


def fewest_bits(scale: Scale) -> int:
    """That one whole unit needs, where each token has 18 decimals."""
    tens = scale.tens + 18 * sum(count for _, count in scale.decimals)
    return int(10 ** max(tens, 0)).bit_length() + scale.twos
