"""The value of an expression, and the place that an assignment writes."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from sentry.changes.behaviour.executor import abi, builtins, calls, data, names, operators, surroundings, unread
from sentry.changes.behaviour.executor.conversions import coerced, concrete, fits, store, term_as, truth, word
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.order import operands
from sentry.changes.behaviour.executor.state import Local, zero_leaf
from sentry.changes.behaviour.executor.types import (
    ADDRESS,
    BOOL,
    BYTE,
    BYTES4,
    BYTES32,
    UINT,
    UNKNOWN,
    array_of,
    elementary,
)
from sentry.changes.behaviour.executor.values import (
    CONTENT,
    ITEM,
    NOTHING,
    Literal,
    Lost,
    Ref,
    Routine,
    Several,
    Space,
    Value,
    Word,
    merged,
    options,
)
from sentry.changes.behaviour.terms import integers
from sentry.changes.behaviour.terms.logic import at_most, both, less
from sentry.changes.behaviour.terms.strings import as_bytes, hashed, join, part_of, size, value_of
from sentry.changes.behaviour.terms.term import FALSE, ONE, TRUE, ZERO, Label, Term, number, symbol
from sentry.solidity.program.symbols import Scope, Signal, Variable
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.literals import UNITS

_ADDRESS_LITERAL = 42  # characters
_OUT_OF_RANGE = "an index out of range"


class _ByteAt(NamedTuple):
    string: Value
    position: Term


class _Place(NamedTuple):
    """Where a value is kept, as against a reference that is itself the value."""

    value: Value


Target = Local | _ByteAt | _Place | Value


def evaluate(run: Machine, node: nodes.Expression) -> Value:
    run.step()
    if (evaluator := _EVALUATORS.get(type(node))) is None:
        run.stop("a syntax error" if isinstance(node, nodes.Unparsed) else f"the expression {run.code(node)}")
    return evaluator(run, node)


def _number(run: Machine, node: nodes.Number) -> Value:
    if node.value is None:
        digits, *unit = run.code(node).replace("_", "").split()
        if len(digits) > 80 or "e" in digits.lower().replace("e-", ""):
            run.stop("a number past every type")
        return Literal(Fraction(digits) * UNITS.get("".join(unit), 1))
    if node.end - node.start == _ADDRESS_LITERAL and run.code(node).startswith("0x") and "_" not in run.code(node):
        return Word(ADDRESS, number(node.value))
    return Literal(Fraction(node.value))


def string(run: Machine, node: nodes.String) -> Literal:
    return Literal(names.string_bytes(run.frame.scope.file.text.data[node.start : node.end]))


def _read(run: Machine, node: nodes.Expression) -> Value:
    return read(run, _target(run, node))


def read(run: Machine, target: Target) -> Value:
    if isinstance(target, Local):
        return run.state.locals.get(target) or Lost("a local that is read outside its block, as before Solidity 0.5")
    if isinstance(target, _ByteAt):
        return Word(BYTE, value_of(part_of(data.content(run, target.string), target.position, ONE)))
    if isinstance(target, _Place):
        return data.across(run, target.value, lambda ref: data.load(run.state, ref))
    return target


def _target(run: Machine, node: nodes.Expression) -> Target:
    if isinstance(node, nodes.Identifier) and (local := run.frame.local(node.name)):
        return local
    if (path := names.path_of(run, node)) and (found := _named(run, node, path)) is not None:
        return found
    if isinstance(node, nodes.Member):
        return _member(run, node)
    if isinstance(node, nodes.Index):
        return _item(run, node)
    value = run.evaluate(node)
    is_pushed = isinstance(node, nodes.Call) and isinstance(value, Ref) and value.space is Space.STORAGE
    return _Place(value) if is_pushed else value


def _named(run: Machine, node: nodes.Expression, path: list[str]) -> Target | None:
    scope = run.frame.scope
    found = scope.follow(path)
    if isinstance(found, Variable):
        value = surroundings.state_variable(run, found)
        return value if found.node.mutability == "constant" else _Place(value)
    if isinstance(found, list):
        if len(found) > 1:
            run.stop(f"the overloaded function {path[-1]} as a value")
        return Routine(calls.overriding(run, found[0]) if len(path) == 1 else found[0])
    owner = scope.follow(path[:-1]) if len(path) > 1 else None
    if isinstance(owner, nodes.Enum) and path[-1] in owner.members:
        return Word(run.types.named(owner, "", scope), number(owner.members.index(path[-1])))
    if scope.lookup(path[0]) is None and (known := surroundings.surrounding(run, ".".join(path))):
        return known
    if path[-1] != "selector" and names.is_missing(run, node) and (len(path) == 1 or isinstance(owner, Scope)):
        return _unread_value(run, run.unread_name(".".join(path)), ".".join(path), [])
    if found is not None or len(path) == 1:
        run.stop(f"{'.'.join(path)} as a value")
    return None


def _unread_value(run: Machine, key: str, shown: str, inputs: list[Value]) -> Value:
    """A constant, a variable or a member that is declared in code that is not on disk."""
    code = unread.Unknown(
        key, shown, f"{shown} is not on disk", unread.Reaches.READS, changes_memory=False, reverts=False
    )
    return unread.call(run, code, [""] * len(inputs), inputs, [UNKNOWN])[0]


def _member(run: Machine, node: nodes.Member) -> Target:
    name, inner = node.name, node.base
    if isinstance(inner, nodes.Call) and names.path_of(run, inner.callee) == ["type"] and len(inner.arguments) == 1:
        return builtins.of_type(run, names.type_named(run, inner.arguments[0]) or UNKNOWN, name)
    if name == "selector" and (found := _selector(run, inner)):
        return found
    base = concrete(run, run.evaluate(inner))
    kind = data.type_of(run, base)
    if kind.kind == "struct":
        position = next((at for at, field in enumerate(kind.fields) if field.name == name), None)
        if position is not None:
            return _Place(data.across(run, base, lambda ref: ref.part(position)))
    elif name == "length" and kind.kind in ("array", "bytes"):
        return Word(UINT, data.length(run, base))
    elif name == "length" and kind.kind == "fixed_bytes":
        return Word(elementary("uint8"), number(kind.bits // 8))
    elif kind.kind in ("address", "contract") and (known := surroundings.of_account(run, name, word(run, base).term)):
        return known
    if kind.kind not in ("unknown", "struct"):
        run.stop(f"the member {name}")
    return _unread_value(run, f"member {name}", run.code(node), [base])


def _selector(run: Machine, function: nodes.Expression) -> Value | None:
    found = names.named(run, function)
    if names.is_missing(run, function):
        return Word(BYTES4, builtins.missing_selector(run, function))
    if not isinstance(function, nodes.Member) and not isinstance(found, Signal):
        return None
    if isinstance(function, nodes.Member) and found is None:
        owner = (
            data.type_of(run, run.evaluate(function.base))
            if not isinstance(names.named(run, function.base), Scope)
            else None
        )
        if owner and owner.kind != "contract":
            return None  # a struct's member of that name
    meant = builtins.functions_meant(run, function)
    if len(meant) != 1:
        run.stop(f"the selector of {run.code(function)}")
    if isinstance(found, Signal) and meant[0].is_event:
        return Word(BYTES32, abi.topic(meant[0].name, meant[0].parameters))
    return Word(BYTES4, abi.selector(meant[0].name, meant[0].parameters))


def _item(run: Machine, node: nodes.Index) -> Target:
    if node.index is None:
        run.stop("a type as a value")
    base, index = concrete(run, run.evaluate(node.base)), run.evaluate(node.index)
    kind = data.type_of(run, base)
    if kind.kind == "unknown":
        return _unread_value(run, "item", run.code(node), [base, index])
    if kind.kind == "mapping":
        is_text = kind.parts[0].kind == "bytes"
        key = hashed("keccak256", data.content(run, index)) if is_text else term_as(run, index, kind.parts[0])
        return _Place(data.across(run, base, lambda ref: ref.part(ITEM, key)))
    at = term_as(run, index)
    if kind.kind == "fixed_bytes":
        run.require(less(at, number(kind.bits // 8)), _OUT_OF_RANGE)
        return Word(BYTE, value_of(part_of(as_bytes(word(run, base).term, kind.bits // 8), at, ONE)))
    if kind.kind not in ("array", "bytes"):
        run.stop(f"an index into {kind.name}")
    run.require(less(at, data.length(run, base)), _OUT_OF_RANGE)
    return _ByteAt(base, at) if kind.kind == "bytes" else _Place(data.across(run, base, lambda ref: ref.part(ITEM, at)))


def _slice(run: Machine, node: nodes.Slice) -> Value:
    base = run.evaluate(node.base)
    whole = data.content(run, base)
    low = term_as(run, run.evaluate(node.low)) if node.low else ZERO
    high = term_as(run, run.evaluate(node.high)) if node.high else size(whole)
    run.require(both(at_most(low, high), at_most(high, size(whole))), _OUT_OF_RANGE)
    return data.new_bytes(run, part_of(whole, low, integers.sub(high, low)), data.type_of(run, base), Space.CALLDATA)


def assign(run: Machine, target: Target, value: Value) -> None:
    if isinstance(target, Local):
        value = run.state.locals[target] = coerced(run, value, target.type, target.location or "memory")
        run.frame.assignments += 1
    elif isinstance(target, _ByteAt):
        whole, after = data.content(run, target.string), integers.add(target.position, ONE)
        rest = part_of(whole, after, integers.sub(size(whole), after))
        spliced = join((part_of(whole, ZERO, target.position), as_bytes(term_as(run, value, BYTE), 1), rest))
        for when, place in options(data.across(run, target.string, lambda ref: ref.part(CONTENT))):
            assert isinstance(place, Ref)
            data.put(run, place, Word(place.type, spliced), when)
    elif isinstance(target, _Place):
        store(run, target.value, value)
    else:
        run.stop("an assignment to a length, or to something that is not on disk")
    run.note(value)


def unpacked(run: Machine, value: Value, count: int) -> list[Value | None]:
    if isinstance(value, Word) and value.type.kind == "unknown":
        return [Word(UNKNOWN, symbol(f"item {at}", (value.term,), label=_item_label(value, at))) for at in range(count)]
    if not isinstance(value, Several) or len(value.items) != count:
        run.stop("a tuple of another size")
    return list(value.items)


def _item_label(several: Word, at: int) -> Label | None:
    return several.term.label and Label(f"{several.term.label.text}[{at}]")


def _assignment(run: Machine, node: nodes.Assignment) -> Value:
    value = run.evaluate(node.value)
    if isinstance(node.target, nodes.Tuple):
        targets = [_target(run, item) if item else None for item in node.target.items]
        pairs = [  # what goes to memory is copied before anything is stored
            (each, coerced(run, item, each.type, each.location) if isinstance(each, Local) and item else item)
            for each, item in zip(targets, unpacked(run, value, len(targets)), strict=True)
        ]
        for each, item in reversed(pairs):
            if each is not None and item is not None:
                assign(run, each, item)
        return NOTHING
    target = _target(run, node.target)
    if node.operator != "=":
        value = _operate(run, node.operator[:-1], [read(run, target), value])
    assign(run, target, value)
    is_statement = isinstance(run.site.node, nodes.ExpressionStatement) and run.site.node.expression is node
    return NOTHING if is_statement else read(run, target)


def _operate(run: Machine, sign: str, values: list[Value]) -> Value:
    first = values[0]
    if isinstance(first, Word) and first.type.kind == "value":
        if not (function := names.defined_operator(run, first.type, sign, len(values))):
            run.stop(f"the operator {sign} of {first.type.name}")
        return run.invoke(function, values)
    return operators.binary(run, sign, *values) if len(values) == 2 else operators.unary(run, sign, first)


def _unary(run: Machine, node: nodes.Unary) -> Value:
    if node.operator not in ("++", "--", "delete"):
        return _operate(run, node.operator, [run.evaluate(node.operand)])
    target = _target(run, node.operand)
    if node.operator != "delete":
        before = read(run, target)
        assign(run, target, after := operators.binary(run, node.operator[0], before, Literal(Fraction(1))))
        return after if node.prefix else before
    if isinstance(target, _Place):
        builtins.clear(run, target.value)
    else:
        assign(run, target, data.zero(run, target.type if isinstance(target, Local) else BYTE))
    return NOTHING


def _binary(run: Machine, node: nodes.Binary) -> Value:
    if node.operator not in ("&&", "||"):
        return _operate(run, node.operator, list(operands(run, node.left, node.right)))
    left = truth(run, run.evaluate(node.left))

    def right() -> Value:
        return Word(BOOL, truth(run, run.evaluate(node.right)))

    if node.operator == "&&":
        return run.branch(left, right, lambda: Word(BOOL, FALSE))
    return run.branch(left, lambda: Word(BOOL, TRUE), right)


def _conditional(run: Machine, node: nodes.Conditional) -> Value:
    """The arms are merged only once both are known, since each has a say in the type."""
    condition = truth(run, run.evaluate(node.condition))
    run.note(Word(BOOL, condition))
    arms: dict[bool, Value] = {}

    def arm(which: bool) -> None:
        arms[which] = concrete(run, run.evaluate(node.then if which else node.otherwise))

    run.branch(condition, lambda: arm(True), lambda: arm(False))
    if len(arms) == 2:
        return merged(condition, *_alike(run, arms[True], arms[False]))
    ((which, taken),) = arms.items()
    if isinstance(taken, Word) and taken.type.bits < 256 and taken.type.kind in ("uint", "int", "fixed_bytes"):
        untaken = run.aside(lambda: concrete(run, run.evaluate(node.otherwise if which else node.then)))
        return _alike(run, taken, untaken)[0]
    return taken


def _alike(run: Machine, one: Value, other: Value) -> tuple[Value, Value]:
    if isinstance(one, Several) and isinstance(other, Several):
        pairs = [_alike(run, a, b) for a, b in zip(one.items, other.items, strict=False) if a and b]
        return Several(tuple(a for a, _ in pairs)), Several(tuple(b for _, b in pairs))
    if isinstance(one, Word) or isinstance(other, Word):
        kinds = [data.type_of(run, each) for each in (one, other)]
        if any(kind.is_reference for kind in kinds):
            run.stop("a choice between a word and a string")
        kind = next((k for k in kinds if k.kind == "unknown"), None) or operators.common_type(run, one, other)
        return coerced(run, one, kind), coerced(run, other, kind)
    spaces = {ref.space for each in (one, other) for _, ref in options(each) if isinstance(ref, Ref)}
    if len(spaces) > 1:
        kind = data.type_of(run, one)
        return coerced(run, one, kind), coerced(run, other, kind)
    return one, other


def _array(run: Machine, node: nodes.ArrayLiteral) -> Value:
    values = [run.evaluate(item) for item in node.items]
    element = data.type_of(run, concrete(run, values[0]))
    for value in values[1:]:
        element = element if fits(run, value, element) else data.type_of(run, concrete(run, value))
    made, changes = run.allocate(array_of(element, len(values)), zero_leaf), run.changes
    for at, value in enumerate(values):
        store(run, made.part(ITEM, number(at)), value)
    run.changes = changes
    return made


_EVALUATORS: dict[type, Callable[[Machine, Any], Value]] = {
    nodes.Number: _number,
    nodes.String: string,
    nodes.Boolean: lambda _, node: Word(BOOL, number(int(node.value))),
    nodes.Identifier: _read,
    nodes.Member: _read,
    nodes.Index: _read,
    nodes.Slice: _slice,
    nodes.Call: calls.call,
    nodes.Unary: _unary,
    nodes.Binary: _binary,
    nodes.Assignment: _assignment,
    nodes.Conditional: _conditional,
    nodes.Tuple: lambda run, node: Several(tuple([run.evaluate(item) if item else None for item in node.items])),
    nodes.ArrayLiteral: _array,
}
