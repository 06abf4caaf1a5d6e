"""Solidity's operators, checked or wrapping as the compiler's version and `unchecked` say."""

from collections.abc import Callable
from fractions import Fraction

from sentry.changes.behaviour.executor.conversions import term_as, truth, word
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.types import BOOL, INT, UINT, UNKNOWN, Type
from sentry.changes.behaviour.executor.values import Literal, Value, Word
from sentry.changes.behaviour.terms import integers
from sentry.changes.behaviour.terms.integers import wrap
from sentry.changes.behaviour.terms.logic import at_most, either, equal, is_set, less, negated, unequal, within
from sentry.changes.behaviour.terms.term import ZERO, Label, Term, number, symbol
from sentry.solidity.storage.constants import folded

COMPARISONS: dict[str, Callable[[Term, Term], Term]] = {
    "==": equal,
    "!=": unequal,
    "<": less,
    "<=": at_most,
    ">": lambda left, right: less(right, left),
    ">=": lambda left, right: at_most(right, left),
}
_BITWISE = {"&": integers.bit_and, "|": integers.bit_or, "^": integers.bit_xor}
_EXACT = {"+": integers.add, "-": integers.sub, "*": integers.mul}


def binary(run: Machine, sign: str, left: Value, right: Value) -> Value:
    if isinstance(left, Literal) and isinstance(right, Literal):
        return _of_literals(run, sign, left, right)
    kinds = [word(run, each).type for each in (left, right) if not isinstance(each, Literal)]
    if any(kind.kind == "unknown" and (run.proves or kind is not UNKNOWN) for kind in kinds):
        return _of_unknown_types(run, sign, [word(run, left), word(run, right)])
    if sign in ("<<", ">>", "**"):
        return _scaled(run, sign, left, right)
    kind = common_type(run, left, right)
    one, other = term_as(run, left, kind), term_as(run, right, kind)
    if sign in COMPARISONS:
        if kind.low == 0 and sign not in ("==", "!=") and ZERO in (one, other):
            # An unsigned value is never negative on a path that has not reverted, whatever its term's bounds say.
            is_strict = (sign in ("<", ">=")) == (one is ZERO)
            positive = is_set(other if one is ZERO else one) if is_strict else ZERO
            return Word(BOOL, positive if sign in ("<", ">") else negated(positive))
        return Word(BOOL, COMPARISONS[sign](one, other))
    if sign in _BITWISE:
        return Word(kind, _BITWISE[sign](one, other))
    if sign in _EXACT:
        result = _EXACT[sign](one, other)
        if kind.low == 0 and _is_checked(run) and not run.subject.reach.may_wrap:
            is_fine = at_most(other, one) if sign == "-" else at_most(result, number(kind.high))
            run.require(is_fine, "an underflow" if sign == "-" else "an overflow")
            return Word(kind, wrap(result, 0, kind.high) if integers.is_huge(result) else result)
        return _fitted(run, kind, result)
    if sign not in ("/", "%"):
        run.stop(f"the operator {sign}")
    run.require(is_set(other), "a division by zero")
    if sign == "%":
        return Word(kind, (integers.signed_mod if kind.low else integers.mod)(one, other))
    return _fitted(run, kind, integers.signed_div(one, other)) if kind.low else Word(kind, integers.div(one, other))


def unary(run: Machine, sign: str, operand: Value) -> Value:
    if sign == "+":
        return operand
    if isinstance(operand, Literal):
        return _of_literals(run, "-", Literal(Fraction(-(sign == "~"))), operand)
    if sign == "!":
        return Word(BOOL, negated(truth(run, operand)))
    kind, term = given = word(run, operand)
    if kind.kind == "unknown":
        return _of_unknown_types(run, sign, [given])
    if sign == "~":
        return Word(kind, integers.sub(number(kind.low + kind.high), term))
    return _fitted(run, kind, integers.sub(ZERO, term))


def common_type(run: Machine, left: Value, right: Value) -> Type:
    for own, other in ((left, right), (right, left)):
        if isinstance(own, Literal) and not isinstance(other, Literal):
            kind = _known(word(run, other).type)
            if isinstance(own.value, bytes) or not kind.is_integer or kind.low <= own.value <= kind.high:
                return kind
    one, two = word(run, left).type, word(run, right).type
    if "unknown" in (one.kind, two.kind):
        known = two if one.kind == "unknown" else one
        return (INT if known.low else UINT) if known.is_integer else _known(known)
    return two if two.low <= one.low and one.high <= two.high else one


def _known(kind: Type) -> Type:
    """In the search for an example, what unread code returns is taken for a plain number."""
    return UINT if kind.kind == "unknown" else kind


def _is_checked(run: Machine) -> bool:
    return run.version >= (0, 8) and not run.frame.is_unchecked


def _fitted(run: Machine, kind: Type, result: Term) -> Word:
    """A checked result stays as it is, since nothing that follows an overflow counts."""
    if _is_checked(run) and run.subject.reach.may_wrap:
        is_old = symbol("wraps", (), 0, 1, Label("built before 0.8", "bool", 0))
        run.require(either(is_old, within(result, kind.low, kind.high)), "an overflow")
    elif _is_checked(run):
        run.require(within(result, kind.low, kind.high), "an overflow")
        if not integers.is_huge(result):
            return Word(kind, result)
    return Word(kind, wrap(result, kind.low, kind.high))


def _scaled(run: Machine, sign: str, left: Value, right: Value) -> Word:
    amount = term_as(run, right, UINT)
    if isinstance(left, Literal) and run.version >= (0, 7):
        kind = INT if word(run, left).type.low else UINT
    elif isinstance(left, Literal) or (sign == "**" and run.version < (0, 6)):
        kind = common_type(run, left, right)
    else:
        kind = _known(word(run, left).type)
    base = term_as(run, left, kind)
    if sign == "**":
        if _is_checked(run):
            exact = _fitted(run, kind, integers.power(base, amount))
            if not run.subject.reach.may_wrap:
                return exact
        return Word(kind, wrap(integers.power_wrapped(base, amount), kind.low, kind.high))
    factor = integers.two_to_the(amount)
    if sign == "<<":
        return Word(kind, wrap(integers.mul(base, factor), kind.low, kind.high))
    if kind.low and run.version < (0, 5):
        run.stop("a signed shift before Solidity 0.5")
    return Word(kind, integers.div(base, factor))


def _of_literals(run: Machine, sign: str, left: Literal, right: Literal) -> Value:
    one, other = left.value, right.value
    if isinstance(one, Fraction) and isinstance(other, Fraction):
        if sign in COMPARISONS:
            difference = number((one > other) - (one < other))
            return Word(BOOL, COMPARISONS[sign](difference, ZERO))
        if (result := folded(sign, one, other)) is not None:
            return Literal(result)
    run.stop("a constant that cannot be worked out")


def _of_unknown_types(run: Machine, sign: str, operands: list[Word]) -> Word:
    """Its width is not known, and a value type may define the operator as it likes."""
    name = f"{sign} {_is_checked(run)} {' '.join(each.type.name for each in operands)}"
    terms = [each.term for each in operands]
    if not run.proves and sign not in COMPARISONS:
        run.stop("an operator on a type that is not on disk")
    if not run.proves:
        return Word(BOOL, COMPARISONS[sign](*terms))
    run.require(symbol(f"{name} passes", terms, 0, 1), "an overflow")
    if sign in COMPARISONS:
        return Word(BOOL, symbol(name, terms, 0, 1))
    return Word(next((each.type for each in operands if each.type.kind == "unknown"), UNKNOWN), symbol(name, terms))
