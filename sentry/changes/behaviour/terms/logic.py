"""Conditions and choices, rewritten to a normal form as they are built."""

from collections.abc import Iterable
from operator import attrgetter

from sentry.changes.behaviour.terms.term import FALSE, ONE, TRUE, ZERO, Op, Term, intern, number

_ORDER = attrgetter("order")


def in_order(left: Term, right: Term) -> tuple[Term, Term]:
    """Of a commutative operator: a number comes last."""
    if left.op is Op.NUMBER or (right.op is not Op.NUMBER and right.order < left.order):
        return right, left
    return left, right


def negated(truth: Term) -> Term:
    if truth.op is Op.NOT:
        return truth.args[0]
    return number(1 - truth.low) if truth.op is Op.NUMBER else intern(Op.NOT, (truth,), 0, 1)


def conjuncts(truth: Term) -> tuple[Term, ...]:
    return truth.args if truth.op is Op.ALL else () if truth is TRUE else (truth,)


def all_of(truths: Iterable[Term]) -> Term:
    parts = dict.fromkeys(part for truth in truths for part in conjuncts(truth))
    if FALSE in parts or any(part.op is Op.NOT and part.args[0] in parts for part in parts):
        return FALSE
    if len(parts) < 2:
        return next(iter(parts), TRUE)
    return intern(Op.ALL, tuple(sorted(parts, key=_ORDER)), 0, 1)


def any_of(truths: Iterable[Term]) -> Term:
    return negated(all_of(map(negated, truths)))


def both(*truths: Term) -> Term:
    return all_of(truths)


def either(*truths: Term) -> Term:
    return any_of(truths)


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    if condition.op is Op.NUMBER:
        return then if condition.low else otherwise
    if condition.op is Op.NOT:
        condition, then, otherwise = condition.args[0], otherwise, then
    if then.op is Op.IF and then.args[0] is condition:
        then = then.args[1]
    if otherwise.op is Op.IF and otherwise.args[0] is condition:
        otherwise = otherwise.args[2]
    if then is otherwise:
        return then
    if then.is_truth and otherwise.is_truth:
        if then.op is Op.NUMBER:
            return either(condition, otherwise) if then.low else both(negated(condition), otherwise)
        if otherwise.op is Op.NUMBER:
            return either(negated(condition), then) if otherwise.low else both(condition, then)
    for holds, inner, other in ((True, then, otherwise), (False, otherwise, then)):
        if inner.op is Op.IF and other in inner.args[1:]:  # nested branches are one branch on both conditions
            is_else = other is inner.args[2]
            both_hold = both(
                condition if holds else negated(condition), inner.args[0] if is_else else negated(inner.args[0])
            )
            return choice(both_hold, inner.args[1 if is_else else 2], other)
    low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
    return intern(Op.IF, (condition, then, otherwise), low, high, 0, then.is_text)


def equal(left: Term, right: Term) -> Term:
    if left is right:
        return TRUE
    if left.high < right.low or right.high < left.low or left.op is right.op is Op.TEXT:
        return FALSE
    left, right = in_order(left, right)
    if right.op is Op.NUMBER:
        if left.is_truth:
            return left if right is ONE else negated(left)
        if left.op is Op.IF and left.args[1].op is left.args[2].op is Op.NUMBER:
            return choice(left.args[0], equal(left.args[1], right), equal(left.args[2], right))
    return intern(Op.EQUAL, (left, right), 0, 1)


def unequal(left: Term, right: Term) -> Term:
    return negated(equal(left, right))


def less(left: Term, right: Term) -> Term:
    if left.high < right.low:
        return TRUE
    if left is right or left.low >= right.high:
        return FALSE
    if left.high == right.low:  # as in `0 < x` for an unsigned x
        if left.op is Op.NUMBER or right.op is Op.NUMBER:
            return unequal(left, right)
    elif right.op is Op.NUMBER:  # so that `x < 5` and `x <= 4` are one term
        return negated(less(number(right.low - 1), left))
    return intern(Op.LESS, (left, right), 0, 1)


def at_most(left: Term, right: Term) -> Term:
    return negated(less(right, left))


def is_set(word: Term) -> Term:
    return unequal(word, ZERO)


def within(term: Term, low: int, high: int) -> Term:
    return both(at_most(number(low), term), at_most(term, number(high)))
