"""The language's own functions."""

from collections.abc import Callable
from functools import reduce

from sentry.changes.behaviour.executor import abi, data, messages, names, surroundings
from sentry.changes.behaviour.executor.conversions import concrete, store, term_as, truth
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.order import in_any_order
from sentry.changes.behaviour.executor.types import ADDRESS, BYTES, BYTES4, BYTES32, STRING, UINT, Type, elementary
from sentry.changes.behaviour.executor.unread import as_value
from sentry.changes.behaviour.executor.values import COUNT, ITEM, NOTHING, Literal, Ref, Value, Word, options
from sentry.changes.behaviour.reach import source_of
from sentry.changes.behaviour.terms import integers
from sentry.changes.behaviour.terms.logic import is_set
from sentry.changes.behaviour.terms.strings import as_bytes, hashed, join, unknown_text
from sentry.changes.behaviour.terms.term import ONE, Label, Term, number, symbol
from sentry.solidity.program.symbols import Contract, Signal
from sentry.solidity.syntax import nodes


def _values(run: Machine, node: nodes.Call, count: int | None = None) -> list[Value]:
    if count is not None and len(node.arguments) != count:
        run.stop("a built-in function with other arguments than it takes")
    return [run.evaluate(argument) for argument in node.arguments]


def _require(run: Machine, node: nodes.Call) -> Value:
    condition = run.evaluate(node.arguments[0])
    for reason in node.arguments[1:]:  # it is worked out even when the condition holds
        is_error = isinstance(reason, nodes.Call) and (
            isinstance(names.named(run, reason.callee), Signal) or names.is_missing(run, reason.callee)
        )
        for argument in reason.arguments if isinstance(reason, nodes.Call) and is_error else [reason]:
            run.evaluate(argument)
    run.note(condition)
    run.outcome.refusals.append(run.site)
    run.require(truth(run, condition))
    return NOTHING


def _hash(algorithm: str) -> Callable[[Machine, nodes.Call], Value]:
    return lambda run, node: Word(BYTES32, hashed(algorithm, abi.packed(run, _values(run, node))))


def _modular(operator: Callable[[Term, Term], Term]) -> Callable[[Machine, nodes.Call], Value]:
    def compute(run: Machine, node: nodes.Call) -> Value:
        changes, values = run.changes, [run.evaluate(each) for each in reversed(node.arguments)]
        modulus, right, left = (
            term_as(run, in_any_order(run, each) if run.changes != changes else each) for each in values
        )
        run.require(is_set(modulus), "a division by zero")
        return Word(UINT, integers.mod(operator(left, right), modulus))

    return compute


def _opaque(name: str, kind: Type, *parameters: Type) -> Callable[[Machine, nodes.Call], Value]:
    def compute(run: Machine, node: nodes.Call) -> Value:
        pairs = zip(_values(run, node, len(parameters)), parameters, strict=True)
        terms = [data.content(run, value) if each is BYTES else term_as(run, value, each) for value, each in pairs]
        return Word(kind, symbol(name, terms, 0, kind.high, Label(f"{name}()", kind.kind)))

    return compute


def _self_destruct(run: Machine, node: nodes.Call) -> Value:
    messages.self_destruct(run, term_as(run, _values(run, node, 1)[0], ADDRESS))
    return NOTHING


def _with_selector(run: Machine, node: nodes.Call) -> Value:
    selector, *values = _values(run, node)
    return data.new_bytes(run, join((as_bytes(term_as(run, selector, BYTES4), 4), abi.encoded(run, values))))


def _with_signature(run: Machine, node: nodes.Call) -> Value:
    signature, *values = _values(run, node)
    selector = integers.div(hashed("keccak256", data.content(run, signature)), number(2**224))
    return data.new_bytes(run, join((as_bytes(selector, 4), abi.encoded(run, values))))


def _encode_call(run: Machine, node: nodes.Call) -> Value:
    function, given = node.arguments
    items = given.items if isinstance(given, nodes.Tuple) else [given]
    values = [run.evaluate(item) for item in items if item]
    if found := names.picked(run, functions_meant(run, function), [], values):
        return data.new_bytes(run, messages.call_data(run, *found))
    selector = as_bytes(missing_selector(run, function), 4)
    return data.new_bytes(run, join((selector, abi.encoded(run, values))))


def _decode(run: Machine, node: nodes.Call) -> Value:
    source, wanted = node.arguments
    string = data.content(run, run.evaluate(source))
    items = wanted.items if isinstance(wanted, nodes.Tuple) else [wanted]
    kinds = [kind for item in items if item and (kind := names.type_named(run, item))]
    if len(kinds) < len(items):
        run.stop("a type that is not followed")
    return as_value(abi.decoded(run, string, kinds, f"abi.decode({run.code(source)})"))


