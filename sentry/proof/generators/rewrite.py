"""Small edits to Solidity, in the file's own indentation."""

import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from sentry.findings import Location
from sentry.proof.errors import UnprovenError
from sentry.results import Edit
from sentry.solidity.program.symbols import Contract, File, Function
from sentry.solidity.syntax import nodes


def replace(file: File, start: int, end: int, text: str) -> Edit:
    if file.is_dependency:
        raise UnprovenError(f"the patch would have to change a dependency, {file.path}")
    return Edit(Location(file.path, *file.text.position(start), *file.text.position(end)), text)


def source(file: File, node: nodes.Node) -> str:
    return file.text.slice(node.start, node.end)


def offsets(file: File, place: Location) -> tuple[int, int]:
    def offset(line: int, column: int) -> int:
        return len("\n".join([*file.text.lines[: line - 1], file.text.lines[line - 1][: column - 1]]).encode())

    return offset(place.line, place.column), offset(place.end_line, place.end_column)


def before(file: File, statement: nodes.Node, lines: Sequence[str]) -> Edit:
    return replace(file, statement.start, statement.start, "".join(line + gap(file, statement) for line in lines))


def after(file: File, statement: nodes.Node, line: str) -> Edit:
    return replace(file, statement.end, statement.end, gap(file, statement) + line)


def without(file: File, statement: nodes.Node) -> Edit:
    return replace(file, len(file.text.data[: statement.start].rstrip(b" \t").removesuffix(b"\n")), statement.end, "")


def at_start(function: Function, *lines: str) -> Edit:
    body = _body(function)
    if body.statements:
        return before(function.file, body.statements[0], lines)
    return replace(function.file, body.start + 1, body.start + 1, f" {' '.join(lines)} ")


def with_modifier(function: Function, invocation: str) -> Edit:
    """After the other modifiers."""
    node, data = function.node, function.file.text.data
    header = data[node.header_end : _body(function).start]
    comments_or_returns = re.compile(rb"\s*(?:\breturns\b|//|/\*|\Z)")
    found = comments_or_returns.search(header)
    at = node.header_end + (found.start() if found else 0)
    return replace(function.file, at, at, f" {invocation}")


def with_members(contract: Contract, text: str) -> Edit:
    """At the end, so that no existing variable of this contract moves to another slot."""
    file, end = contract.file, contract.node.end - 1
    at = len(file.text.data[:end].rstrip())
    margin = gap(file, contract.functions[0].node).removeprefix("\n") if contract.functions else "    "
    return replace(file, at, at, "\n\n" + indent(text, margin))


def fresh_name(contract: Contract, wanted: str) -> str:
    while contract.lookup(wanted):
        wanted += "_"
    return wanted


def statements_around(function: Function, node: nodes.Node) -> Iterator[tuple[nodes.Block, nodes.Statement]]:
    """Each block that holds the node, outermost first, with the statement of it that does."""
    pending: list[nodes.Statement | None] = [_body(function)]
    for statement in pending:
        if statement is None or not statement.start <= node.start < statement.end:
            continue
        if isinstance(statement, nodes.Block):
            inner = [each for each in statement.statements if each.start <= node.start < each.end]
            yield from ((statement, each) for each in inner)
            pending += inner
        elif isinstance(statement, nodes.If):
            pending += [statement.then, statement.otherwise]
        elif isinstance(statement, nodes.Loop):
            pending.append(statement.body)


def _body(function: Function) -> nodes.Block:
    if function.node.body is None:
        raise UnprovenError(f"{function.name}() has no body to patch")
    return function.node.body


def gap(file: File, node: nodes.Node) -> str:
    """What separates this statement from one beside it."""
    margin = file.text.slice(file.text.data.rfind(b"\n", 0, node.start) + 1, node.start)
    return " " if margin.strip() else f"\n{margin}"
