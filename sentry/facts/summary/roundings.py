"""Which way each division rounds, however that is spelled."""

from collections.abc import Iterator

from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import parts_of
from sentry.flow.trace.events import Compute, Frame
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value, constant
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes

_DEEPEST = 4


def roundings(trace: Trace) -> Iterator[tuple[Frame, nodes.Node, Value, bool]]:
    """Each division, and each call of a formula that divides: where it is, its value, and whether it rounds up."""
    for compute in trace.computations:
        if compute.value.op == "/" and (up := _rounds_up(trace, compute.value)) is not None:
            yield compute.frame, compute.node, compute.value, up
    for frame in trace.frames:
        if frame.parent and len(frame.results) == 1 and (up := _helper_rounds_up(trace, frame)) is not None:
            yield frame.parent, frame.node, frame.results[0], up
        for node, function, value in frame.formulas:
            if function.is_formula and (up := _formula_rounds_up(trace, function, _DEEPEST)) is not None:
                yield frame, node, value, up


def _helper_rounds_up(trace: Trace, frame: Frame) -> bool | None:
    """No event marks a shift, or a division in Yul."""
    (result,), function = frame.results, frame.function
    if result.op == ">>" and _divisor(result):
        return _rounds_up(trace, result)
    in_yul = function.node.mutability == "pure" and function.mentions(b"assembly")
    return _formula_rounds_up(trace, function, 0) if in_yul else None


def _formula_rounds_up(caller: Trace, function: Function, depth: int) -> bool | None:
    """None unless it divides, always in one direction."""
    trace = caller.deployment.flow.deployment(function.contract).trace(function)
    found = {_rounds_up(trace, part) for part in _results(trace) if part.op == "/"}
    inner = [each for frame in trace.frames for _, each, _ in frame.formulas] if depth else []
    found |= {_formula_rounds_up(trace, each, depth - 1) for each in inner} - {None}
    return found.pop() if len(found) == 1 else None


@remembered
def _results(trace: Trace) -> list[Value]:
    return [part for result in trace.root.results for part in result.parts()]


def _divisor(quotient: Value) -> Value | None:
    """A shift to the right divides by a power of two."""
    if quotient.op == ">>" and (bits := quotient.args[1].number) is not None and 0 < bits < 256:
        return constant(2**bits)
    return quotient.args[1] if quotient.op == "/" else None


def _rounds_up(trace: Trace, quotient: Value) -> bool | None:
    """None where it rounds to the nearest."""
    if isinstance(quotient.event, Compute) and quotient.event.detail.rounds_up:
        return True
    dividend, divisor = quotient.args[0], _divisor(quotient) or quotient.args[1]
    remainders, incremented = _corrections(trace)
    if quotient.key in incremented and (divisor.key in remainders or _less_one(dividend)):
        return True  # (a - 1) / b + 1, or one more if something remains
    return (
        None
        if dividend.op == "+" and any(_is_half(t, divisor) for t in dividend.args)
        else _is_padded(dividend, divisor)
    )


def _is_half(value: Value, whole: Value) -> bool:
    if value.op == "/":
        return value.args[0].key == whole.key and value.args[1].number == 2
    return value.number is not None and value.number > 1 and 2 * value.number == whole.number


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
    """A remainder stands for whether there is one, once `iszero(iszero(...))` has been folded away."""
    return all(each.number in (0, 1) or each.op in ("%", "!", "==", "!=", "<", "<=") for each in value.choices())
