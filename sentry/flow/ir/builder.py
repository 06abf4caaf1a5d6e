"""The state of one function's lowering: its instructions so far, and its locals on the current path."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

from sentry.flow.ir.instructions import NOTHING, Instruction, Op, Operand, Term
from sentry.solidity.program.symbols import Function, Scope
from sentry.solidity.program.types import Type
from sentry.solidity.syntax import nodes

Steps = tuple[Term, ...]  # the field and index terms that lead into a value, outermost first


class Local:
    __slots__ = ("name", "shares", "stored", "type")

    def __init__(self, name: str, declared: Type, stored: bool) -> None:
        self.name, self.type, self.stored = name, declared, stored
        self.shares: tuple[Local, Steps] | None = None  # the local in memory that this one points into


class Path:
    """Where control is. An empty frontier means that nothing reaches here."""

    __slots__ = ("condition", "frontier", "values")

    def __init__(self, frontier: tuple[int, ...], values: dict[Local, Term], condition: Term | None) -> None:
        self.frontier, self.values = frontier, values
        self.condition = condition  # the branches that led here, which tell early returns apart


DEAD = Path((), {}, None)


class Builder:
    def __init__(self, scope: Scope, node: nodes.Node) -> None:
        self.scope = scope
        self.instructions = [Instruction(Op.JOIN, node, (), None, (), -1)]
        self.frontier: tuple[int, ...] = (0,)
        self.values: dict[Local, Term] = {}
        self.condition: Term | None = None
        self.visible: dict[str, Local] = {}
        self.local_names: set[str] = set()
        self.loop = -1
        version = scope.file.version
        self.checked, self._locals_outlive_blocks = version >= (0, 8), version < (0, 5)
        self.in_assembly = False
        self.uses_assembly = False
        self.assembly_functions: dict[str, Function] = {}
        self.scratch: dict[int | None, Term] = {}  # what assembly last stored in memory, by offset
        self.words: dict[tuple[Term | None, int], Term] = {}  # the same by pointer and offset, the latest last
        self.repointed: set[Local] = set()
        self._shadowed: list[tuple[str, Local | None]] = []

    def emit(self, op: int, node: nodes.Node, operands: tuple[Term, ...] = (), detail: Any = None) -> Term:
        instruction = Instruction(op, node, operands, detail, self.frontier, self.loop)
        if self.frontier:
            self.frontier = (len(self.instructions),)
            self.instructions.append(instruction)
        return instruction.result

    def load(self, operand: Operand, node: nodes.Node) -> Operand:
        if not operand.stored:
            return operand
        return Operand(self.emit(Op.READ, node, (operand.term,), operand.type), operand.type)

    def declare(self, name: str, declared: Type, value: Term, stored: bool = False) -> Local:
        local = Local(name, declared, stored)
        self._shadowed.append((name, self.visible.get(name)))
        self.visible[name] = local
        self.local_names.add(name)
        self.values[local] = value
        return local

    def modify(self, local: Local, steps: Steps, value: Term) -> None:
        """Change a part of a value in memory, for every local that points at it."""
        if shares := local.shares:
            local, steps = shares[0], (*shares[1], *steps)
        whole = self.values[local] = _with(self.values.get(local, NOTHING.term), steps, value)
        for other in self.values:
            if other.shares and other.shares[0] is local:
                self.values[other] = reduce(_inside, other.shares[1], whole)

    def repoint(self, local: Local, shares: tuple[Local, Steps] | None) -> None:
        """The local now points at other memory."""
        for other in self.values:
            if other.shares and other.shares[0] is local:
                other.shares = None
        while shares and (outer := shares[0].shares):
            shares = outer[0], (*outer[1], *shares[1])
        local.shares = shares if shares is None or shares[0] is not local else None
        self.repointed.add(local)

    def in_memory(self, node: nodes.Node, term: Term) -> tuple[Local, Steps] | None:
        """The local that `a.b[i]` is part of, and the way there."""
        steps: Steps = ()
        while isinstance(node, nodes.Member | nodes.Index) and term.op in ("field", "index"):
            node, term, steps = node.base, term.args[0], (term, *steps)
        local = self.visible.get(node.name) if isinstance(node, nodes.Identifier) else None
        return (local, steps) if local and not local.stored else None

    def open_block(self) -> int:
        return len(self._shadowed)

    def close_block(self, mark: int) -> None:
        """Forget the locals that were declared since `open_block` gave this mark."""
        if self._locals_outlive_blocks:
            return
        while len(self._shadowed) > mark:
            name, earlier = self._shadowed.pop()
            self.values.pop(self.visible.pop(name), None)
            if earlier:
                self.visible[name] = earlier

    def leave(self) -> Path:
        """Take the current path away, to be resumed or merged later."""
        path = Path(self.frontier, self.values, self.condition)
        self.frontier, self.values = (), {}
        return path

    def resume(self, path: Path) -> None:
        self.frontier, self.values, self.condition = path.frontier, path.values.copy(), path.condition

    def branch(self, condition: Term, node: nodes.Node) -> Path:
        """Go on where the condition holds, and return the path where it does not."""
        if not self.frontier:
            return DEAD
        instructions, first = self.instructions, len(self.instructions)
        negated = Term("!", (condition,))
        instructions.append(Instruction(Op.ASSUME, node, (negated,), None, self.frontier, self.loop))
        instructions.append(Instruction(Op.ASSUME, node, (condition,), first, self.frontier, self.loop))
        otherwise = Path((first,), self.values.copy(), self._and(negated))
        self.frontier, self.condition = (first + 1,), self._and(condition)
        return otherwise

    def _and(self, condition: Term) -> Term:
        return Term("&&", (self.condition, condition)) if self.condition else condition

    def merge(self, paths: Sequence[Path], node: nodes.Node, condition: Term | None = None) -> None:
        """Go on from all of these. With a condition there are two, and it picks the first."""
        live = [path for path in paths if path.frontier]
        self.resume(live[0] if live else DEAD)
        if len(live) < 2:
            return
        for path in live[1:]:
            for local, theirs in path.values.items():
                ours = self.values.setdefault(local, theirs)
                if ours is not theirs:
                    chosen = Term("select", (ours, theirs, condition)) if condition else Term("either", (ours, theirs))
                    self.values[local] = chosen
        self.frontier = tuple([index for path in live for index in path.frontier])
        self.condition = None
        self.emit(Op.JOIN, node)


def _inside(whole: Term, step: Term) -> Term:
    return Term(step.op, (whole, *step.args[1:]), step.data)


def _with(whole: Term, steps: Steps, value: Term) -> Term:
    if not steps:
        return value
    step = steps[0]
    return Term("with", (whole, _with(_inside(whole, step), steps[1:], value), *step.args[1:]), step.data)
