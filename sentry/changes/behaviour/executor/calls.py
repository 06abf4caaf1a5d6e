"""What a call means: a conversion, a built-in, an internal function, a message, or code that is not on disk."""

from collections.abc import Sequence
from operator import itemgetter

from sentry.changes.behaviour.executor import abi, builtins, data, messages, names, unread
from sentry.changes.behaviour.executor.conversions import cast, coerced, concrete, store, term_as, word
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.messages import Options, Sent
from sentry.changes.behaviour.executor.names import Callee
from sentry.changes.behaviour.executor.order import in_any_order, outdated
from sentry.changes.behaviour.executor.state import Keys, zero_leaf
from sentry.changes.behaviour.executor.types import UNKNOWN, Type
from sentry.changes.behaviour.executor.values import COUNT, NOTHING, Either, Literal, Path, Routine, Value, Word
from sentry.changes.behaviour.terms.logic import at_most
from sentry.changes.behaviour.terms.strings import EMPTY, part_of
from sentry.changes.behaviour.terms.term import LONGEST, ZERO, Term, number, record
from sentry.solidity.program.symbols import Contract, Function, Scope, Signal, Struct
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside

_OF_ADDRESS = ("call", "delegatecall", "staticcall", "callcode", "transfer", "send")


def call(run: Machine, node: nodes.Call) -> Value:
    result = started(run, node)
    if isinstance(result, Sent):
        run.require(result.succeeds, result.failure)
        return result.results()
    return result


def started(run: Machine, node: nodes.Call) -> Value | Sent:
    callee, given = _without_old_options(node)
    path = names.path_of(run, callee)
    symbol = run.frame.scope.follow(path) if path else None
    if path and symbol is None and (builtin := builtins.FUNCTIONS.get(".".join(path))):
        return builtin(run, node)
    if isinstance(callee, nodes.New):
        return _new(run, run.types.of(callee.type, run.frame.scope), node, given)
    if isinstance(symbol, Signal):
        return emit(run, node)
    if isinstance(symbol, Struct):
        return _struct(run, run.types.named(symbol, "", symbol.scope), node)
    if isinstance(symbol, list):
        return _internal(run, symbol, node, is_virtual=isinstance(callee, nodes.Identifier))
    kind = names.type_named(run, callee)
    if kind and kind.kind != "unknown" and len(node.arguments) == 1:
        return cast(run, run.evaluate(node.arguments[0]), kind)
    if path and path[0] == "super" and len(path) == 2:
        return _super(run, path[1], node)
    if path and names.is_missing(run, callee):
        return _missing(run, ".".join(path), node, given)
    if isinstance(callee, nodes.Member):
        return _member(run, callee, node, given)
    return _through_pointer(run, run.evaluate(callee), _values(run, node))


def _without_old_options(node: nodes.Call) -> tuple[nodes.Expression, dict[str, nodes.Expression]]:
    """`f.value(v)(...)` is the spelling of `f{value: v}(...)` before 0.7."""
    callee, given = node.callee, dict(node.options)
    while isinstance(callee, nodes.Call) and isinstance(inner := callee.callee, nodes.Member):
        if inner.name not in ("value", "gas") or len(callee.arguments) != 1:
            break
        given[inner.name], callee = callee.arguments[0], inner.base
    return callee, given


def _values(run: Machine, node: nodes.Call) -> list[Value]:
    changes, values = run.changes, []
    for argument in node.arguments:
        before = run.changes
        values.append(run.evaluate(argument))
        if run.changes != before:  # the compiler may have copied an earlier one to memory by now
            values[:-1] = [outdated(run, each) for each in values[:-1]]
    if node.names and run.changes != changes:  # they are worked out in the declaration's order, not this one
        return [in_any_order(run, value) for value in values]
    return values


def _options(run: Machine, given: dict[str, nodes.Expression]) -> Options:
    return dict(sorted([(name, run.evaluate(value)) for name, value in given.items()], key=itemgetter(0)))


