"""Conditions in a normal form: a conjunction of clauses, each a set of comparisons."""

from sentry.facts.summary.expressions import ZERO, Expressions
from sentry.facts.summary.model import Clause, Comparison, Expression
from sentry.flow.trace.values import Value

_MOST_CLAUSES = 16  # past which a condition is kept whole, as one comparison with zero
_DEEPEST = 12
_RELATIONS = ("==", "!=", "<", "<=")
_FLAGS = frozenset((*_RELATIONS, "&&", "||", "!"))
TRUE: list[Clause] = []
FALSE: list[Clause] = [frozenset()]


def clauses_of(condition: Value, holds: bool, expressions: Expressions, depth: int = 0) -> list[Clause]:
    condition = condition.settled() if condition.settled().number is not None else condition
    op, args = str(condition.op), condition.args

    def of(part: Value, is_true: bool = holds) -> list[Clause]:
        return clauses_of(part, is_true, expressions, depth + 1)

    found = None
    if condition.number is not None:
        return TRUE if bool(condition.number) == holds else FALSE
    if op == "!":
        return of(args[0], not holds)
    if op in _RELATIONS:
        return _comparing(op, expressions(args[0]), expressions(args[1]), holds)
    if depth < _DEEPEST and (op in ("&&", "||") or op == "|" or (op == "&" and all(a.op in _FLAGS for a in args))):
        left, right = of(args[0]), of(args[1])
        found = left + right if (op[0] == "&") == holds else _either(left, right)
    elif depth < _DEEPEST and op == "select":
        picked, passed = of(args[2], True), of(args[2], False)
        found = _tidied(_either(passed, of(args[0])) + _either(picked, of(args[1])))
    elif depth < _DEEPEST and op == "either":
        found = _either(of(args[0]), of(args[1]))
    if found is not None and len(found) <= _MOST_CLAUSES:
        return list(dict.fromkeys(found))
    return _comparing("!=", expressions(condition), ZERO, holds)


def comparison(relation: str, left: Expression, right: Expression) -> Comparison:
    """`x > 0` is `x != 0`, as it is for all but signed numbers."""
    if relation == "<" and left.number == 0:
        return Comparison("!=", right, ZERO)
    if relation == "<=" and right.number == 0:
        return Comparison("==", left, ZERO)
    if relation[0] != "<" and right < left:
        left, right = right, left
    return Comparison(relation, left, right)


def negated(test: Comparison) -> Comparison:
    relation, left, right = test
    if test.is_order:
        return comparison("<=" if relation == "<" else "<", right, left)
    return Comparison("!=" if relation == "==" else "==", left, right)


def _comparing(relation: str, left: Expression, right: Expression, holds: bool) -> list[Clause]:
    if not holds:
        relation, left, right = negated(Comparison(relation, left, right))
    a, b = left.number, right.number
    if a is not None and b is not None:
        return TRUE if {"==": a == b, "!=": a != b, "<": a < b, "<=": a <= b}[relation] else FALSE
    return [frozenset((comparison(relation, left, right),))]


def _either(left: list[Clause], right: list[Clause]) -> list[Clause]:
    joined = (one | other for one in left for other in right)
    return [clause for clause in joined if not any(negated(test) in clause for test in clause)]


def _tidied(clauses: list[Clause]) -> list[Clause]:
    """`if (!a) return false; return b;` gives `a` and `!a || b`, which is `a` and `b`."""
    refuted = {negated(test) for clause in clauses if len(clause) == 1 for test in clause}
    return [clause - refuted or clause for clause in clauses]
