"""The language leaves open in which order operands are worked out, and the compiler's two pipelines disagree."""

from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.values import Ref, Space, Value, Word
from sentry.changes.behaviour.terms.term import Op, symbol
from sentry.solidity.syntax import nodes


def in_any_order(run: Machine, value: Value) -> Value:
    """Marks a value that another operand may have changed, so that it equals no version that fixes the order."""
    if not (run.proves and isinstance(value, Word)) or value.term.op is Op.NUMBER:
        return value
    return Word(value.type, symbol("in any order", (value.term,), value.type.low, value.type.high))


def operands(run: Machine, left: nodes.Expression, right: nodes.Expression) -> tuple[Value, Value]:
    """The right one first, as the default pipeline does."""
    values, effects = [], []
    for node in (right, left):
        changes, assignments = run.changes, run.frame.assignments
        values.append(run.evaluate(node))
        effects.append((run.changes != changes, run.frame.assignments != assignments))
    for at, node in enumerate((right, left)):
        changes_state, assigns = effects[1 - at]
        if assigns or (changes_state and not run.is_local(node)):
            values[at] = in_any_order(run, values[at])
    return values[1], values[0]


def outdated(run: Machine, value: Value) -> Value:
    """Marks a reference to storage that must not be copied to memory any more, though it can still be a pointer."""
    is_stored = run.proves and isinstance(value, Ref) and value.space is Space.STORAGE
    return value._replace(is_outdated=True) if is_stored and isinstance(value, Ref) else value
