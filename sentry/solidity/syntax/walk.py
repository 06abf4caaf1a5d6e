"""The parts of a statement or an expression. An assembly block is walked only when its body is asked for."""

from typing import TypeVar

from sentry.solidity.syntax import nodes

N = TypeVar("N", bound=nodes.Node)
CHILDREN: dict[type, tuple[str, ...]] = {
    nodes.Member: ("base",), nodes.Index: ("base", "index"), nodes.Slice: ("base", "low", "high"),
    nodes.Call: ("callee", "arguments", "options"), nodes.Unary: ("operand",), nodes.Binary: ("left", "right"),
    nodes.Assignment: ("target", "value"), nodes.Conditional: ("condition", "then", "otherwise"),
    nodes.Tuple: ("items",), nodes.ArrayLiteral: ("items",), nodes.YulCall: ("arguments",),
    nodes.Block: ("statements",), nodes.Declaration: ("value",), nodes.ExpressionStatement: ("expression",),
    nodes.If: ("condition", "then", "otherwise"), nodes.Loop: ("initial", "condition", "step", "body"),
    nodes.Return: ("value",), nodes.Emit: ("event",), nodes.Try: ("call", "success", "catches"),
    nodes.Clause: ("body",), nodes.Invocation: ("arguments",), nodes.Switch: ("subject", "cases"),
}  # fmt: skip


def children(node: nodes.Node) -> list[nodes.Node]:
    found: list[nodes.Node] = []
    for name in CHILDREN.get(type(node), ()):
        child = getattr(node, name)
        if isinstance(child, nodes.Node):
            found.append(child)
        elif name == "cases":
            found += [part for case in child for part in case if part]
        elif child:
            found += filter(None, child.values() if name == "options" else child)
    return found


def inside(node: nodes.Node, kind: type[N]) -> list[N]:
    """The nodes of one type in a part of the tree, itself included."""
    pending = [node]
    for each in pending:
        pending += children(each)
    return sorted((each for each in pending if isinstance(each, kind)), key=lambda each: each.start)
