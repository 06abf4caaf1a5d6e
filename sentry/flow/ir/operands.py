"""What the lowering of calls and of assembly needs from the lowering of expressions, which calls them in turn."""

from __future__ import annotations

from typing import Protocol

from sentry.flow.ir.builder import Builder
from sentry.flow.ir.instructions import Operand, Term
from sentry.solidity.program.symbols import Function, Scope, Symbol
from sentry.solidity.syntax import nodes


class Operands(Protocol):
    out: Builder
    function: Function
    scope: Scope

    def operand(self, node: nodes.Expression) -> Operand: ...
    def value(self, node: nodes.Expression) -> Operand: ...
    def term(self, node: nodes.Expression) -> Term: ...
    def required(self, node: nodes.Expression) -> Term: ...
    def symbol(self, node: nodes.Expression) -> Symbol | None: ...
    def binary(self, sign: str, left: Operand, right: Operand, node: nodes.Node, safe: bool = False) -> Operand: ...
