"""A function's body as a list of parts, each of which a slice can keep or leave out."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sentry.program.symbols import Contract, Function, Variable
from sentry.review.excerpts import compact
from sentry.review.mentions import Path, mentions
from sentry.solidity import nodes as n

# check: may revert. abort: always does. exit: leaves a function or a loop. act: a call whose result is not used.
Role = Literal["check", "abort", "exit", "act", "event", "unreadable", "other"]

_CHECKING_NAME = re.compile(
    r"(?i)^_*(?:require|assert|check(?!point)|only|ensure|verify|validate|enforce|auth|must|revert)"
)
_MOVING_NAME = re.compile(
    r"(?i)^(?:call|delegatecall|create2?|send)$|transfer|^_?(?:safe)?(?:approve|mint|burn|swap|deposit|withdraw|redeem)"
)
_YUL_ROLES: dict[str, Role] = {"revert": "abort", "invalid": "abort", "return": "exit", "stop": "exit"}


class Branch(NamedTuple):
    opening: str  # such as `if (a)`, `else` or `catch`
    parts: list[Part]


@dataclass(eq=False)
class Part:
    """A statement. One that holds others stands for its own condition only."""

    node: n.Node
    parent: Part | None
    branch: int  # which of its parent's
    code: str = ""
    in_loop: Part | None = None  # the outermost, which may be itself
    role: Role = "other"
    reads: set[Path] = field(default_factory=set)
    sets: set[Path] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    call_nodes: list[n.Call] = field(default_factory=list)
    declares: list[n.Variable] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    closing: str = ""  # the condition of a do-while

    def enclosing(self) -> Iterator[Part]:
        part = self.parent
        while part:
            yield part
            part = part.parent

    def holds(self, offset: int) -> bool:
        return self.node.start <= offset < self.node.end


class Body:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.parts: list[Part] = []  # at every depth, in the order of the source
        self.helpers: dict[str, Part] = {}  # assembly's own functions
        node = function.node
        self.top = self._convert(node.body.statements if node.body else [], None, 0)
        variables = [*node.parameters, *node.returns, *(each for part in self.parts for each in part.declares)]
        self.locals = {each.name for each in variables}
        self._pointers = {each.name for each in variables if each.location == "storage"}

    def part_at(self, offset: int) -> Part | None:
        holders = (part for part in self.parts if part.holds(offset))
        return min(holders, key=lambda part: part.node.end - part.node.start, default=None)

    def state_set_by(self, part: Part) -> set[Path]:
        return {
            path
            for path in part.sets
            if path[0] not in self.locals or (path[0] in self._pointers and not part.declares)
        } - {("(memory)",)}

    def may_act(self, calls: Collection[str]) -> bool:
        """Whether any of them could change state, as far as names tell."""
        own = (self.function.scope.lookup(name) for name in calls)
        changes = any(isinstance(found, list) and not found[0].is_view for found in own)
        return changes or moves_value(calls)

    def calls_out(self, part: Part) -> bool:
        """Whether it calls a function, not a view, of another contract whose type is plain to see."""
        for call in part.call_nodes:
            if isinstance(call.callee, n.Member):
                target = call.callee.base.callee if isinstance(call.callee.base, n.Call) else call.callee.base
                symbol = self.function.scope.lookup(target.name) if isinstance(target, n.Identifier) else None
                contract = symbol.type.contract if isinstance(symbol, Contract | Variable) else None
                found = contract.member(call.callee.name) if contract else None
                if isinstance(found, list) and not found[0].is_view:
                    return True
        return False

    def may_check(self, calls: Collection[str]) -> bool:
        """Whether any of them is the contract's own, and has a way to revert."""
        own = (self.function.scope.lookup(name) for name in calls)
        functions = (function for found in own if isinstance(found, list) for function in found)
        return any(function.mentions(word) for function in functions for word in (b"require", b"revert", b"assert"))

    def _code(self, start: int, end: int) -> str:
        return compact(self.function.file.text.data[start:end])

    def _convert(self, statements: list[n.Statement], parent: Part | None, branch: int) -> list[Part]:
        return [self._part(statement, parent, branch) for statement in statements]

    def _part(self, node: n.Statement, parent: Part | None, branch: int) -> Part:
        part = Part(node, parent, branch)
        part.in_loop = (parent and parent.in_loop) or (part if isinstance(node, n.Loop) else None)
        self.parts.append(part)
        expressions, part.declares, bodies = _contents(node)
        found = mentions(expressions)
        part.reads, part.calls, part.call_nodes = found.reads, found.calls, found.call_nodes
        part.sets = found.sets | {(each.name,) for each in part.declares}
        part.role = self._role(node, expressions)
        if not bodies:
            part.code = self._simple(node)
            return part
        at = node.start
        for body in bodies:
            if body is node and isinstance(node, n.Block):
                opening, statements = "unchecked" if node.unchecked else "", node.statements
            else:
                opening = self._code(at, body.start)
                statements = body.statements if isinstance(body, n.Block) and not body.unchecked else [body]
            part.branches.append(Branch(opening, self._convert(statements, part, len(part.branches))))
            at = body.end
        part.closing = self._code(at, node.end)
        part.code = " ".join((*(each.opening for each in part.branches), part.closing))
        if isinstance(node, n.Assembly):
            part.branches[0].parts.extend(self._yul_function(function, part) for function in node.functions)
        return part

    def _yul_function(self, node: n.Function, parent: Part) -> Part:
        """It is kept whole or not at all."""
        part = self.helpers[node.name] = Part(node, parent, 0, self._code(node.start, node.end))
        self.parts.append(part)
        return part

    def _simple(self, node: n.Statement) -> str:
        """The reason for a revert decides nothing."""
        if isinstance(node, n.Revert):
            return "revert();"
        call = node.expression if isinstance(node, n.ExpressionStatement) else None
        if isinstance(call, n.Call) and called_name(call) == "require" and len(call.arguments) == 2:
            condition = self._code(node.start, call.arguments[1].start).rstrip("( ")
            if condition.endswith(","):
                return f"{condition[:-1].rstrip()});"
        return self._code(node.start, node.end)

    def _role(self, node: n.Statement, expressions: list[n.Expression | None]) -> Role:
        if any(isinstance(each, n.Unparsed) for each in expressions):
            return "unreadable"
        match node:
            case n.Revert():
                return "abort"
            case n.Return() | n.Break() | n.Continue():
                return "exit"
            case n.Emit():
                return "event"
            case n.ExpressionStatement(expression=n.YulCall() as call):
                return _YUL_ROLES.get(call.name, "check" if _CHECKING_NAME.match(call.name) else "act")
            case n.ExpressionStatement(expression=n.Call() as call):
                return "check" if self._only_checks(call) else "act"
            case n.Declaration(value=n.Call() as call) if _CHECKING_NAME.match(called_name(call)):
                return "check"
        return "other"

    def _only_checks(self, call: n.Call) -> bool:
        """A view whose result is dropped can do nothing but revert."""
        found = self.function.scope.lookup(called_name(call)) if isinstance(call.callee, n.Identifier) else None
        return bool(_CHECKING_NAME.match(called_name(call))) or (isinstance(found, list) and found[0].is_view)


