"""The places in a function that can be cited."""

from collections.abc import Iterable

from sentry.findings import Location
from sentry.flow.trace.answers import remembered
from sentry.solidity.program.imports import KNOWN_PREFIX
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes as n


@remembered
def statements(function: Function) -> list[n.Node]:
    """The header, then the statements at every depth, in the order of the source."""
    node = function.node
    found: dict[int, n.Node] = {node.start: node}
    pending = list(node.body.statements) if node.body else []
    while pending:
        statement = pending.pop()
        if not isinstance(statement, n.Block):
            found.setdefault(statement.start, statement)
        pending += _inside(statement)
    return [found[start] for start in sorted(found)]


def function_at(program: Program, location: Location) -> Function | None:
    # A model of a library is not its code, and the reader knows the library.
    file = None if location.path.startswith(KNOWN_PREFIX) else program.file(location.path)
    if file is None:
        return None
    position, place = file.text.position, (location.line, location.column)
    return next((f for f in file.all_functions if position(f.node.start) <= place < position(f.node.end)), None)


def statement_at(function: Function, location: Location) -> n.Node:
    """The innermost that holds the place."""
    position, place = function.file.text.position, (location.line, location.column)
    holders = (each for each in reversed(statements(function)) if position(each.start) <= place < position(each.end))
    return next(holders, function.node)


def _inside(statement: n.Statement) -> Iterable[n.Statement]:
    match statement:
        case n.Block():
            return statement.statements
        case n.If():
            return filter(None, (statement.then, statement.otherwise))
        case n.Loop() | n.Assembly():
            return [statement.body]
        case n.Try():
            return [clause.body for clause in (statement.success, *statement.catches)]
        case n.Switch():
            return [body for _, body in statement.cases]
    return []
