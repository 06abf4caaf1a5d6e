"""One function's tree, walked once: its nodes by type, their parents, and where each local is set and read."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from sentry.flow.ir.instructions import Op
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Event, Frame
from sentry.solidity.program import binding, types
from sentry.solidity.program.symbols import Function, Scope, Symbol, Variable
from sentry.solidity.program.types import Type
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import CHILDREN, children, inside
from sentry.support.lazy import cached_property
from sentry.support.text import COMMENT_OR_STRING, words_in

N = TypeVar("N", bound=nodes.Node)
_SCOPES = frozenset((nodes.Block, nodes.Loop, nodes.Clause))
_UNREAD = frozenset((nodes.Assembly, nodes.Revert, nodes.Unparsed))  # the walk does not see the names in these


def covers(outer: nodes.Node, inner: nodes.Node) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


class Local:
    """A parameter, a named result or a local variable."""

    __slots__ = ("in_assembly", "reads", "role", "stores", "variable")

    def __init__(self, variable: nodes.Variable, role: str) -> None:
        self.variable, self.role = variable, role
        self.reads: list[nodes.Node] = []
        self.stores: list[nodes.Declaration | nodes.Assignment] = []  # of the whole variable
        self.in_assembly = False  # where it may be read or set


class Source:
    def __init__(self, deployment: Deployment, function: Function) -> None:
        deployment.note_read(function)
        self.deployment, self.function = deployment, function
        self.raw = function.file.text.data[function.node.start : function.node.end]
        self.parents: dict[nodes.Node, nodes.Node] = {}
        self.local_of: dict[nodes.Node, Local] = {}
        self.locals: dict[nodes.Variable, Local] = {}
        self._by_type: dict[type, list[Any]] = defaultdict(list)
        self._callees: dict[nodes.Call, Function | None] = {}
        self._visible: dict[str, Local] = {}
        self._hidden: list[tuple[str, Local | None]] = []
        node = function.node
        self.parameters = [self._declare(variable, "parameter") for variable in node.parameters]
        self.results = [self._declare(variable, "result") for variable in node.returns]
        for part in filter(None, (*node.modifiers, node.body)):
            self._visit(part, node)
        self.kinds = frozenset(self._by_type)  # of its nodes

    def _declare(self, variable: nodes.Variable, role: str) -> Local:
        local = Local(variable, role)
        self._hidden.append((variable.name, self._visible.get(variable.name)))
        self._visible[variable.name] = local
        self.locals[variable] = local
        return local

    def _visit(self, node: Any, parent: Any) -> None:
        kind = type(node)
        self.parents[node] = parent
        self._by_type[kind].append(node)
        if kind is nodes.Identifier:
            if local := self._visible.get(node.name):
                self.local_of[node] = local
                whole = self.parents[parent] if type(parent) is nodes.Tuple else parent
                if type(whole) is nodes.Assignment and (whole.target is node or whole.target is parent):
                    local.stores.append(whole)
                else:
                    local.reads.append(node)
        elif kind is nodes.Member:
            self._visit(node.base, node)
        elif kind is nodes.Binary:
            self._visit(node.left, node)
            self._visit(node.right, node)
        elif kind is nodes.ExpressionStatement:
            self._visit(node.expression, node)
        elif kind is nodes.Call and not node.options:
            self._visit(node.callee, node)
            for argument in filter(None, node.arguments):
                self._visit(argument, node)
        elif kind in _UNREAD:
            for name in self._visible.keys() & words_in(self.function.file.text.slice(node.start, node.end)):
                self._visible[name].reads.append(node)
                self._visible[name].in_assembly |= kind is not nodes.Revert
        elif kind in CHILDREN:
            self._visit_parts(node)

    def _visit_parts(self, node: Any) -> None:
        kind, mark = type(node), len(self._hidden)
        for variable in node.parameters if kind is nodes.Clause else ():
            self._declare(variable, "local")
        for child in node.statements if kind is nodes.Block else children(node):
            self._visit(child, node)
        if kind is nodes.Declaration:
            for variable in filter(None, node.variables):
                self._declare(variable, "local").stores += [node] if node.value else []
        elif kind in _SCOPES and self.function.file.version >= (0, 5):  # earlier, a local lived to the function's end
            while len(self._hidden) > mark:
                name, outer = self._hidden.pop()
                if outer:
                    self._visible[name] = outer
                else:
                    self._visible.pop(name, None)

    def all(self, kind: type[N]) -> list[N]:
        """In the order of the text. Assembly is left out."""
        return self._by_type.get(kind, [])

    def has(self, *kinds: type[nodes.Node]) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def around(self, node: nodes.Node, kind: type[N]) -> Iterator[N]:
        """What holds the node, innermost first."""
        while node in self.parents:
            node = self.parents[node]
            if isinstance(node, kind):
                yield node

    @cached_property
    def code(self) -> bytes:
        """Its text with comments and strings blanked, so that offsets hold."""
        return COMMENT_OR_STRING.sub(lambda found: b" " * len(found[0]), self.raw)

    def code_of(self, node: nodes.Node) -> bytes:
        return self.code[node.start - self.function.node.start : node.end - self.function.node.start]

    def spelling(self, node: nodes.Node) -> bytes:
        """Equal for two nodes that are written alike."""
        return b"".join(self.code_of(node).split())

    def are_alike(self, one: nodes.Node, other: nodes.Node) -> bool:
        """They are written alike, down to their strings."""
        if type(one) is not type(other) or name_of(one) != name_of(other) or self.spelling(one) != self.spelling(other):
            return False
        strings = [[each.value for each in inside(node, nodes.String)] for node in (one, other)]
        texts = [self.function.file.text.data[node.start : node.end] for node in (one, other)]
        return strings[0] == strings[1] and not any(b"revert" in text and b'"' in text for text in texts)

    def symbol(self, node: nodes.Node) -> Symbol | None:
        """What a name or a dotted name refers to, when no local hides it."""
        if isinstance(node, nodes.Identifier):
            return None if node in self.local_of else self.function.scope.lookup(node.name)
        if isinstance(node, nodes.Member) and isinstance(owner := self.symbol(node.base), Scope):
            return owner.member(node.name)
        return None

    def type_of(self, node: nodes.Node) -> Type:
        """Of a variable, or a field or an element of one."""
        if local := self.local_of.get(node):
            return self.function.scope.type_of(local.variable.type)
        if isinstance(symbol := self.symbol(node), Variable):
            return symbol.type
        if isinstance(node, nodes.Index):
            return self.type_of(node.base).element or types.UNKNOWN
        if isinstance(node, nodes.Member):
            struct = self.type_of(node.base).struct
            return struct.fields.get(node.name, types.UNKNOWN) if struct else types.UNKNOWN
        return types.UNKNOWN

    def is_stored(self, node: nodes.Node) -> bool:
        """It names a place in storage."""
        while isinstance(node, nodes.Index | nodes.Member):
            node = node.base
        if local := self.local_of.get(node):
            return local.variable.location == "storage"
        return isinstance(symbol := self.symbol(node), Variable) and not symbol.node.mutability

    def callee(self, call: nodes.Call) -> Function | None:
        """The declaration that a call resolves to."""
        if call not in self._callees:
            self._callees[call] = self._resolve(call)
        return self._callees[call]

    def _resolve(self, call: nodes.Call) -> Function | None:
        symbol = self.symbol(call.callee)
        if isinstance(symbol, list):
            return binding.best_overload(symbol, [self.type_of(argument) for argument in call.arguments])
        return self._methods.get(call) if isinstance(call.callee, nodes.Member) else None

    @cached_property
    def _methods(self) -> dict[nodes.Node, Function | None]:
        steps = self.deployment.body(self.function).instructions
        return {step.node: step.detail.function for step in steps if step.op == Op.INVOKE} | {
            step.node: step.detail.declaration for step in steps if step.op == Op.CALL
        }

    def other(self, function: Function) -> Source:
        return Source(self.deployment, function)

    @cached_property
    def frame(self) -> Frame:
        return Frame(self.function, self.deployment.body(self.function), None, self.function.node, ())

    def at(self, node: nodes.Node) -> Event:
        """The node, as an event to point at."""
        return Event(0, None, self.frame, node, None)

    def declaration(self, scope: Scope, node: nodes.Node) -> Event:
        """A declaration outside this function, as an event to point at."""
        return declared_at(self.frame, scope, node)


def declared_at(near: Frame, scope: Scope, node: nodes.Node) -> Event:
    """A declaration, as an event for a step of the evidence. Only its file and its span count."""
    return Event(0, None, Frame(Function(near.function.node, scope), near.body, None, node, ()), node, None)


def name_of(node: nodes.Node | None) -> str:
    """The last name in `a`, `s.a`, `a[i]` or `uint(a)`."""
    while True:
        if isinstance(node, nodes.Index):
            node = node.base
        elif isinstance(node, nodes.Call) and isinstance(node.callee, nodes.TypeExpression) and node.arguments:
            node = node.arguments[0]
        else:
            return node.name if isinstance(node, nodes.Identifier | nodes.Member) else ""


def statements_of(statement: nodes.Statement | None) -> list[nodes.Statement]:
    return statement.statements if isinstance(statement, nodes.Block) else [statement] if statement else []


def lies_between(ordered: Sequence[nodes.Node], start: int, end: int) -> bool:
    """Whether one of these nodes, which are in the order of the text, starts in this span."""
    at = bisect_left(ordered, start, key=attrgetter("start"))
    return at < len(ordered) and ordered[at].start < end
