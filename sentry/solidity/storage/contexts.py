"""What a name or a call stands for in one function of one deployed contract, as far as no transaction decides it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sentry.solidity.program.symbols import Contract, Function, Scope, Variable
from sentry.solidity.storage.code import code_of
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside
from sentry.support.lazy import remembered

MEMORY = "(memory)"  # among a function's locals: all that its assembly stores there
_RESULT = "(result)"
_MOST_DEPTH = 8


class Context(NamedTuple):
    scope: Scope
    heir: Contract | None = None  # whose overrides and constructor count
    function: Function | None = None
    arguments: Mapping[str, Meaning] = {}

    def within(self, function: Function, arguments: Sequence[nodes.Expression] = ()) -> Context:
        """The function's context, when it is called from here with these arguments."""
        given = zip(function.node.parameters, arguments, strict=False)
        return Context(function.scope, self.heir, function, {each.name: (value, self) for each, value in given})

    def meaning(self, node: nodes.Expression) -> Meaning | None:
        """The expression behind a local, a parameter, a constant or a call. A tuple holds several that it can be."""
        if isinstance(node, nodes.Call):
            called = self.callee(node)
            result = called and locals_of(called[0]).get(_RESULT)
            return (result, self.within(*called)) if called and result else None
        if isinstance(node, nodes.Identifier) and self.function:
            if value := locals_of(self.function).get(node.name):
                return value, self
            if any(parameter.name == node.name for parameter in self.function.node.parameters):
                return self.arguments.get(node.name)
        if not (variable := self.constant(node)):
            return None
        return (variable.node.value, Context(variable.scope, self.heir)) if variable.node.value else self._set(variable)

    def constant(self, node: nodes.Expression) -> Variable | None:
        named = self.scope.follow(path_of(node))
        return named if isinstance(named, Variable) and named.node.mutability in ("constant", "immutable") else None

    def callee(self, call: nodes.Call) -> tuple[Function, list[nodes.Expression]] | None:
        """The function that runs, with its arguments. The receiver of an attached one is the first."""
        found, arguments = self.scope.follow(path_of(call.callee)), call.arguments
        if not isinstance(found, list) and isinstance(call.callee, nodes.Member):
            found, arguments = list(self._attached(call.callee.name)), [call.callee.base, *arguments]
        overloads = found if isinstance(found, list) else []
        function = next((each for each in overloads if len(each.node.parameters) == len(arguments)), None)
        if function and self.heir and isinstance(call.callee, nodes.Identifier) and not function.in_library:
            function = self.heir.dispatch(function)
        return (function, arguments) if function and function.has_body else None

    def _attached(self, name: str) -> Iterator[Function]:
        for scope in dict.fromkeys((self.scope, self.scope.file)):
            for path in (path for using in scope.definitions.usings for path in using.paths):
                if isinstance(found := scope.follow([*path, name]) or scope.follow(path), list):
                    yield from (function for function in found if function.name == name)

    def _set(self, immutable: Variable) -> Meaning | None:
        """By its constructor, with the arguments that an heir gives that."""
        owner = immutable.scope
        if not (isinstance(owner, Contract) and owner.constructor):
            return None
        value = locals_of(owner.constructor).get(immutable.name)
        for heir in self.heir.order if self.heir and value else ():
            for used in (*heir.node.bases, *(heir.constructor.node.modifiers if heir.constructor else ())):
                if value and used.path[-1] == owner.name and used.arguments:
                    return value, Context(heir, self.heir, heir.constructor).within(owner.constructor, used.arguments)
        return (value, self.within(owner.constructor)) if value else None


Meaning = tuple[nodes.Expression, Context]


def path_of(node: nodes.Expression) -> list[str]:
    if isinstance(node, nodes.Member):
        return [*path_of(node.base), node.name]
    return [node.name if isinstance(node, nodes.Identifier) else ""]


def spelling_of(node: nodes.Expression, context: Context) -> str:
    """The text of what it stands for, which is the same in two versions if its value is."""
    for _ in range(_MOST_DEPTH):
        node, context = context.meaning(node) or (node, context)
    return "".join(code_of(context.scope.file, node).split())


@remembered
def parts_of(function: Function) -> list[nodes.Node]:
    """Every statement and expression, those in assembly too."""
    outer = inside(function.node.body, nodes.Node) if function.node.body else []
    blocks = (each.body for each in outer if isinstance(each, nodes.Assembly))
    return [*outer, *(part for block in blocks for part in inside(block, nodes.Node))]


@remembered
def locals_of(function: Function) -> dict[str, nodes.Expression]:
    values: dict[str, list[nodes.Expression]] = {}
    for part in parts_of(function):
        match part:
            case nodes.Declaration(variables=[nodes.Variable(name=name)], value=nodes.Expression() as value):
                values.setdefault(name, []).append(value)
            case nodes.Assignment(target=nodes.Identifier(name=name), value=value):
                values.setdefault(name, []).extend([value] if part.operator == "=" else [part.target, value])
            case nodes.YulCall(name="mstore", arguments=[_, value]):
                values.setdefault(MEMORY, []).append(value)
            case nodes.Return(value=nodes.Expression() as value):
                values.setdefault(_RESULT, []).append(value)
    if len(function.node.returns) == 1 and (named := values.get(function.node.returns[0].name)):
        values.setdefault(_RESULT, named)
    return {
        name: each[0] if len(each) == 1 else nodes.Tuple(each[0].start, each[0].end, [*each])
        for name, each in values.items()
    }