def moves_value(calls: Collection[str]) -> bool:
    return any(_MOVING_NAME.search(name) for name in calls)


def called_name(call: n.Call) -> str:
    return call.callee.name if isinstance(call.callee, n.Identifier | n.Member) else ""


def _contents(node: n.Statement | None) -> tuple[list[n.Expression | None], list[n.Variable], list[n.Statement]]:
    """Its own expressions, the variables that it declares, and the bodies that it holds."""
    match node:
        case n.Declaration():
            return [node.value], [each for each in node.variables if each], []
        case n.ExpressionStatement():
            return [node.expression], [], []
        case n.Return():
            return [node.value], [], []
        case n.If():
            return [node.condition], [], [node.then, *filter(None, [node.otherwise])]
        case n.Loop():
            expressions, declared = [node.condition], []
            for clause in (node.initial, node.step):
                for statement in clause.statements if isinstance(clause, n.Block) else [clause]:
                    own, variables, _ = _contents(statement)
                    expressions += own
                    declared += variables
            return expressions, declared, [node.body]
        case n.Try():
            clauses = [node.success, *node.catches]
            return [node.call], [each for clause in clauses for each in clause.parameters], [c.body for c in clauses]
        case n.Switch():
            return [node.subject], [], [body for _, body in node.cases]
        case n.Assembly():
            return [], [], [node.body]
        case n.Block():
            return [], [], [node]
    return [], [], []
