"""Internal calls and modifiers."""

from collections.abc import Callable, Sequence
from functools import partial

from sentry.changes.behaviour.executor import data, names, unread
from sentry.changes.behaviour.executor.calls import overriding
from sentry.changes.behaviour.executor.conversions import coerced
from sentry.changes.behaviour.executor.machine import Frame, Machine
from sentry.changes.behaviour.executor.statements import declare
from sentry.changes.behaviour.executor.values import Value
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.syntax import nodes

_DEEPEST = 40
_BULKY = 1500  # bytes of a pure function that a proof does not look into while it is unchanged


def invoke(run: Machine, function: Function, arguments: list[Value]) -> Value:
    reach, name = run.subject.reach, function.name
    if len(arguments) != len(function.node.parameters):
        run.stop(f"a call of {name} with other arguments than it takes")
    as_unknown = partial(_as_unknown, run, function, arguments)
    if not function.has_body:
        return as_unknown(f"{name} has no body")
    if reach.is_model(function.scope):
        if run.proves:
            return as_unknown(f"{name} is known only from a model of its library")
        run.outcome.models.append((run.state.guard, function.contract.name if function.contract else name))
    is_bulky = function.node.mutability == "pure" and function.node.end - function.node.start > _BULKY
    is_formula = is_bulky and not any(kind.is_reference for kind in (*function.parameter_types, *function.return_types))
    if run.proves and is_formula and run.subject.changed.isdisjoint(reach.closure(function)):
        return as_unknown(f"{name} is a long formula")
    return run.attempt(lambda: unread.as_value(entered(run, function, arguments)), as_unknown)


def entered(run: Machine, function: Function, arguments: Sequence[Value]) -> list[Value]:
    if run.depth > _DEEPEST or sum(site.function is function for site in run.site.outwards()) > 2:
        run.stop(f"recursion in {function.name}")
    is_exposed = function.in_library and function.node.visibility in ("public", "external")
    is_linked = is_exposed and run.frame.scope is not function.scope
    if is_linked and any(word in function.file.text.data for word in (b"msg.data", b"msg.sig", b"calldatasize")):
        run.stop("calldata that a linked library reads")
    frame = Frame(function.scope, function, run.site)
    run.depth += 1
    try:
        with run.inside(frame):
            run.visit(nodes.Node(function.node.start, function.node.body_start))
            bind(run, function.node.parameters, arguments, is_linked)
            frame.results = [declare(run, variable, None) for variable in function.node.returns]
            with_modifiers(run, frame, function.node.modifiers)
    finally:
        run.depth -= 1
    results = [run.state.locals[local] for local in frame.results]
    for local in frame.names[0].values():
        run.state.locals.pop(local, None)
    return results


def bind(run: Machine, parameters: Sequence[nodes.Variable], values: Sequence[Value], by_value: bool = False) -> None:
    """A library's public function is called from outside it through the ABI, which copies memory."""
    for parameter, value in zip(parameters, values, strict=True):
        local = declare(run, parameter, value)
        if by_value and local.type.is_reference and local.location != "storage":
            run.state.locals[local] = data.copied(run, run.state.locals[local], local.type)


def with_modifiers(run: Machine, frame: Frame, modifiers: Sequence[nodes.Invocation]) -> None:
    function = frame.function
    assert function and function.node.body
    with run.inside(frame):
        if not modifiers:
            frame.returns = []
            run.until(frame.returns, partial(run.execute, function.node.body))
            return
        first, rest = modifiers[0], partial(with_modifiers, run, frame, modifiers[1:])
        found = frame.scope.follow(first.path)
        is_base = function.contract and any(base.path == first.path for base in function.contract.node.bases)
        if isinstance(found, Contract) or (is_base and function.node.kind == "constructor"):
            rest()  # the arguments of a base's constructor
            return
        run.visit(first)
        values = [run.evaluate(argument) for argument in first.arguments]
        modifier = (
            (overriding(run, found[0]) if len(first.path) == 1 else found[0]) if isinstance(found, list) else None
        )
        if modifier and modifier.node.body and not (run.proves and run.subject.reach.is_model(modifier.scope)):
            _modifier(run, modifier, modifier.node.body, values, rest)
        else:
            _unread_modifier(run, first, modifier, values, rest)


def _modifier(
    run: Machine, modifier: Function, body: nodes.Block, values: list[Value], rest: Callable[[], None]
) -> None:
    if run.subject.reach.is_model(modifier.scope):
        run.outcome.models.append((run.state.guard, modifier.contract.name if modifier.contract else modifier.name))
    frame = Frame(modifier.scope, modifier, run.site)
    frame.inner = rest
    with run.inside(frame):
        bind(run, modifier.node.parameters, values)
        run.until(frame.returns, partial(run.execute, body))


def _unread_modifier(
    run: Machine, used: nodes.Invocation, model: Function | None, values: list[Value], rest: Callable[[], None]
) -> None:
    name, reach = ".".join(used.path), run.subject.reach
    key = reach.key(model) if model else run.unread_name(name)
    reason = f"{name} is known only from a model of its library" if model else f"{name} is not on disk"
    reaches = unread.Reaches.READS if model and reach.only_reads(model) else unread.Reaches.WRITES
    code = unread.Unknown(key, name, reason, reaches, changes_memory=False, gives_nothing=True)
    unread.call(run, code, [run.code(each) for each in used.arguments], values, [])
    rest()
    last = model.node.body.statements[-1:] if model and model.node.body else []
    if run.proves and not (last and isinstance(last[0], nodes.Placeholder)):
        unread.call(run, code._replace(key=f"after {key}"), [], [], [])


def _as_unknown(run: Machine, function: Function, arguments: list[Value], reason: str) -> Value:
    reach, node, callee = run.subject.reach, function.node, names.callee_of(run, function)
    if any(each.location == "storage" for each in node.returns) or any(k.kind == "function" for k in callee.results):
        run.stop(reason)
    is_read = function.has_body and not reach.is_model(function.scope)
    mutability = node.mutability if run.version >= (0, 5) else ""  # before that, nothing enforces it
    code = unread.Unknown(
        reach.key(function),
        f"{function.name}()",
        reason,
        {"pure": unread.Reaches.NOTHING, "view": unread.Reaches.READS}.get(mutability, unread.Reaches.WRITES),
        is_on_disk=is_read,
        changes_memory=reach.may_change_memory(function),
        uses_addresses=reach.uses_raw_memory(function),
        may_halt=reach.may_halt(function),
        needs_last_answer=reach.mentions(function, "returndatasize"),
        gives_nothing=not node.returns,
    )
    pairs = zip(arguments, callee.parameters, node.parameters, strict=True)
    inputs = [
        coerced(run, value, kind, each.location or ("storage" if kind.kind == "mapping" else "memory"))
        for value, kind, each in pairs
    ]
    return unread.as_value(unread.call(run, code, callee.names, inputs, callee.results))
