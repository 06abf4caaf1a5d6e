"""The code around some functions, the most telling first, as far as there is room."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import zip_longest

from sentry.review.context.diff import Diff
from sentry.review.context.graph import Graph
from sentry.review.context.rows import size_of
from sentry.solidity.program.symbols import Function

Relation = Callable[[Function], list[Function]]


def around(graph: Graph, functions: Sequence[Function], room: int, diff: Diff | None = None) -> list[Function]:
    """A function comes with its modifiers, whatever the room, which is in estimated tokens."""

    def with_modifiers(each: Function) -> dict[Function, None]:
        return dict.fromkeys([each, *(f for f in graph.callees(each) if f.node.kind == "modifier")])

    chosen = {f: None for each in functions for f in with_modifiers(each)}
    for function in _neighbours(graph, functions, list(chosen), diff):
        if function not in chosen and size_of(function) <= room:
            fresh = (
                [each for each in with_modifiers(function) if each not in chosen] if function.has_body else [function]
            )
            chosen |= dict.fromkeys(fresh)
            room -= sum(map(size_of, fresh))
    return [function for function in chosen if function not in functions]


def _neighbours(
    graph: Graph, given: Sequence[Function], functions: Sequence[Function], diff: Diff | None
) -> Iterator[Function]:
    """First what the edit's values come from and go to, and how it is reached; then the rest of each function's.
    `functions` are the `given` with their modifiers."""
    flowing = cache(lambda each: diff.flowing(each) or None if diff else None)

    def on_flow(relation: Relation) -> Relation:
        return lambda each: [f for f in relation(each) if f.name in (flowing(each) or [f.name])]

    def once_called(function: Function) -> list[Function]:
        found = (function.scope.lookup(name) for name in sorted(flowing(function) or ()))
        return [f for each in found if isinstance(each, list) for f in each if f.has_body and not f.file.is_dependency]

    yield from (callees := _in_turn(on_flow(graph.callees), functions))
    yield from _in_turn(once_called, functions)
    yield from _in_turn(on_flow(graph.declared), functions)
    yield from (callers := _in_turn(graph.callers, given))
    yield from (readers := _in_turn(lambda each: graph.readers(each, flowing(each)), functions) if diff else [])
    yield from _in_turn(lambda each: graph.writers(each, flowing(each)), functions)
    yield from (deeper := _in_turn(graph.callees, callees))
    yield from _in_turn(graph.callees, functions)
    if diff:
        yield from _in_turn(graph.callers, [each for each in callers if not each.is_entry])
        yield from _in_turn(graph.readers, callees)
        yield from _in_turn(graph.callees, deeper)
        yield from _in_turn(graph.callers, [each for each in readers if each.is_view])
    yield from _in_turn(graph.writers, functions)
    yield from _in_turn(graph.readers, functions)


def _in_turn(relation: Relation, of: Iterable[Function]) -> list[Function]:
    """One of each function's before a second of any, so that a busy one does not take all the room."""
    return list(dict.fromkeys(each for row in zip_longest(*map(relation, of)) for each in row if each))
