"""Function bodies: from tree-sitter's statements to ours."""

from collections.abc import Callable

from tree_sitter import Node

from sentry.solidity import nodes as n
from sentry.solidity.expressions import Expressions
from sentry.solidity.tokens import MalformedError
from sentry.solidity.yul import convert_assembly


def convert_body(reader: Expressions, node: Node) -> n.Block:
    """Never raises: what cannot be read becomes a statement that holds `Unparsed`."""
    return _block(reader, node)


def unparsed(start: int, end: int) -> n.Statement:
    return n.ExpressionStatement(start, end, n.Unparsed(start, end))


def _statement(reader: Expressions, node: Node) -> n.Statement:
    if node.type == "statement":
        node = node.child(0) or node
    try:
        return _CONVERTERS.get(node.type, _expression_statement)(reader, node)
    except (MalformedError, RecursionError):
        return unparsed(node.start_byte, node.end_byte)


def _field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    if child is None:
        raise MalformedError
    return child


def _expression(reader: Expressions, node: Node) -> n.Expression:
    return reader.expression_at(node.start_byte, node.end_byte)


def _block(reader: Expressions, node: Node) -> n.Block:
    statements, unchecked = [], False
    for child in node.named_children:
        kind = child.type
        if kind == "unchecked":
            unchecked = True
        elif kind != "comment":
            statements.append(_statement(reader, child))
    return n.Block(node.start_byte, node.end_byte, statements, unchecked)


def _expression_statement(reader: Expressions, node: Node) -> n.Statement:
    start, end = node.start_byte, node.end_byte
    expression = reader.expression_at(start, end)
    if type(expression) is n.Identifier:
        if expression.name == "_":
            return n.Placeholder(start, end)
        if expression.name == "throw":
            return n.Revert(start, end)
    return n.ExpressionStatement(start, end, expression)


def _declaration(reader: Expressions, node: Node) -> n.Statement:
    start, end = node.start_byte, node.end_byte
    reader.load(start, end)
    untyped = reader.words[:2] == ["var", "("] and reader.accept("var")
    variables: list[n.Variable | None] = []
    if reader.accept("("):
        while True:
            variables.append(_tuple_place(reader, untyped))
            if not reader.accept(","):
                break
        reader.expect(")")
    else:
        variables.append(reader.variable())
    if reader.words[reader.at] not in ("=", ";", ""):
        raise MalformedError
    return n.Declaration(start, end, variables, reader.remainder() if reader.accept("=") else None)


def _tuple_place(reader: Expressions, untyped: bool) -> n.Variable | None:
    if reader.words[reader.at] in (",", ")"):
        return None
    if not untyped:
        return reader.variable()
    start, name = reader.start(), reader.name()
    return n.Variable(start, reader.end(), name, None, "")


def _condition(reader: Expressions, node: Node) -> n.Expression:
    """All that stands in the parentheses, so that a part lost to a syntax error is not silently dropped."""
    if node.has_error and len(marks := [child for child in node.children if child.type in ("(", ")")]) == 2:
        return reader.expression_at(marks[0].end_byte, marks[1].start_byte)
    return _expression(reader, _field(node, "condition"))


def _if(reader: Expressions, node: Node) -> n.Statement:
    branches = [_statement(reader, child) for child in node.named_children if child.type == "statement"]
    if not branches:
        raise MalformedError
    otherwise = branches[1] if len(branches) > 1 else None
    return n.If(node.start_byte, node.end_byte, _condition(reader, node), branches[0], otherwise)


def _for(reader: Expressions, node: Node) -> n.Statement:
    initial, condition, update = map(node.child_by_field_name, ("initial", "condition", "update"))
    return n.Loop(
        node.start_byte,
        node.end_byte,
        _statement(reader, initial) if initial and initial.is_named else None,
        _expression(reader, condition) if condition and condition.is_named else None,
        _expression_statement(reader, update) if update else None,
        _statement(reader, _field(node, "body")),
        True,
    )


def _while(reader: Expressions, node: Node) -> n.Statement:
    body = _statement(reader, _field(node, "body"))
    tests_first = node.type == "while_statement"
    return n.Loop(node.start_byte, node.end_byte, None, _condition(reader, node), None, body, tests_first)


def _return(reader: Expressions, node: Node) -> n.Statement:
    start, end = node.start_byte, node.end_byte
    reader.load(start + len("return"), end)
    return n.Return(start, end, None if reader.words[0] in (";", "") else reader.remainder())


def _emit(reader: Expressions, node: Node) -> n.Statement:
    start, end = node.start_byte, node.end_byte
    return n.Emit(start, end, reader.expression_at(start + len("emit"), end))


def _clause(reader: Expressions, node: Node, start: int) -> n.Clause:
    parameters = []
    for child in node.named_children:
        if child.type == "parameter":
            reader.load(child.start_byte, child.end_byte)
            parameters.append(reader.variable())
    body = _block(reader, _field(node, "body"))
    return n.Clause(start, body.end, parameters, body)


def _try(reader: Expressions, node: Node) -> n.Statement:
    attempt = _field(node, "attempt")
    success = _clause(reader, node, attempt.end_byte)
    catches = [_clause(reader, child, child.start_byte) for child in node.children if child.type == "catch_clause"]
    return n.Try(node.start_byte, node.end_byte, _expression(reader, attempt), success, catches)


_CONVERTERS: dict[str, Callable[[Expressions, Node], n.Statement]] = {
    "block_statement": _block,
    "variable_declaration_statement": _declaration,
    "if_statement": _if,
    "for_statement": _for,
    "while_statement": _while,
    "do_while_statement": _while,
    "return_statement": _return,
    "emit_statement": _emit,
    "try_statement": _try,
    "assembly_statement": convert_assembly,
    "revert_statement": lambda _, node: n.Revert(node.start_byte, node.end_byte),
    "break_statement": lambda _, node: n.Break(node.start_byte, node.end_byte),
    "continue_statement": lambda _, node: n.Continue(node.start_byte, node.end_byte),
}
