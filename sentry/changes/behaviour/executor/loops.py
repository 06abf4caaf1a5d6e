"""Loops. An example unrolls a few rounds; a proof unrolls a counted loop, and summarises any other."""

from sentry.changes.behaviour.executor.conversions import term_as, truth
from sentry.changes.behaviour.executor.machine import Aim, Machine, PathEndedError
from sentry.changes.behaviour.executor.rounds import summarise
from sentry.changes.behaviour.executor.types import BOOL
from sentry.changes.behaviour.executor.values import Word
from sentry.changes.behaviour.terms.logic import is_set
from sentry.changes.behaviour.terms.term import FALSE, TRUE, Op, Term
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside

MORE_ROUNDS = "more rounds of a loop than are tried"
_ROUNDS = (3, 2, 1)  # in an example, by how many loops lie around it
_FIXED_ROUNDS = 32  # that are run one by one, where the count is a constant


def tested(run: Machine, condition: nodes.Expression) -> Term:
    run.visit(condition)
    value = run.evaluate(condition)
    holds = is_set(term_as(run, value)) if run.frame.yul else truth(run, value)
    run.note(Word(BOOL, holds))
    return holds


def loop(run: Machine, node: nodes.Loop) -> None:
    frame = run.frame
    outer = frame.breaks, frame.continues
    with frame.block():
        for statement in (
            node.initial.statements if isinstance(node.initial, nodes.Block) else filter(None, [node.initial])
        ):
            run.execute(statement)
        frame.breaks = []
        run.unrolling += 1
        try:
            run.until(frame.breaks, lambda: _rounds(run, node))
        finally:
            run.unrolling -= 1
            frame.breaks, frame.continues = outer


def _rounds(run: Machine, node: nodes.Loop) -> None:
    if not node.tests_first:
        _body(run, node)
    if run.proves and not _is_counted(run, node):
        summarise(run, lambda: _round(run, node))
        return
    open_rounds = _ROUNDS[min(run.unrolling, len(_ROUNDS)) - 1] if run.aim is Aim.EXAMPLE else 1
    is_endless = not run.proves and _is_endless(run, node)
    holds = TRUE
    for _ in range(8 * _FIXED_ROUNDS):
        guard = run.state.guard
        earlier, holds = holds, _test(run, node)
        if run.state.guard != guard and open_rounds <= 0 and not run.proves:
            break
        # A test that is the very same as in the last round has passed already, and counts nothing down.
        was_fixed = run.state.guard == guard and (holds is TRUE or holds is not earlier)
        if is_endless and node.condition:
            run.visit(node.condition)
            run.revert("the loop never ends")
        _body(run, node)
        open_rounds -= not was_fixed or (run.state.guard != guard and not node.step)
        if open_rounds < 0 and not run.proves:
            break
    run.stop(MORE_ROUNDS)


def _round(run: Machine, node: nodes.Loop) -> None:
    _test(run, node)
    _body(run, node)


def _test(run: Machine, node: nodes.Loop) -> Term:
    holds = tested(run, node.condition) if node.condition else TRUE
    run.branch(holds, lambda: None, lambda: run.leave(run.frame.breaks))
    return holds


def _body(run: Machine, node: nodes.Loop) -> None:
    run.frame.continues = []
    run.until(run.frame.continues, lambda: run.execute(node.body))
    if node.step:
        run.execute(node.step)


def _is_counted(run: Machine, node: nodes.Loop) -> bool:
    """Its test and its step alone end it within a few rounds. That only picks the method: either is sound."""
    undo = run.checkpoint()
    try:
        for _ in range(_FIXED_ROUNDS):
            if node.condition is None or (holds := tested(run, node.condition)).op is not Op.NUMBER:
                break
            if holds is FALSE:
                return True
            if node.step is None:
                break
            run.execute(node.step)
    except PathEndedError:
        pass
    finally:
        undo()
    return False


def _is_endless(run: Machine, node: nodes.Loop) -> bool:
    """Its test is made of locals that nothing in it assigns, and it has no other way out."""
    if node.condition is None or run.frame.yul:
        return False
    parts = [part for each in (node.condition, node.body, node.step) if each for part in inside(each, nodes.Node)]
    if any(isinstance(each, nodes.Break | nodes.Return | nodes.Assembly | nodes.Placeholder) for each in parts):
        return False
    targets = [each.target for each in parts if isinstance(each, nodes.Assignment)]
    targets += [
        each.operand for each in parts if isinstance(each, nodes.Unary) and each.operator in ("++", "--", "delete")
    ]
    assigned = {
        name.name for each in targets for name in inside(each, nodes.Identifier) if not isinstance(each, nodes.Index)
    }
    for each in inside(node.condition, nodes.Expression):
        if isinstance(each, nodes.Identifier):
            if not (local := run.frame.local(each.name)) or local.location == "storage" or each.name in assigned:
                return False
        elif isinstance(each, nodes.Call | nodes.Index) or (isinstance(each, nodes.Member) and each.name != "length"):
            return False
    return True
