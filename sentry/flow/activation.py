"""A frame while it runs: the values that its terms have in this call."""

from __future__ import annotations

from sentry.flow.events import Frame
from sentry.flow.ir import Term
from sentry.flow.values import ABSENT, SIMPLIFIERS, Value
from sentry.program.symbols import Contract


class Activation:
    __slots__ = ("bound", "contract", "environment", "frame")

    def __init__(self, frame: Frame, contract: Contract | None, environment: dict[str, Value]) -> None:
        self.frame, self.contract, self.environment = frame, contract, environment
        self.bound: dict[Term, Value] = dict(zip(frame.body.parameters, frame.arguments, strict=False))

    def bind(self, term: Term) -> Value:
        value: Value = term.closed or self.bound.get(term) or self._evaluate(term)
        return value

    def bind_all(self, terms: tuple[Term, ...]) -> tuple[Value, ...]:
        """The hottest lines of an audit, so the common counts are spelled out, and `bind` with them."""
        known = self.bound.get
        if len(terms) == 1:
            first = terms[0]
            return (first.closed or known(first) or self._evaluate(first),)
        if len(terms) == 2:
            first, second = terms
            left = first.closed or known(first) or self._evaluate(first)
            return left, second.closed or known(second) or self._evaluate(second)
        return tuple([term.closed or known(term) or self._evaluate(term) for term in terms]) if terms else ()

    def _evaluate(self, term: Term) -> Value:
        op, args = term.op, term.args
        if not args:
            if op == "constant" or op == "variable":
                value = term.closed = Value(op, (), term.data)
                return value
            if op == "result":
                return ABSENT
            value = self.environment.get(op) or Value(op, (), term.data)
        elif op == "select" and (known := self.bind(args[2]).number) is not None:
            value = self.bind(args[0 if known else 1])
        else:
            value = SIMPLIFIERS.get(op, Value)(op, self.bind_all(args), term.data)
            if value.op == "constant" and args[0].closed and args[-1].closed and len(args) < 3:
                term.closed = value
        self.bound[term] = value
        return value
