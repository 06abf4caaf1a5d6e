"""Whether the conditions of two branches can hold in one call."""

from itertools import product

from sentry.flow.trace.events import Check, Event
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value, negation

_MOST_ATOMS = 10


def can_both_run(trace: Trace, first: Event, second: Event) -> bool:
    """Some truth values of the comparisons satisfy every branch on the way to both. False if there are too many."""
    branches = [check for check in trace.among(first.dominators | second.dominators, Check) if not check.enforced]
    shared = first.dominators & second.dominators
    conditions = [check.condition for check in branches if not check.bit & shared]
    atoms = {atom.key: atom for condition in conditions for atom in _atoms(condition)}
    if len(atoms) > _MOST_ATOMS or any(atom.op == "either" for atom in atoms.values()):
        return False
    for truths in product((True, False), repeat=len(atoms)):
        known = dict(zip(atoms, truths, strict=True))
        if all(_holds(each, known) for each in conditions) and _agree([a for a in atoms.values() if known[a.key]]):
            return True
    return False


def _positive(atom: Value) -> Value:
    return negation(atom) if atom.op in ("!=", "<=") else atom


def _atoms(condition: Value) -> list[Value]:
    if condition.op in ("!", "&&", "||", "select"):
        return [atom for arg in condition.args for atom in _atoms(arg)]
    return [_positive(condition)] if condition.number is None else []


def _holds(condition: Value, known: dict[int, bool]) -> bool:
    if condition.number is not None:
        return bool(condition.number)
    if condition.op == "select":
        return _holds(condition.args[not _holds(condition.args[2], known)], known)
    if condition.op == "!":
        return not _holds(condition.args[0], known)
    if condition.op in ("&&", "||"):
        return (all if condition.op == "&&" else any)(_holds(arg, known) for arg in condition.args)
    return known[_positive(condition).key] == (condition.op not in ("!=", "<="))


def _agree(true: list[Value]) -> bool:
    """No value is said to equal two others, or to lie on both sides of a bound."""
    equal = [atom.args[0].key for atom in true if atom.op == "=="]
    ordered = [(atom.args[0].key, atom.args[1].key) for atom in true if atom.op == "<"]
    return len(set(equal)) == len(equal) and {low for low, _ in ordered}.isdisjoint(high for _, high in ordered)
