"""Statements to instructions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sentry.flow.ir.builder import DEAD, Builder, Local, Path
from sentry.flow.ir.calls import is_shared
from sentry.flow.ir.expressions import Expressions
from sentry.flow.ir.instructions import NOTHING, ZERO, Body, Instruction, Invocation, ModifierUse, Op, Operand, Term
from sentry.solidity.program import types
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.syntax import nodes


def lower(function: Function) -> Body:
    return _Statements(function).body()


class _Statements:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.out = Builder(function.scope, function.node)
        self.expressions = Expressions(self.out, function)
        self.results: list[Local] = []
        self.exits: list[Path] = []
        self.breaks: list[Path] = []
        self.continues: list[Path] = []

    def body(self) -> Body:
        out, function, node, body = self.out, self.function, self.function.node, Body()
        out.in_assembly = out.uses_assembly = function.in_assembly
        parameters, in_memory = [], {}
        for position, declared in enumerate(function.parameter_types):
            variable = node.parameters[position]
            parameters.append(Term("parameter"))
            local = out.declare(variable.name, declared, parameters[-1], variable.location == "storage")
            if is_shared(variable, declared):
                in_memory[position] = local
        for position, declared in enumerate(function.return_types):
            variable = node.returns[position]
            self.results.append(
                out.declare(variable.name, declared, _default(declared), variable.location == "storage")
            )
        if node.modifiers:
            body.modifiers = [use for invocation in node.modifiers if (use := self._modifier(invocation))]
        body.start = len(out.instructions)
        out.emit(Op.JOIN, node)
        if block := node.body:
            self._block(block)
        exits = [path for path in (*self.exits, out.leave()) if path.frontier]
        out.instructions.append(Instruction(Op.JOIN, node, (), None, _frontier(exits), -1))
        if self.results:
            body.returns = tuple([_returned(local, exits) for local in self.results])
        for position, local in in_memory.items() if exits else ():
            if local not in out.repointed and (last := _returned(local, exits)) is not parameters[position]:
                body.changes[position] = last
        body.instructions, body.parameters = out.instructions, tuple(parameters)
        body.local_names, body.uses_assembly = out.local_names, out.uses_assembly
        del self.expressions.calls  # a cycle, which would keep all that the lowering used
        return body

    def _modifier(self, node: nodes.Invocation) -> ModifierUse | None:
        symbol = self.function.scope.follow(node.path)
        callee = symbol.constructor if isinstance(symbol, Contract) else symbol[0] if isinstance(symbol, list) else None
        arguments = self.expressions.calls.passed(callee, node.arguments)
        if not isinstance(symbol, Contract):
            return ModifierUse(node, callee, arguments)
        if callee and len(arguments) == len(callee.node.parameters):
            self.out.emit(Op.INVOKE, node, arguments, Invocation(callee, "static"))
        return None

    def statement(self, node: nodes.Statement) -> None:
        if self.out.frontier:
            _LOWERINGS[type(node)](self, node)

    def _block(self, node: nodes.Block) -> None:
        out = self.out
        checked, mark = out.checked, out.open_block()
        out.checked = checked and not node.unchecked
        for statement in node.statements:
            if out.frontier:
                _LOWERINGS[type(statement)](self, statement)
        out.close_block(mark)
        out.checked = checked

    def _emit(self, node: nodes.Emit) -> None:
        arguments = node.event.arguments if isinstance(node.event, nodes.Call) else []
        self.out.emit(Op.EMIT, node, tuple([self.expressions.term(argument) for argument in arguments]))

    def _declaration(self, node: nodes.Declaration) -> None:
        if node.value is None:
            for variable in filter(None, node.variables):
                declared = self.function.scope.type_of(variable.type)
                stored = self._is_pointer(variable, declared)
                if stored and self.function.file.version < (0, 5):
                    initial = self.out.emit(Op.NOTE, node, (), "unset_pointer")
                else:
                    initial = _default(declared)
                self.out.declare(variable.name, declared, initial, stored)
            return
        if len(node.variables) == 1 and (only := node.variables[0]):
            value = self.expressions.operand(node.value)
            shares = self.out.in_memory(node.value, value.term) if only.location == "memory" else None
            local = self._bind(only, value, node)
            if shares and not value.stored and is_shared(only, local.type):
                self.out.repoint(local, shares)
            return
        values = self.expressions.unpack(node.value, len(node.variables))
        for place, value in zip(node.variables, values, strict=True):
            if place:
                self._bind(place, value, node)

    def _is_pointer(self, variable: nodes.Variable, declared: types.Type) -> bool:
        old_default = not variable.location and declared.is_reference and self.function.file.version < (0, 5)
        return variable.location == "storage" or old_default

    def _bind(self, variable: nodes.Variable, value: Operand, node: nodes.Node) -> Local:
        declared = self.function.scope.type_of(variable.type) if variable.type else value.type
        if declared is types.LITERAL or self.out.in_assembly:
            declared = types.UINT
        stored = self._is_pointer(variable, declared) and (value.stored or variable.location == "storage")
        term = value.term if stored else self.out.load(value, node).term
        return self.out.declare(variable.name, declared, term, stored)

    def _if(self, node: nodes.If) -> None:
        out = self.out
        condition, outer = self.expressions.term(node.condition), out.condition
        otherwise = out.branch(condition, node.condition)
        self.statement(node.then)
        then = out.leave()
        out.resume(otherwise)
        if node.otherwise:
            self.statement(node.otherwise)
        otherwise = out.leave()
        out.merge([then, otherwise], node, condition)
        if then.frontier and otherwise.frontier:
            out.condition = outer

    def _return(self, node: nodes.Return) -> None:
        if node.value:
            values = self.expressions.unpack(node.value, len(self.results))
            for local, value in zip(self.results, values, strict=True):
                self.out.values[local] = value.term if local.stored else self.out.load(value, node.value).term
        self.exits.append(self.out.leave())

    def _loop(self, node: nodes.Loop) -> None:
        mark = self.out.open_block()
        initial = node.initial.statements if isinstance(node.initial, nodes.Block) else [node.initial]
        for statement in filter(None, initial):
            self.statement(statement)
        if self.out.frontier:
            self._rounds(node)
        self.out.close_block(mark)

    def _rounds(self, node: nodes.Loop) -> None:
        out = self.out
        outer, condition = (out.loop, self.breaks, self.continues), out.condition
        out.emit(Op.LOOP, node)
        out.loop, self.breaks, self.continues = len(out.instructions) - 1, [], []
        carried = {local: Term("same", (term,)) for local, term in out.values.items()}
        out.values = dict(carried)
        skipped = self._loop_test(node) if node.tests_first else DEAD
        self.statement(node.body)
        out.merge([out.leave(), *self.continues], node)
        if node.step:
            self.statement(node.step)
        if not node.tests_first:
            skipped = self._loop_test(node)
        changed = []
        for local, term in carried.items():
            if _is_changed(later := out.values.get(local, term), term):
                term.op, term.data = "carried", (node.start, local.name)
                changed.append((term, later))
        if changed:
            out.emit(Op.NEXT_ROUND, node, (), changed)
        again = out.leave()
        # The end of a round leads out as well: that stands for the last round.
        exits = [skipped, again, *self.breaks]
        out.loop, self.breaks, self.continues = outer
        out.merge(exits, node)
        out.condition = condition
        for local, term in carried.items():
            if out.values.get(local) is term and term.op == "same":
                out.values[local] = term.args[0]

    def _loop_test(self, node: nodes.Loop) -> Path:
        if node.condition is None:
            return DEAD
        condition = self.expressions.term(node.condition)
        self.out.emit(Op.LOOP_TEST, node.condition, (condition,))
        return self.out.branch(condition, node.condition)

    def _switch(self, node: nodes.Switch) -> None:
        out, ends = self.out, []
        subject = self.expressions.term(node.subject)
        for label, block in node.cases:
            rest = out.branch(Term("==", (subject, self.expressions.term(label))), label) if label else DEAD
            self.statement(block)
            ends.append(out.leave())
            out.resume(rest)
        out.merge([*ends, out.leave()], node)

    def _try(self, node: nodes.Try) -> None:
        out, ends = self.out, []
        self.expressions.calls.tried = node.call
        # A call to the contract itself is expanded in place, and its failure undoes all of it.
        failed = out.branch(Term("succeeded"), node.call) if self.expressions.calls.is_to_self(node.call) else None
        results = self.expressions.unpack(node.call, len(node.success.parameters))
        failed = failed or out.branch(Term("succeeded", (out.instructions[-1].result,)), node.call)
        succeeded = out.leave()
        for clause in (node.success, *node.catches):
            out.resume(succeeded if clause is node.success else failed)
            mark = out.open_block()
            for position, variable in enumerate(clause.parameters):
                self._bind(variable, results[position] if clause is node.success else NOTHING, node)
            self.statement(clause.body)
            out.close_block(mark)
            ends.append(out.leave())
        out.merge(ends, node)

    def _assembly(self, node: nodes.Assembly) -> None:
        out = self.out
        out.in_assembly = out.uses_assembly = True
        out.scratch, out.words = {}, {}
        out.assembly_functions = {f.name: Function(f, self.function.scope, in_assembly=True) for f in node.functions}
        self.statement(node.body)
        out.in_assembly = False


_LOWERINGS: dict[type, Callable[[_Statements, Any], object]] = {
    nodes.ExpressionStatement: lambda lowering, node: lowering.expressions.discard(node.expression),
    nodes.Declaration: _Statements._declaration,
    nodes.Block: _Statements._block,
    nodes.If: _Statements._if,
    nodes.Return: _Statements._return,
    nodes.Revert: lambda lowering, _: lowering.out.leave(),
    nodes.Emit: _Statements._emit,
    nodes.Loop: _Statements._loop,
    nodes.Assembly: _Statements._assembly,
    nodes.Placeholder: lambda lowering, node: lowering.out.emit(Op.PLACEHOLDER, node),
    nodes.Break: lambda lowering, _: lowering.breaks.append(lowering.out.leave()),
    nodes.Continue: lambda lowering, _: lowering.continues.append(lowering.out.leave()),
    nodes.Switch: _Statements._switch,
    nodes.Try: _Statements._try,
}


def _default(declared: types.Type) -> Term:
    return Term("blank") if declared.is_reference else ZERO


def _is_changed(later: Term, first: Term) -> bool:
    """Handing a value in memory to a function does not count: few functions change it."""
    pending, seen = [later], set()
    while pending:
        term = pending.pop()
        if term is not first and term not in seen:
            if term.op not in ("same", "select", "either"):
                return True
            seen.add(term)
            pending += term.args[:2]
    return False


def _frontier(paths: list[Path]) -> tuple[int, ...]:
    return tuple([index for path in paths for index in path.frontier])


def _returned(local: Local, exits: list[Path]) -> Term:
    if not exits:
        return NOTHING.term
    result = exits[-1].values[local]
    for path in reversed(exits[:-1]):
        early = path.values[local]
        if early is not result:
            result = (
                Term("select", (early, result, path.condition)) if path.condition else Term("either", (early, result))
            )
    return result