def functions_meant(run: Machine, node: nodes.Expression) -> list[names.Callee]:
    """By `I.f`, `this.f` or an error's name, before `.selector` or in `abi.encodeCall`."""
    if isinstance(names.named(run, node), Signal):
        return names.signals(run, node)
    if not isinstance(node, nodes.Member) or names.is_missing(run, node):
        return []
    owner = names.named(run, node.base)
    contract = owner if isinstance(owner, Contract) else data.type_of(run, run.evaluate(node.base)).definition
    return names.members(run, contract, node.name) if isinstance(contract, Contract) else []


def missing_selector(run: Machine, node: nodes.Expression) -> Term:
    if not names.is_missing(run, node):
        run.stop("the selector of a function that is not on disk")
    run.assume(key := f"{run.unread_name(run.code(node))} selector", run.code(node))
    return symbol(key, (), 0, BYTES4.high, Label(f"{run.code(node)}.selector", "fixed_bytes"))


FUNCTIONS: dict[str, Callable[[Machine, nodes.Call], Value]] = {
    "require": _require,
    "assert": _require,
    "keccak256": _hash("keccak256"),
    "sha3": _hash("keccak256"),
    "sha256": _hash("sha256"),
    "ripemd160": _opaque("ripemd160", elementary("bytes20"), BYTES),
    "ecrecover": _opaque("ecrecover", ADDRESS, BYTES32, elementary("uint8"), BYTES32, BYTES32),
    "blockhash": _opaque("blockhash", BYTES32, UINT),
    "block.blockhash": _opaque("blockhash", BYTES32, UINT),
    "blobhash": _opaque("blobhash", BYTES32, UINT),
    "addmod": _modular(integers.add),
    "mulmod": _modular(integers.mul),
    "gasleft": lambda run, _: surroundings.gas_left(run),
    "selfdestruct": _self_destruct,
    "suicide": _self_destruct,
    "abi.encode": lambda run, node: data.new_bytes(run, abi.encoded(run, _values(run, node))),
    "abi.encodePacked": lambda run, node: data.new_bytes(run, abi.packed(run, _values(run, node))),
    "abi.encodeWithSelector": _with_selector,
    "abi.encodeWithSignature": _with_signature,
    "abi.encodeCall": _encode_call,
    "abi.decode": _decode,
}


def of_type(run: Machine, kind: Type, name: str) -> Value:
    """`type(T).name` and the like."""
    contract = kind.definition
    if name in ("min", "max") and kind.kind != "unknown":
        return Word(kind, number(kind.low if name == "min" else kind.high))
    if name == "name":
        return concrete(run, Literal(kind.name.encode()))
    if name in ("creationCode", "runtimeCode"):
        source = source_of(contract) if isinstance(contract, Contract) else run.unread_name(kind.name)
        run.assume(source, f"the bytecode of {kind.name}", f"the bytecode of {kind.name} is not known")
        return data.new_bytes(run, unknown_text(f"{name} {source}", (), Label(name)))
    if name != "interfaceId":
        run.stop(f"type({kind.name}).{name}")
    if not isinstance(contract, Contract) or run.subject.reach.is_model(contract):
        run.assume(key := run.unread_name(kind.name), kind.name)
        return Word(BYTES4, symbol(f"interfaceId {key}", (), 0, BYTES4.high, Label(f"{kind.name}'s id", "fixed_bytes")))
    callees = (
        names.callee_of(run, function)
        for function in contract.functions
        if function.node.kind == "function" and function.node.visibility in ("public", "external")
    )
    return Word(BYTES4, reduce(integers.bit_xor, (abi.selector(c.name, c.parameters) for c in callees), number(0)))


def resize(run: Machine, array: Value, name: str, values: list[Value]) -> Value:
    """`push` and `pop`."""
    (_, place), *others = options(array)
    if others or not isinstance(place, Ref) or place.type.kind != "array":
        run.stop(f"{name} on bytes, or on one of two arrays")
    count, counter = data.length(run, place), place.part(COUNT)
    if name == "pop":
        run.require(is_set(count), "a pop from an empty array")
        clear(run, place.part(ITEM, last := integers.sub(count, ONE)))
        data.put(run, counter, Word(counter.type, last))
        return NOTHING
    item = place.part(ITEM, count)
    if values:
        store(run, item, values[0])
    else:
        clear(run, item)
    data.put(run, counter, Word(counter.type, grown := integers.add(count, ONE)))
    return Word(UINT, grown) if values else item


def clear(run: Machine, target: Value) -> None:
    """`delete`."""
    for when, place in options(target):
        if not isinstance(place, Ref):
            run.stop("a delete of something that is not followed")
        if not place.type.is_reference:
            data.put(run, place, Word(place.type, number(0)), when)
        elif place.path.region.initial:
            data.point(run, place, data.zero(run, place.type), when)
        else:
            data.overwrite(run, place, None, when)


def concatenated(run: Machine, kind: Type, node: nodes.Call) -> Value:
    return data.new_bytes(run, abi.packed(run, _values(run, node)), STRING if kind.name == "string" else BYTES)
