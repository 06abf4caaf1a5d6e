"""Paths on which a function ends without having set its result."""

from sentry.rules.source import Local, Source, lies_between, name_of, statements_of
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names
from sentry.support.records import Record


class Unset(Record):
    result: Local
    last: nodes.Statement  # of the path
    setter: nodes.Node | None  # where another path sets it


def unset_result(source: Source) -> Unset | None:
    body = source.function.node.body
    if not (source.results and body and body.statements) or isinstance(body.statements[-1], nodes.Return):
        return None
    if source.has(nodes.Assembly, nodes.Unparsed) or source.function.node.kind != "function":
        return None
    returns = [each for each in source.all(nodes.Return) if each.value]
    for result in source.results:
        changes = [read for read in result.reads if _is_changed(source, read)]
        setters = sorted((*result.stores, *changes), key=lambda node: node.start)
        if last := _falls_through(source, body, setters, body):
            return Unset(result, last, next(iter((*setters, *returns)), None))
    return None


def _is_changed(source: Source, read: nodes.Node) -> bool:
    """A part of it is set, it is counted up, or a function is handed it by reference."""
    parent = source.parents.get(read)
    return (
        source.type_of(read).is_reference or isinstance(parent, nodes.Unary) or source.type_of(read).kind == "unknown"
    )


def _falls_through(
    source: Source, statement: nodes.Statement | None, setters: list[nodes.Node], before: nodes.Statement
) -> nodes.Statement | None:
    """The last statement on a path through this one that passes no setter and does not leave."""
    if statement is None:
        return before
    if isinstance(statement, nodes.Block):
        last: nodes.Statement | None = before
        for inner in statement.statements:
            last = last and _falls_through(source, inner, setters, last)
        return last
    if isinstance(statement, nodes.If):
        if lies_between(setters, statement.condition.start, statement.condition.end):
            return None
        arms = statement.then, statement.otherwise
        return next(filter(None, (_falls_through(source, arm, setters, statement) for arm in arms)), None)
    if isinstance(statement, nodes.Try):
        bodies = [clause.body for clause in (statement.success, *statement.catches)]
        return next(filter(None, (_falls_through(source, body, setters, statement) for body in bodies)), None)
    if isinstance(statement, nodes.Return | nodes.Revert) or lies_between(setters, statement.start, statement.end):
        return None
    if isinstance(statement, nodes.Loop):  # a search that finds nothing gives the default on purpose
        return None if lies_between(source.all(nodes.Return), statement.start, statement.end) else statement
    return None if _always_reverts(source, statement) else statement


def _always_reverts(source: Source, statement: nodes.Statement) -> bool:
    call = statement.expression if isinstance(statement, nodes.ExpressionStatement) else None
    if not isinstance(call, nodes.Call):
        return False
    if name_of(call.callee) in ("require", "assert"):
        return bool(call.arguments) and isinstance(call.arguments[0], nodes.Boolean)
    callee = source.callee(call)
    if callee and callee.has_body and not callee.node.returns and callee is not source.function:
        source.deployment.note_read(callee)
        last = statements_of(callee.node.body)[-1:]
        return callee.mentions(b"assembly") or any(isinstance(each, nodes.Revert) for each in last)
    return name_of(call.callee).strip("_").startswith("revert")


def spells_out_default(source: Source) -> nodes.Return | None:
    """A `return false` or `return 0`, in a function that also returns something else."""
    returns = [each for each in source.all(nodes.Return) if each.value]
    plain = [each for each in returns if isinstance(each.value, nodes.Boolean | nodes.Number) and not each.value.value]
    return plain[0] if 0 < len(plain) < len(returns) else None


def is_call(statement: nodes.Statement) -> bool:
    return isinstance(statement, nodes.ExpressionStatement) and isinstance(statement.expression, nodes.Call)


def only_refuses(source: Source) -> bool:
    """A stub: it works nothing out."""
    return not source.has(nodes.Declaration, nodes.Assignment, nodes.Call)


def is_relied_on(source: Source) -> bool:
    """It is called only for its result, a standard fixes that, or a function of its contract uses it."""
    function = source.function
    if function.is_view or function.name in names.ERC20_CALLS:
        return True
    for other in function.scope.functions:
        source.deployment.note_read(other)
        if other is not function and other.has_body and other.mentions(function.name.encode()):
            caller = source.other(other)
            calls = (call for call in caller.all(nodes.Call) if caller.symbol(call.callee) == [function])
            if any(not isinstance(caller.parents[call], nodes.ExpressionStatement) for call in calls):
                return True
    return False


def sets_any(source: Source) -> bool:
    return any(result.stores for result in source.results)
