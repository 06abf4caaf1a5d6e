"""What the names in a function refer to."""

from collections.abc import Iterator
from typing import NamedTuple

from sentry.flow.trace.answers import remembered
from sentry.review.excerpts import compact
from sentry.solidity.program.symbols import Function, Scope, Struct, Symbol, Variable
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.code import tokens_of


class Declaration(NamedTuple):
    """Of a state variable, a constant, a struct or an enum."""

    scope: Scope
    start: int
    code: str


@remembered
def declarations_for(function: Function) -> list[Declaration]:
    """Those that it names, and those that they name in turn."""
    found: dict[object, Declaration] = {}
    pending: list[tuple[Scope, nodes.Node]] = [(function.scope, function.node)]
    for scope, node in pending:
        for symbol in _named(scope, node):
            if isinstance(symbol, nodes.Enum):
                code = f"enum {symbol.name} {{ {', '.join(symbol.members)} }}"
                found[symbol] = Declaration(function.file, -1, code)
            elif isinstance(symbol, Variable | Struct) and symbol not in found and not symbol.scope.file.is_dependency:
                home, declared = symbol.scope, symbol.node
                code = compact(home.file.text.data[declared.start : declared.end])
                found[symbol] = Declaration(home, declared.start, code)
                pending.append((home, declared))
    return list(found.values())


def functions_named_in(function: Function) -> Iterator[Function]:
    """Every overload. A method of a value is not among them, since that takes its type."""
    return (each for symbol in _named(function.scope, function.node) if isinstance(symbol, list) for each in symbol)


def _named(scope: Scope, node: nodes.Node) -> Iterator[Symbol]:
    symbol: Symbol | None = None
    previous = ""
    for token in tokens_of(scope.file.text, node):
        if token != ".":
            if previous == ".":
                symbol = symbol.member(token) if isinstance(symbol, Scope) else None
            else:
                symbol = scope.lookup(token) if previous not in ("function", "modifier") else None
            if symbol:
                yield symbol
        previous = token
