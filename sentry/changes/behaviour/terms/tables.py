"""Functions as terms, so that a whole array, a mapping or a loop's round can be compared as one."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

from sentry.changes.behaviour.terms import integers, logic, strings
from sentry.changes.behaviour.terms.term import WORD_MAX, Op, Term, intern

_FRESH = count(-1, -1)  # a table's own variables count up from 0

_BUILDERS: dict[Op, Callable[..., Term]] = {
    Op.IF: logic.choice,
    Op.NOT: logic.negated,
    Op.ALL: logic.both,
    Op.EQUAL: logic.equal,
    Op.LESS: logic.less,
    Op.ADD: integers.add,
    Op.SUB: integers.sub,
    Op.MUL: integers.mul,
    Op.DIV: integers.div,
    Op.MOD: integers.mod,
    Op.POWER: integers.power,
    Op.POWER_WRAPPED: integers.power_wrapped,
    Op.AND: integers.bit_and,
    Op.OR: integers.bit_or,
    Op.XOR: integers.bit_xor,
    Op.JOIN: lambda *parts: strings.join(parts),
    Op.SLICE: strings.part_of,
    Op.SIZE: strings.size,
    Op.VALUE: strings.value_of,
}


def variable(low: int = 0, high: int = WORD_MAX) -> Term:
    return intern(Op.BOUND, (), low, high, next(_FRESH))


def table(variables: Sequence[Term], body: Term) -> Term:
    """The variables are numbered from the height of the body, so that a function is one term wherever it is made."""
    own = [intern(Op.BOUND, (), each.low, each.high, body.height + at) for at, each in enumerate(variables)]
    term = intern(Op.TABLE, (*own, substituted(body, dict(zip(variables, own, strict=True)))), 0, WORD_MAX)
    term.height = body.height + len(own)  # a rewrite may have dropped a table, but its numbers stay taken
    return term


def substituted(term: Term, values: Mapping[Term, Term]) -> Term:
    """With these in place of bound variables. Each must lie within the bounds of the variable that it replaces."""
    done = dict(values)

    def visit(old: Term) -> Term:
        if old.free.isdisjoint(values):
            return old
        if old not in done:
            done[old] = rebuilt(old, [visit(arg) for arg in old.args])
        return done[old]

    return visit(term)


def rebuilt(old: Term, args: Sequence[Term]) -> Term:
    if builder := _BUILDERS.get(old.op):
        return builder(*args)
    if old.op is Op.WRAP:
        return integers.wrap(args[0], old.low, old.high)
    if old.op is Op.BYTES:
        return strings.as_bytes(args[0], old.low)
    new = intern(old.op, tuple(args), old.low, old.high, old.data, old.is_text)
    new.label, new.height = new.label or old.label, max(new.height, old.height)
    return new
