"""Statements, of Solidity and of assembly alike."""

from collections.abc import Callable
from typing import Any

from sentry.changes.behaviour.executor import assembly, calls, data, expressions, loops
from sentry.changes.behaviour.executor.conversions import concrete, term_as
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.messages import Sent
from sentry.changes.behaviour.executor.state import Local
from sentry.changes.behaviour.executor.types import BYTES, UINT
from sentry.changes.behaviour.executor.values import Value
from sentry.changes.behaviour.terms.logic import at_most, both, equal
from sentry.changes.behaviour.terms.strings import part_of, size, text
from sentry.changes.behaviour.terms.term import ZERO, Term, number
from sentry.solidity.syntax import nodes

_CAUGHT = {"string": bytes.fromhex("08c379a0"), "uint256": bytes.fromhex("4e487b71")}  # Error and Panic


def execute(run: Machine, node: nodes.Statement) -> None:
    run.step()
    if not isinstance(node, nodes.Block | nodes.If | nodes.Loop | nodes.Try | nodes.Switch | nodes.Assembly):
        run.visit(node)
    _EXECUTORS[type(node)](run, node)


def _block(run: Machine, node: nodes.Block) -> None:
    with run.frame.block(node.unchecked) as declared:
        for statement in node.statements:
            run.execute(statement)
    for local in declared.values():
        run.state.locals.pop(local, None)


def declare(run: Machine, variable: nodes.Variable, value: Value | None) -> Local:
    frame = run.frame
    if variable.type or frame.yul or value is None:
        kind = run.types.of(variable.type, frame.scope) if variable.type else UINT
    else:  # `var`
        kind = data.type_of(run, concrete(run, value))
    location = variable.location or ("storage" if kind.kind == "mapping" else "memory")
    if not variable.type and not frame.yul:
        location = "any"
    local = Local(variable.name, kind, location)
    frame.names[-1][variable.name or f" {variable.start}"] = local
    assignments = frame.assignments
    expressions.assign(run, local, data.zero(run, kind, location) if value is None else value)
    frame.assignments = assignments
    return local


def _declaration(run: Machine, node: nodes.Declaration) -> None:
    value = run.evaluate(node.value) if node.value else None
    count = len(node.variables)
    values = [value] * count if count == 1 or value is None else expressions.unpacked(run, value, count)
    for variable, item in zip(node.variables, values, strict=True):
        if variable is None:
            continue
        if run.version < (0, 5) and not run.frame.yul:
            _declare_for_function(run, variable, item)
        else:
            declare(run, variable, item)


def _declare_for_function(run: Machine, variable: nodes.Variable, value: Value | None) -> None:
    """Before 0.5 a local belongs to the whole function, is cleared only once, and points at storage by default."""
    is_reference = variable.type is not None and run.types.of(variable.type, run.frame.scope).is_reference
    if value is None and (run.round_start is not None or run.unrolling):
        run.stop("a local that keeps its value between rounds, as before Solidity 0.5")
    location = variable.location or ("storage" if is_reference else "")
    local = declare(run, nodes.Variable(variable.start, variable.end, variable.name, variable.type, location), value)
    run.frame.names[0][variable.name] = run.frame.names[-1].pop(variable.name, local)


def _if(run: Machine, node: nodes.If) -> None:
    def arm(statement: nodes.Statement | None) -> None:
        if statement:
            run.execute(statement)

    run.branch(loops.tested(run, node.condition), lambda: arm(node.then), lambda: arm(node.otherwise))


def _return(run: Machine, node: nodes.Return) -> None:
    frame = run.frame
    if node.value:
        value = run.evaluate(node.value)
        values = (
            [value]
            if len(frame.results) == 1
            else expressions.unpacked(run, value, len(frame.results))
            if frame.results
            else []
        )
        for local, item in zip(frame.results, values, strict=True):
            if item is not None:
                expressions.assign(run, local, item)
    run.leave(frame.returns)


def _revert(run: Machine, _: nodes.Revert) -> None:
    run.outcome.refusals.append(run.site)
    run.revert()


def _placeholder(run: Machine, _: nodes.Placeholder) -> None:
    if run.frame.inner is None:
        run.stop("`_` outside a modifier")
    run.frame.inner()


def _emit(run: Machine, node: nodes.Emit) -> None:
    if not isinstance(node.event, nodes.Call):
        run.stop("a syntax error")
    calls.emit(run, node.event)


def _try(run: Machine, node: nodes.Try) -> None:
    run.visit(node.call)
    sent = calls.started(run, node.call) if isinstance(node.call, nodes.Call) else None
    if not isinstance(sent, Sent):
        run.stop("`try` on a call that is not on disk")
    answer = run.state.answer

    def clause(clause: nodes.Clause, value: Value) -> None:
        count = len(clause.parameters)
        with run.frame.block():
            values = [value] if count == 1 else expressions.unpacked(run, value, count) if count else []
            for parameter, item in zip(clause.parameters, values, strict=True):
                declare(run, parameter, item)
            run.execute(clause.body)

    def caught(catches: list[nodes.Clause]) -> None:
        if not catches:
            run.revert(sent.failure)
        kinds = [run.types.of(each.type, run.frame.scope) for each in catches[0].parameters]
        if not kinds or kinds[0] is BYTES:
            clause(catches[0], data.new_bytes(run, answer))
            return
        matches = both(
            at_most(number(36), size(answer)), equal(part_of(answer, ZERO, number(4)), text(_CAUGHT[kinds[0].name]))
        )
        reason = data.unknown(run, kinds[0], "reason", (answer,), "the reason")
        run.branch(matches, lambda: clause(catches[0], reason), lambda: caught(catches[1:]))

    def is_catch_all(catch: nodes.Clause) -> bool:
        return not catch.parameters or run.types.of(catch.parameters[0].type, run.frame.scope) is BYTES

    catches = sorted(node.catches, key=is_catch_all)
    run.branch(sent.succeeds, lambda: clause(node.success, sent.results()), lambda: caught(catches))


def _switch(run: Machine, node: nodes.Switch) -> None:
    run.visit(node.subject)
    subject: Term = term_as(run, run.evaluate(node.subject))

    def cases(left: list[tuple[nodes.Expression | None, nodes.Block]]) -> None:
        if left and (label := left[0][0]):
            matches = equal(subject, term_as(run, run.evaluate(label)))
            run.branch(matches, lambda: run.execute(left[0][1]), lambda: cases(left[1:]))
        elif left:
            run.execute(left[0][1])

    cases(node.cases)


_EXECUTORS: dict[type, Callable[[Machine, Any], object]] = {
    nodes.Block: _block,
    nodes.Declaration: _declaration,
    nodes.ExpressionStatement: lambda run, node: run.evaluate(node.expression),
    nodes.If: _if,
    nodes.Loop: loops.loop,
    nodes.Return: _return,
    nodes.Break: lambda run, _: run.leave(run.frame.breaks),
    nodes.Continue: lambda run, _: run.leave(run.frame.continues),
    nodes.Revert: _revert,
    nodes.Placeholder: _placeholder,
    nodes.Emit: _emit,
    nodes.Try: _try,
    nodes.Switch: _switch,
    nodes.Assembly: assembly.block,
}
