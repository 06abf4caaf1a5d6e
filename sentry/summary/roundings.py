"""Which way each division rounds, however that is spelled."""

from collections.abc import Iterator

from sentry.ir.instructions import Op
from sentry.program.symbols import Function
from sentry.solidity import nodes
from sentry.trace.answers import remembered
from sentry.trace.contents import parts_of
from sentry.trace.events import Compute, Frame
from sentry.trace.trace import Trace
from sentry.trace.values import Value

_DEEPEST = 4


def roundings(trace: Trace) -> Iterator[tuple[Frame, nodes.Node, Value | None, bool]]:
    """Each division, and each call of a formula that divides: where it is, its value, and whether it rounds up."""
    for compute in trace.computations:
        if compute.operator == "/":
            yield compute.frame, compute.node, compute.value, _rounds_up(trace, compute.value)
    for frame, node, function, value in _formulas(trace):
        if (up := _formula_rounds_up(trace, function, _DEEPEST)) is not None:
            yield frame, node, value, up


def _formulas(trace: Trace) -> Iterator[tuple[Frame, nodes.Node, Function, Value | None]]:
    """The calls that expansion took for plain functions of their arguments."""
    for frame in trace.frames:
        for step in frame.body.instructions:
            if step.op == Op.INVOKE and step.detail.function.is_formula:
                yield frame, step.node, step.detail.function, None


def _formula_rounds_up(caller: Trace, function: Function, depth: int) -> bool | None:
    """None unless it divides, always in one direction."""
    trace = caller.deployment.flow.deployment(function.contract).trace(function)
    found = {_rounds_up(trace, part) for part in _results(trace) if part.op == "/"}
    if depth:
        found |= {_formula_rounds_up(trace, inner, depth - 1) for _, _, inner, _ in _formulas(trace)} - {None}  # type: ignore[arg-type]
    return found.pop() if len(found) == 1 else None


@remembered
def _results(trace: Trace) -> list[Value]:
    return [part for result in trace.root.results for part in result.parts()]


def _rounds_up(trace: Trace, quotient: Value) -> bool:
    if isinstance(quotient.event, Compute) and quotient.event.detail.rounds_up:
        return True
    dividend, divisor = quotient.args
    remainders, incremented = _corrections(trace)
    if quotient.key in incremented and (divisor.key in remainders or _less_one(dividend)):
        return True  # (a - 1) / b + 1, or one more if something remains
    return _is_padded(dividend, divisor)


def _less_one(value: Value) -> Value | None:
    return value.args[0] if value.op == "-" and value.args[1].number == 1 else None


def _is_padded(dividend: Value, divisor: Value) -> bool:
    """(a + b - 1) / b"""
    if (whole := _less_one(dividend)) and whole.op == "+":
        return any(term.key == divisor.key for term in whole.args)
    for term in dividend.args if dividend.op == "+" else ():
        padding = _less_one(term)
        if (padding and padding.key == divisor.key) or (term.number and term.number + 1 == divisor.number):
            return True
    return False


@remembered
def _corrections(trace: Trace) -> tuple[set[int], set[int]]:
    """The keys of the divisors whose remainder is looked at, and of the values that can get one added."""
    values = [*(compute.value for compute in trace.computations), *(check.condition for check in trace.checks)]
    remainders, incremented = set(), set()
    for part in parts_of([*values, *trace.root.results]):
        if part.op == "%" or (part.op == "pure" and part.data == "mulmod" and part.args):
            remainders.add(part.args[-1].key)
        elif part.op == "+":
            incremented |= {one.key for one, other in (part.args, part.args[::-1]) if _is_at_most_one(other)}
    return remainders, incremented


def _is_at_most_one(value: Value) -> bool:
    return all(each.number in (0, 1) or each.op in ("!", "==", "!=", "<", "<=") for each in value.choices())
