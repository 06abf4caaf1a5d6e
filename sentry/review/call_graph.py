"""Which of a finding's few functions call which, by name."""

from collections.abc import Mapping, Sequence

from sentry.program.graphs import closure
from sentry.program.symbols import Function
from sentry.review.parts import Body


class CallGraph:
    def __init__(self, bodies: Sequence[Body]) -> None:
        functions = [body.function for body in bodies]
        self.callees: dict[Function, list[Function]] = {}
        self._runs: dict[Function, list[Function]] = {}  # callees and modifiers
        for body in bodies:
            function = body.function
            called = {name for part in body.parts for name in part.calls}
            modifiers = {each.path[-1] for each in function.node.modifiers}
            self.callees[function] = [each for each in functions if each.name in called and each is not function]
            self._runs[function] = [*self.callees[function], *(each for each in functions if each.name in modifiers)]

    def run_by(self, start: Function | None) -> set[Function]:
        """Itself included."""
        return closure({start} if start else set(), self._runs.__getitem__)

    def leading_to(self, target: Function | None) -> set[Function]:
        """Itself included."""
        return {function for function in self._runs if target in self.run_by(function)}

    def callees_first(self, entry: Function | None) -> list[Function]:
        return _post_order([*filter(None, [entry]), *self.callees], self.callees)


def _post_order(starts: Sequence[Function], edges: Mapping[Function, list[Function]]) -> list[Function]:
    seen: set[Function] = set()
    order: list[Function] = []

    def visit(function: Function) -> None:
        if function not in seen:
            seen.add(function)
            for each in edges[function]:
                visit(each)
            order.append(function)

    for start in starts:
        visit(start)
    return order
