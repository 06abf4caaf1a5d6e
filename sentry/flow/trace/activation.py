"""A frame while it runs: the values that its terms have in this call."""

from __future__ import annotations

from sentry.flow.ir.instructions import Term
from sentry.flow.trace.events import Frame
from sentry.flow.trace.values import ABSENT, SIMPLIFIERS, Value
from sentry.solidity.program.symbols import Contract


class Activation:
    __slots__ = ("bound", "contract", "environment", "frame")

    def __init__(self, frame: Frame, contract: Contract | None, environment: dict[str, Value]) -> None:
        self.frame, self.contract, self.environment = frame, contract, environment
        self.bound: dict[Term, Value] = {}
        for term, argument in zip(frame.body.parameters, frame.arguments):  # noqa: B905, as a keyword is slow
            self.bound[term] = argument

    def bind(self, term: Term) -> Value:
        value: Value = term.closed or self.bound.get(term) or self._evaluate(term)
        return value

    def bind_all(self, terms: tuple[Term, ...]) -> tuple[Value, ...]:
        """The hottest lines of an audit, so `bind` is spelled out here and in `_evaluate`."""
        bound = self.bound
        if len(terms) == 1:
            term = terms[0]
            return (term.closed or bound.get(term) or self._evaluate(term),)
        values = []
        for term in terms:
            values.append(term.closed or bound.get(term) or self._evaluate(term))
        return tuple(values)

    def _evaluate(self, term: Term) -> Value:
        op, args, bound = term.op, term.args, self.bound
        if len(args) == 2:
            first, last = args
            left = first.closed or bound.get(first) or self._evaluate(first)
            right = last.closed or bound.get(last) or self._evaluate(last)
            value = SIMPLIFIERS.get(op, Value)(op, (left, right), term.data)
            if value.op == "constant" and first.closed and last.closed:
                term.closed = value
        elif len(args) == 1:
            first = args[0]
            operand = first.closed or bound.get(first) or self._evaluate(first)
            value = SIMPLIFIERS.get(op, Value)(op, (operand,), term.data)
            if value.op == "constant" and first.closed:
                term.closed = value
        elif op == "constant" or op == "variable":
            value = term.closed = Value(op, (), term.data)
            return value
        elif op == "result":
            return ABSENT
        elif not args:
            value = self.environment.get(op) or Value(op, (), term.data)
        elif op == "select" and (known := self.bind(args[2]).number) is not None:
            value = self.bind(args[0 if known else 1])
        else:
            value = SIMPLIFIERS.get(op, Value)(op, self.bind_all(args), term.data)
        bound[term] = value
        return value
