"""What the names in a function refer to."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from sentry.flow.trace.answers import remembered
from sentry.review.excerpts import compact
from sentry.solidity.program.symbols import Contract, Function, Scope, Struct, Symbol, Variable
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.code import tokens_of


class Declaration(NamedTuple):
    """Of a state variable, a constant, a struct or an enum."""

    scope: Scope
    start: int
    name: str
    parts: tuple[str, ...]  # its code, with each member apart


@remembered
def declarations_for(function: Function) -> list[Declaration]:
    """Those that it names, and those that they name in turn."""
    found: dict[nodes.Node, Declaration] = {}
    pending: list[tuple[Scope, nodes.Node]] = [(function.scope, function.node)]
    for scope, node in pending:
        for owner, symbol in _named(scope, node):
            if isinstance(symbol, nodes.Enum):
                if (home := _home_of(symbol, owner)) and not home.file.is_dependency:
                    found[symbol] = _declaration(home, symbol)
            elif isinstance(symbol, Variable | Struct) and not (
                symbol.node in found or symbol.scope.file.is_dependency
            ):
                found[symbol.node] = _declaration(symbol.scope, symbol.node)
                pending.append((symbol.scope, symbol.node))
    return list(found.values())


def declarations_in(scope: Scope) -> list[Declaration]:
    own = scope.definitions
    declared: list[nodes.StateVariable | nodes.Struct | nodes.Enum] = [*own.variables, *own.structs, *own.enums]
    return [_declaration(scope, each) for each in declared]


def _declaration(scope: Scope, node: nodes.StateVariable | nodes.Struct | nodes.Enum) -> Declaration:
    code = compact(scope.file.text.data[node.start : node.end])
    if isinstance(node, nodes.StateVariable):
        return Declaration(scope, node.start, node.name, (code,))
    parts = re.findall(r"[^{};,]*[{;,]|[^{};,]+|\}", code)
    return Declaration(scope, node.start, node.name, tuple(filter(None, map(str.strip, parts))))


def _home_of(enum: nodes.Enum, user: Scope) -> Scope | None:
    """An enum's node does not know its scope."""
    program, files = user.file.program, [user.file]
    for scope in chain(user.order if isinstance(user, Contract) else (), files):
        if enum in scope.definitions.enums:
            return scope
        imported = (program.imported(scope.file, each.path) for each in scope.file.unit.imports)
        files += [each for each in dict.fromkeys(imported) if each and each not in files]
    return None


def functions_named_in(function: Function) -> Iterator[Function]:
    """Every overload. A method of a value is not among them, since that takes its type."""
    return (each for _, symbol in _named(function.scope, function.node) if isinstance(symbol, list) for each in symbol)


def _named(scope: Scope, node: nodes.Node) -> Iterator[tuple[Scope, Symbol]]:
    """Each with the scope in which it was found."""
    symbol: Symbol | None = None
    previous = ""
    for token in tokens_of(scope.file.text, node):
        if token != ".":
            owner = symbol if previous == "." and isinstance(symbol, Scope) else scope
            if previous == ".":
                symbol = symbol.member(token) if isinstance(symbol, Scope) else None
            else:
                symbol = scope.lookup(token) if previous not in ("function", "modifier") else None
            if symbol:
                yield owner, symbol
        previous = token