def emit(run: Machine, node: nodes.Call) -> Value:
    changes, values = run.changes, _values(run, node)
    if run.changes != changes and len(values) > 1:  # indexed ones come first, in one of the compiler's two pipelines
        values = [in_any_order(run, value) for value in values]
    if found := names.picked(run, names.signals(run, node.callee), node.names, values):
        messages.emit(run, *found)
        return NOTHING
    name = run.code(node.callee)
    run.assume(key := run.unread_name(name), name)
    identity = record(f"event {key} {node.names}", abi.encoded(run, values))
    messages.log(run, name, identity, abi.flattened(run, [run.code(each) for each in node.arguments], values))
    return NOTHING


def _struct(run: Machine, kind: Type, node: nodes.Call) -> Value:
    fields = [(at, field) for at, field in enumerate(kind.fields) if field.type.kind != "mapping"]
    callee = Callee(kind.name, [field.name for _, field in fields], [field.type for _, field in fields])
    if not (found := names.picked(run, [callee], node.names, _values(run, node))):
        run.stop(f"a {kind.name} with other members than it has")
    made, changes = run.allocate(kind, zero_leaf), run.changes
    for (at, _), value in zip(fields, found[1], strict=True):
        store(run, made.part(at), value)
    run.changes = changes  # nothing else can see it yet
    return made


def _new(run: Machine, kind: Type, node: nodes.Call, given: dict[str, nodes.Expression]) -> Value | Sent:
    options, values = _options(run, given), _values(run, node)
    if kind.is_reference:
        count = term_as(run, values[0])
        run.require(at_most(count, number(LONGEST)), "too much memory")
        if kind.kind == "bytes":
            return data.new_bytes(run, part_of(EMPTY, ZERO, count), kind)

        def initial(path: Path, _: Keys) -> Term:
            return count if path.step == COUNT and path.parent and not path.parent.parent else zero_leaf(path)

        return run.allocate(kind, initial)
    contract = kind.definition
    if isinstance(contract, Contract) and contract.constructor:
        found = names.picked(run, [names.callee_of(run, contract.constructor)], node.names, values)
    else:
        values = [concrete(run, value) for value in values]
        found = Callee("", [""] * len(values), [data.type_of(run, value) for value in values]), values
    if not found:
        run.stop(f"a new {kind.name} with other arguments than it takes")
    return messages.create(run, kind, *found, options)


def _internal(run: Machine, functions: Sequence[Function], node: nodes.Call, *, is_virtual: bool) -> Value:
    values, owner = _values(run, node), functions[0].contract
    home = (
        run.frame.scope
        if is_virtual
        else names.named(run, node.callee.base)
        if isinstance(node.callee, nodes.Member)
        else None
    )
    every = [*home.definitions_of(functions[0].name)] if owner and isinstance(home, Contract) else functions
    found = names.picked(run, names.distinct(run, every), node.names, values)
    if not (found and found[0].function):
        return _unread(run, run.code(node.callee), node, values)
    function = found[0].function
    return run.invoke(overriding(run, function) if is_virtual else function, found[1])


def overriding(run: Machine, function: Function, after: Contract | None = None) -> Function:
    """What runs in the deployed contract; with `after`, what `super` means there."""
    contract = run.subject.contract
    if not (contract and function.contract in contract.order) or function.node.visibility == "private":
        return function
    skipped = contract.order[: contract.order.index(after) + 1] if after in contract.order else ()
    bodies = (each for each in contract.definitions_of(function.name) if each.has_body and each.contract not in skipped)
    return next((each for each in bodies if each is function or names.takes_the_same(run, each, function)), function)


def _super(run: Machine, name: str, node: nodes.Call) -> Value:
    scope, values = run.frame.scope, _values(run, node)
    if not isinstance(scope, Contract):
        run.stop("`super` outside a contract")
    declared = [each for each in scope.definitions_of(name) if each.contract is not scope]
    found = names.picked(run, names.distinct(run, declared), node.names, values)
    function = overriding(run, found[0].function, scope) if found and found[0].function else None
    if found and function and not run.subject.reach.may_be_hidden(function, scope):
        return run.invoke(function, found[1])
    return _unread(run, f"super.{name} of {run.subject.earlier_name(scope.name)}", node, values, f"super.{name}")


