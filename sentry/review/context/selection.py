"""The code around some functions, the most telling first, as far as there is room."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from sentry.review.context.graph import Graph
from sentry.review.context.listing import size_of
from sentry.solidity.program.symbols import Function


def around(graph: Graph, functions: Sequence[Function], room: int) -> list[Function]:
    """Modifiers come whatever the room, which is in estimated tokens."""
    chosen = dict.fromkeys(functions)
    chosen |= dict.fromkeys(f for each in functions for f in graph.callees(each) if f.node.kind == "modifier")
    for function in _neighbours(graph, list(chosen)):
        if function not in chosen and size_of(function) <= room:
            chosen[function] = None
            room -= size_of(function)
    return [function for function in chosen if function not in functions]


def _neighbours(graph: Graph, functions: Sequence[Function]) -> Iterator[Function]:
    def in_turn(relation: Callable[[Function], list[Function]], of: Sequence[Function]) -> list[Function]:
        """One of each function's before a second of any, so that a busy one does not take all the room."""
        return [each for row in zip_longest(*map(relation, of)) for each in row if each]

    callees = in_turn(graph.callees, functions)
    yield from callees
    yield from in_turn(graph.callers, functions)
    yield from in_turn(graph.writers, functions)
    yield from in_turn(graph.callees, list(dict.fromkeys(callees)))
    yield from in_turn(graph.readers, functions)
