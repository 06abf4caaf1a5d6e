"""Arithmetic on unbounded integers. Overflow is the executor's business: it checks a result, or wraps it."""

import operator
from collections.abc import Callable

from sentry.changes.behaviour.terms.logic import both, choice, either, in_order, less
from sentry.changes.behaviour.terms.term import ONE, WORD_MAX, ZERO, Op, Term, intern, number

POWER_CAP = 2**300  # past every type, and small enough to work with
_WIDEST = 2**2048


def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        return 0
    if abs(base) > 1 and exponent * (abs(base).bit_length() - 1) > 300:
        return -POWER_CAP if base < 0 and exponent % 2 else POWER_CAP
    return max(-POWER_CAP, min(POWER_CAP, int(base**exponent)))


OPERATORS: dict[Op, Callable[[int, int], int]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: lambda left, right: left // right if right > 0 else 0,
    Op.MOD: lambda left, right: left % right if right > 0 else 0,
    Op.POWER: _power,
    Op.POWER_WRAPPED: lambda base, exponent: pow(base, exponent, WORD_MAX + 1) if exponent >= 0 else 0,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
}


def wrapped_value(value: int, low: int, high: int) -> int:
    return (value - low) % (high - low + 1) + low


def _made(op: Op, left: Term, right: Term, low: int, high: int) -> Term:
    if left.op is right.op is Op.NUMBER:
        return number(OPERATORS[op](left.low, right.low))
    return number(low) if low == high else intern(op, (left, right), low, high)


def add(left: Term, right: Term) -> Term:
    left, right = in_order(left, right)
    if right is ZERO:
        return left
    if right.op is Op.NUMBER and left.op is Op.ADD and left.args[1].op is Op.NUMBER:
        return add(left.args[0], number(left.args[1].low + right.low))
    return _made(Op.ADD, left, right, left.low + right.low, left.high + right.high)


def sub(left: Term, right: Term) -> Term:
    if right.op is Op.NUMBER:
        return add(left, number(-right.low))
    if left is right:
        return ZERO
    if left.op is Op.ADD and right in left.args:
        return left.args[left.args[0] is right]
    return _made(Op.SUB, left, right, left.low - right.high, left.high - right.low)


def mul(left: Term, right: Term) -> Term:
    left, right = in_order(left, right)
    if right is ONE:
        return left
    corners = [one * other for one in (left.low, left.high) for other in (right.low, right.high)]
    return _made(Op.MUL, left, right, min(corners), max(corners))


def is_huge(term: Term) -> bool:
    """Each product doubles the size of the bounds, so a long chain of them has to be cut."""
    return term.high > _WIDEST or term.low < -_WIDEST


def div(left: Term, right: Term) -> Term:
    if right is ONE:
        return left
    if right.low > 0:
        corners = [one // other for one in (left.low, left.high) for other in (right.low, right.high)]
        return _made(Op.DIV, left, right, min(corners), max(corners))
    return _made(Op.DIV, left, right, min(left.low, 0), max(left.high, 0))


def mod(left: Term, right: Term) -> Term:
    if 0 <= left.low <= left.high < right.low:
        return left
    if right.op is Op.NUMBER and right.low > 0 and right.low.bit_count() == 1:
        return wrap(left, 0, right.low - 1)
    return _made(Op.MOD, left, right, 0, max(right.high - 1, 0))


def magnitude(term: Term) -> Term:
    return choice(less(term, ZERO), sub(ZERO, term), term)


def signed_div(left: Term, right: Term) -> Term:
    """Rounds towards zero."""
    size = div(magnitude(left), magnitude(right))
    negative = sub(ZERO, size)
    turned = less(right, ZERO)
    return choice(less(left, ZERO), choice(turned, size, negative), choice(turned, negative, size))


def signed_mod(left: Term, right: Term) -> Term:
    """Has the sign of `left`."""
    size = mod(magnitude(left), magnitude(right))
    return choice(less(left, ZERO), sub(ZERO, size), size)


def power(base: Term, exponent: Term) -> Term:
    high = max(_power(max(abs(base.low), abs(base.high)), exponent.high), 1)
    return _made(Op.POWER, base, exponent, -high if base.low < 0 else int(base.low > 0 and exponent.low >= 0), high)


def power_wrapped(base: Term, exponent: Term) -> Term:
    exact = power(base, exponent)
    return wrap(exact, 0, WORD_MAX) if exact.high < POWER_CAP else _made(Op.POWER_WRAPPED, base, exponent, 0, WORD_MAX)


def two_to_the(places: Term) -> Term:
    """For a shift, which moves every bit out by 256 places."""
    most = number(256)
    return power(number(2), choice(less(most, places), most, places))


def wrap(term: Term, low: int, high: int) -> Term:
    """The bounds span a power of two."""
    while not low <= term.low <= term.high <= high:
        if term.op is Op.NUMBER or low == high:
            return number(wrapped_value(term.low, low, high))
        if term.op is not Op.WRAP or term.high - term.low < high - low:
            return intern(Op.WRAP, (term,), low, high, (low, high))
        term = term.args[0]
    return term


def _bit_bounds(left: Term, right: Term) -> tuple[int, int]:
    high = (1 << max(abs(bound).bit_length() for bound in (left.low, left.high, right.low, right.high))) - 1
    return (0 if min(left.low, right.low) >= 0 else -high - 1), high


def bit_and(left: Term, right: Term) -> Term:
    left, right = in_order(left, right)
    if left.is_truth and right.is_truth:
        return both(left, right)
    if right.op is Op.NUMBER and right.low >= 0 and (right.low + 1).bit_count() == 1:
        return wrap(left, 0, right.low)
    if unsigned := [each.high for each in (left, right) if each.low >= 0]:
        return _made(Op.AND, left, right, 0, min(unsigned))
    return _made(Op.AND, left, right, *_bit_bounds(left, right))


def bit_or(left: Term, right: Term) -> Term:
    left, right = in_order(left, right)
    if left.is_truth and right.is_truth:
        return either(left, right)
    return left if right is ZERO else _made(Op.OR, left, right, *_bit_bounds(left, right))


def bit_xor(left: Term, right: Term) -> Term:
    left, right = in_order(left, right)
    return left if right is ZERO else _made(Op.XOR, left, right, *_bit_bounds(left, right))