def _member(run: Machine, callee: nodes.Member, node: nodes.Call, given: dict[str, nodes.Expression]) -> Value | Sent:
    name, owner = callee.name, names.named(run, callee.base)
    if isinstance(callee.base, nodes.TypeExpression) and name == "concat":
        return builtins.concatenated(run, run.types.of(callee.base.type, run.frame.scope), node)
    if isinstance(owner, nodes.ValueType) and len(node.arguments) == 1:
        kind = run.types.named(owner, "", run.frame.scope)
        value = coerced(run, run.evaluate(node.arguments[0]), kind.element if name == "wrap" else kind)
        return Word(kind if name == "wrap" else kind.element, word(run, value).term)
    if isinstance(owner, Scope):
        return _missing(run, run.code(callee), node, given)
    may_act = bool(node.arguments) and any(inside(each, nodes.Call) for each in (callee.base, *node.arguments))
    changes, undo = run.changes, run.checkpoint() if may_act else None
    receiver = run.evaluate(callee.base)
    kind, text = data.type_of(run, concrete(run, receiver)), run.code(callee.base)
    options, values = _options(run, given), _values(run, node)
    contract = kind.definition if isinstance(kind.definition, Contract) else None
    if contract and (found := names.picked(run, names.members(run, contract, name), node.names, values)):
        return messages.typed_call(run, word(run, receiver).term, text, *found, options)
    if name in ("push", "pop") and kind.kind in ("array", "bytes") and not names.attached(run, kind, name):
        return builtins.resize(run, receiver, name, values)
    is_address = kind.kind == "address" or (kind.kind == "contract" and contract and run.version < (0, 5))
    if is_address and name in _OF_ADDRESS and (len(values) == 1 or (run.version < (0, 5) and "call" in name)):
        return messages.address_call(run, word(run, receiver).term, text, name, values, options)
    attached = names.attached(run, kind, name)
    if undo and run.changes != changes and (attached or kind.kind != "contract"):
        undo()  # the default pipeline works out the receiver of an attached function last, and the other one first
        given_first = zip(node.arguments, _values(run, node), strict=True)
        values = [each if run.is_local(argument) else in_any_order(run, each) for argument, each in given_first]
        receiver = run.evaluate(callee.base)
        receiver = receiver if run.is_local(callee.base) else in_any_order(run, receiver)
    found = names.picked(run, attached, node.names, [receiver, *values], may_be_unread=True)
    if found and found[0].function:
        return run.invoke(found[0].function, found[1])
    key = f"{kind.name}.{name} {sorted(options)} {run.subject.reach.attached_libraries(run.frame.scope)}"
    return _unread(run, key, node, [receiver, *options.values(), *values], f"{text}.{name}")


def _missing(run: Machine, name: str, node: nodes.Call, given: dict[str, nodes.Expression]) -> Value:
    return _unread(
        run,
        f"{name} {sorted(given)}" if given else name,
        node,
        [*_options(run, given).values(), *_values(run, node)],
        name,
    )


def _unread(run: Machine, key: str, node: nodes.Call, values: list[Value], shown: str = "") -> Value:
    shown = shown or key
    namesakes = run.subject.reach.namesakes(run.frame.function, shown.rpartition(".")[2])
    key = f"{run.unread_name(key)} {node.names} {namesakes}"
    is_statement = isinstance(run.site.node, nodes.ExpressionStatement) and run.site.node.expression is node
    reason = f"{shown} is not on disk"
    code = unread.Unknown(key, f"{shown}()", reason, unread.Reaches.WRITES, gives_nothing=is_statement)
    labels = [run.code(each) for each in node.arguments]
    values = [concrete(run, value) if isinstance(value, Literal) else value for value in values]
    return unread.call(run, code, ["it"] * (len(values) - len(labels)) + labels, values, [UNKNOWN])[0]


def _through_pointer(run: Machine, pointer: Value, values: list[Value]) -> Value:
    if isinstance(pointer, Either):
        arms = pointer.then, pointer.otherwise
        return run.branch(
            pointer.condition,
            lambda: _through_pointer(run, arms[0], values),
            lambda: _through_pointer(run, arms[1], values),
        )
    if not isinstance(pointer, Routine):
        run.stop("a call through a function that was stored or passed in")
    return run.invoke(pointer.function, values)
