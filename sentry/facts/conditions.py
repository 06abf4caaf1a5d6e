"""What a condition says. Whatever asks about a check takes it apart, or evaluates it, here."""

from collections.abc import Callable, Iterator
from itertools import combinations, product

from sentry.flow.trace import values
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Check, Event
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import COMPARISONS, Value, negation

_MAX_ATOMS = 64
_MOST_TRIED = 10  # atoms whose truth values are all tried
_WORD = 2**256


class Fact:
    """A comparison inside a check. `certain` is false when it is only one of several alternatives."""

    __slots__ = ("certain", "check", "left", "op", "right")

    def __init__(self, check: Check, op: str, left: Value, right: Value, certain: bool) -> None:
        self.check, self.certain = check, certain
        self.op, self.left, self.right = op, left, right


def atoms(condition: Value, *, into_choices: bool = True) -> Iterator[tuple[Value, bool]]:
    """The parts that are no `!`, `&&`, `||` or choice, each as it must hold, and whether it must on every path."""
    pending = [(condition, True, True)]
    for value, is_true, certain in pending:
        if len(pending) > _MAX_ATOMS:
            return
        if value.op == "!":
            pending.append((value.args[0], not is_true, certain))
        elif value.op in ("&&", "||"):
            pending += [(arg, is_true, certain and (value.op == "&&") == is_true) for arg in value.args]
        elif into_choices and value.op in ("select", "either"):
            pending += [(arg, is_true, False) for arg in value.args]
        else:
            yield value if is_true else negation(value), certain


def conjuncts(condition: Value) -> list[Value]:
    """All that is certain when the condition holds."""
    return [atom for atom, certain in atoms(condition, into_choices=False) if certain]


def claim_of(atom: Value) -> tuple[Value, bool]:
    """One form for an atom and its negation, and whether the atom affirms it."""
    return (negation(atom), False) if atom.op in ("!", "!=", "<=") else (atom, True)


@remembered
def facts(trace: Trace) -> list[Fact]:
    found = []
    for check in trace.checks:
        condition = check.condition
        for atom, certain in ((condition, True),) if condition.op in COMPARISONS else atoms(condition):
            if atom.op in COMPARISONS:
                found.append(Fact(check, atom.op, atom.args[0], atom.args[1], certain))
    return found


def evaluate(value: Value, known: dict[Value, int | None], leaf: Callable[[Value], int | None]) -> int | None:
    """Its number as a word, or None. `leaf` answers for what is no operator, and `known` keeps every answer."""
    if value not in known:
        op, args = value.op, value.args
        if op == "select":
            chosen = evaluate(args[2], known, leaf)
            number = None if chosen is None else evaluate(args[0 if chosen else 1], known, leaf)
        elif op == "either":  # only the arm that ran is known
            numbers = {evaluate(arg, known, leaf) for arg in args} - {None}
            number = numbers.pop() if len(numbers) == 1 else None
        elif op in values.COMPUTED:
            operands = (evaluate(arg, known, leaf) for arg in args)
            folded = [values.UNKNOWN_VALUE if each is None else values.constant(each) for each in operands]
            number = values.make(op, tuple(folded)).number
        else:
            number = leaf(value) if value.number is None else value.number
        known[value] = None if number is None else number % _WORD
    return known[value]


def is_impossible(condition: Value) -> bool:
    """Two of its conjuncts exclude each other."""
    return any(_exclude(one, other) for one, other in combinations(conjuncts(condition), 2))


def _exclude(one: Value, other: Value) -> bool:
    if one.op == other.op == "==":
        for a, x in (one.args, one.args[::-1]):
            for b, y in (other.args, other.args[::-1]):
                if a.key == b.key and x.key != y.key and not a.is_constant and _differ(a, x, y):
                    return True
    if one.op in ("<", "<=") and other.op in ("<", "<="):
        return _no_room(one, other) or _no_room(other, one)
    return False


def _differ(subject: Value, one: Value, other: Value) -> bool:
    """Two constants, or two accounts that are kept apart and that the one caller is to be."""
    if one.number is not None and other.number is not None:
        return True
    if one.op == other.op == "load" and one.data == other.data:
        return False  # one variable, before and after a change
    return subject.op == "sender" and not any(each.op in ("input", "origin") for each in (one, other))


def _no_room(upper: Value, lower: Value) -> bool:
    """`x < high` and `low < x`."""
    (subject, high), (low, same) = upper.args, lower.args
    if subject.key != same.key or subject.is_constant:
        return False
    if high.number is not None and low.number is not None:
        return high.number - (upper.op == "<") < low.number + (lower.op == "<")
    return high.key == low.key and "<" in (upper.op, lower.op)


def can_both_run(trace: Trace, first: Event, second: Event) -> bool:
    """Some truth values of the atoms satisfy every branch on the way to both. False if there are too many."""
    branches = [check for check in trace.among(first.dominators | second.dominators, Check) if not check.enforced]
    shared = first.dominators & second.dominators
    conditions = [check.condition for check in branches if not check.bit & shared]
    leaves = [leaf for condition in conditions for leaf in _leaves(condition)]
    claims = {claim.key: claim for claim, _ in map(claim_of, leaves)}
    if len(claims) > _MOST_TRIED or any(claim.op == "either" for claim in claims.values()):
        return False
    for truths in product((True, False), repeat=len(claims)):
        truth = dict(zip(claims, truths, strict=True))
        known: dict[Value, int | None] = {leaf: truth[claim_of(leaf)[0].key] == claim_of(leaf)[1] for leaf in leaves}
        affirmed = [claim for claim in claims.values() if truth[claim.key]]
        if all(evaluate(each, known, lambda _: None) for each in conditions) and _agree(affirmed):
            return True
    return False


def _leaves(condition: Value) -> list[Value]:
    if condition.op in ("!", "&&", "||", "select"):
        return [leaf for arg in condition.args for leaf in _leaves(arg)]
    return [condition] if condition.number is None else []


def _agree(true: list[Value]) -> bool:
    """No value is said to equal two others, or to lie on both sides of a bound."""
    equal = [atom.args[0].key for atom in true if atom.op == "=="]
    ordered = [(atom.args[0].key, atom.args[1].key) for atom in true if atom.op == "<"]
    return len(set(equal)) == len(equal) and {low for low, _ in ordered}.isdisjoint(high for _, high in ordered)
