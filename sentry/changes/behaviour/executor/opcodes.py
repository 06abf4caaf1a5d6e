"""The EVM's operations on words."""

from collections.abc import Callable

from sentry.changes.behaviour.terms import integers
from sentry.changes.behaviour.terms.integers import add, div, mod, mul, sub, two_to_the, wrap
from sentry.changes.behaviour.terms.logic import choice, equal, less
from sentry.changes.behaviour.terms.term import WORD_MAX, ZERO, Op, Term, number


def unsigned(term: Term) -> Term:
    return wrap(term, 0, WORD_MAX)


def signed(term: Term) -> Term:
    return wrap(term, -(2**255), 2**255 - 1)


def _byte(index: Term, word: Term) -> Term:
    shifted = div(word, two_to_the(mul(sub(number(31), index), number(8))))
    return choice(less(index, number(32)), wrap(shifted, 0, 255), ZERO)


def _sign_extend(index: Term, word: Term) -> Term:
    if index.op is Op.NUMBER:
        half = 2 ** (8 * min(index.low, 31) + 7)
        return unsigned(wrap(word, -half, half - 1))
    half_span = two_to_the(add(mul(index, number(8)), number(7)))
    extended = sub(mod(add(word, half_span), mul(half_span, number(2))), half_span)
    return choice(less(index, number(31)), unsigned(extended), word)


ON_WORDS: dict[str, Callable[..., Term]] = {
    "add": lambda a, b: unsigned(add(a, b)),
    "sub": lambda a, b: unsigned(sub(a, b)),
    "mul": lambda a, b: unsigned(mul(a, b)),
    "div": div,
    "mod": mod,
    "sdiv": lambda a, b: unsigned(integers.signed_div(signed(a), signed(b))),
    "smod": lambda a, b: unsigned(integers.signed_mod(signed(a), signed(b))),
    "exp": integers.power_wrapped,
    "addmod": lambda a, b, modulus: mod(add(a, b), modulus),
    "mulmod": lambda a, b, modulus: mod(mul(a, b), modulus),
    "not": lambda a: sub(number(WORD_MAX), a),
    "and": integers.bit_and,
    "or": integers.bit_or,
    "xor": integers.bit_xor,
    "shl": lambda places, a: unsigned(mul(a, two_to_the(places))),
    "shr": lambda places, a: div(a, two_to_the(places)),
    "sar": lambda places, a: unsigned(div(signed(a), two_to_the(places))),
    "byte": _byte,
    "signextend": _sign_extend,
    "lt": less,
    "gt": lambda a, b: less(b, a),
    "slt": lambda a, b: less(signed(a), signed(b)),
    "sgt": lambda a, b: less(signed(b), signed(a)),
    "eq": equal,
    "iszero": lambda a: equal(a, ZERO),
}
