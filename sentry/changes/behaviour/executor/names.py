"""What a name means where it stands, and which overload a call picks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sentry.changes.behaviour.executor.conversions import fits
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.types import UINT, UNKNOWN, Type, array_of
from sentry.changes.behaviour.executor.values import Value
from sentry.solidity.program.symbols import Contract, Function, Scope, Struct, Symbol, Variable
from sentry.solidity.storage.constants import number_of
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.signals import signal_parameters

MAGIC = frozenset(("abi", "block", "msg", "now", "super", "this", "tx", "type"))
_TYPES = (Contract, Struct, nodes.Enum, nodes.ValueType)
_ESCAPE = re.compile(rb"\\(x..|u....|\r?\n|.)")
_LITERAL = re.compile(rb"""//[^\n]*|/\*.*?\*/|(hex|unicode|)(["'])((?:\\.|(?!\2).)*)\2""", re.S)
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"v": b"\v", b"\n": b""}


class Callee(NamedTuple):
    """What a call needs to know of a function, a getter, an event or an error."""

    name: str
    names: Sequence[str]
    parameters: Sequence[Type]
    function: Function | None = None
    results: Sequence[Type] = ()
    is_view: bool = False
    indexed: Sequence[bool] = ()
    is_anonymous: bool = False
    is_event: bool = False


def path_of(run: Machine, node: nodes.Expression) -> list[str] | None:
    """A dotted name that starts with no local."""
    if isinstance(node, nodes.Member):
        start = path_of(run, node.base)
        return start and [*start, node.name]
    return [node.name] if isinstance(node, nodes.Identifier) and not run.frame.local(node.name) else None


def named(run: Machine, node: nodes.Expression) -> Symbol | None:
    path = path_of(run, node)
    return run.frame.scope.follow(path) if path else None


def is_missing(run: Machine, node: nodes.Expression) -> bool:
    """It starts with a name that nothing on disk declares, or goes through a scope that lacks it."""
    path = path_of(run, node)
    if not path:
        return False
    found = run.frame.scope.lookup(path[0])
    if found is None:
        return path[0] not in MAGIC
    for name in path[1:]:
        if not isinstance(found, Scope):
            return False
        found = found.member(name)
    return found is None


def type_named(run: Machine, node: nodes.Expression) -> Type | None:
    """A type that stands where an expression could, as in `abi.decode`."""
    scope = run.frame.scope
    if isinstance(node, nodes.TypeExpression):
        return run.types.of(node.type, scope)
    if isinstance(node, nodes.Index) and (element := type_named(run, node.base)):
        length = number_of(node.index, scope) if node.index else None
        return None if node.index and length is None else array_of(element, length)
    if (path := path_of(run, node)) and (isinstance(found := scope.follow(path), _TYPES) or is_missing(run, node)):
        return run.types.named(found, ".".join(path), scope)
    return None


def callee_of(run: Machine, function: Function) -> Callee:
    node, scope = function.node, function.scope
    parameters, results = (
        [run.types.of(each.type, scope) for each in side] for side in (node.parameters, node.returns)
    )
    return Callee(function.name, [p.name for p in node.parameters], parameters, function, results, function.is_view)


def takes_the_same(run: Machine, one: Function, other: Function) -> bool:
    ours, theirs = callee_of(run, one).parameters, callee_of(run, other).parameters
    return len(ours) == len(theirs) and all(a.is_same(b) for a, b in zip(ours, theirs, strict=True))


def distinct(run: Machine, functions: Sequence[Function]) -> list[Callee]:
    """The first of those that override each other."""
    kept: list[Function] = []
    for function in functions:
        if not any(takes_the_same(run, function, other) for other in kept):
            kept.append(function)
    return [callee_of(run, function) for function in kept]


def getter_of(run: Machine, variable: Variable) -> Callee:
    from_keys, kind = [], run.types.of(variable.node.type, variable.scope)
    while kind.kind in ("mapping", "array"):
        from_keys.append(kind.parts[0] if kind.kind == "mapping" else UINT)
        kind = kind.element
    results = (
        [f.type for f in kind.fields if f.type.kind not in ("mapping", "array")] if kind.kind == "struct" else [kind]
    )
    return Callee(variable.name, [""] * len(from_keys), from_keys, None, results, True)


def members(run: Machine, contract: Contract, name: str) -> list[Callee]:
    """What other contracts can call under this name."""
    found = contract.member(name)
    if isinstance(found, Variable):
        return [getter_of(run, found)] if found.node.visibility == "public" else []
    return distinct(run, [f for f in contract.definitions_of(name) if f.node.visibility in ("public", "external")])


def signals(run: Machine, node: nodes.Expression) -> list[Callee]:
    """The events or errors of this name."""
    *outer, name = path_of(run, node) or [""]
    scope = run.frame.scope.follow(outer) if outer else run.frame.scope
    found: dict[str, Callee] = {}
    for owner, signal in scope.signals_named(name) if isinstance(scope, Scope) else ():
        parameters, indexed, is_anonymous = signal_parameters(owner.file.text, signal)
        kinds = [run.types.of(each.type, owner) for each in parameters]
        callee = Callee(name, [p.name for p in parameters], kinds, indexed=indexed, is_anonymous=is_anonymous)
        callee = callee._replace(is_event=owner.file.text.data.startswith(b"event", signal.start))
        found.setdefault(",".join(kind.abi_name() for kind in kinds), callee)
    return list(found.values())


def attached(run: Machine, kind: Type, name: str) -> list[Callee]:
    found = dict.fromkeys(_attached(run, kind, name))
    return [each for f in found if (each := callee_of(run, f)).parameters and kind.converts_to(each.parameters[0])]


def _attached(run: Machine, kind: Type, name: str) -> Iterator[Function]:
    for owner, using in _usings(run, kind):
        for path in using.paths:
            symbol = owner.follow(path)
            functions = (
                [*symbol.definitions_of(name)] if isinstance(symbol, Contract) else symbol if path[-1] == name else None
            )
            yield from functions if isinstance(functions, list) else ()


def defined_operator(run: Machine, kind: Type, sign: str, count: int) -> Function | None:
    for owner, using in _usings(run, kind):
        for defined, path in using.operators:
            functions = owner.follow(path) if defined == sign else None
            for function in functions if isinstance(functions, list) else ():
                if len(function.node.parameters) == count:
                    return function
    return None


def _usings(run: Machine, kind: Type) -> Iterator[tuple[Scope, nodes.Using]]:
    scope = run.frame.scope
    inherited = scope.order[1:] if isinstance(scope, Contract) and run.version < (0, 7) else ()
    near = ((owner, using) for owner in (scope, *inherited, scope.file) for using in owner.definitions.usings)
    for owner, using in (*near, *scope.file.program.global_usings.get(kind.name, ())):
        if using.target is None or kind is UNKNOWN or kind.is_same(run.types.of(using.target, owner)):
            yield owner, using


def picked(
    run: Machine,
    candidates: Sequence[Callee],
    names: Sequence[str],
    values: list[Value],
    *,
    may_be_unread: bool = False,
) -> tuple[Callee, list[Value]] | None:
    """The overload that these arguments fit, and the arguments in its order. `names` are those of the last values."""
    first, fitting = len(values) - len(names), []
    for each in candidates:
        if len(each.parameters) == len(values) and (not names or {*each.names[first:]} == {*names}):
            by_name = dict(zip(names, values[first:], strict=True))
            fitting.append((each, [*values[:first], *(by_name[name] for name in each.names[first:])]))
    if len(fitting) > 1:
        fitting = [(c, v) for c, v in fitting if all(fits(run, *pair) for pair in zip(v, c.parameters, strict=True))]
        if len(fitting) != 1:
            if may_be_unread:
                return None
            run.stop(f"a call of {candidates[0].name} whose overload cannot be told")
    return fitting[0] if fitting else None


def string_bytes(source: bytes) -> bytes:
    """The value of one or more adjacent string literals."""

    def unescaped(found: re.Match[bytes]) -> bytes:
        code = found[1]
        if len(code) > 2:
            return bytes.fromhex(code[1:].decode()) if code[:1] == b"x" else chr(int(code[1:], 16)).encode()
        return _ESCAPED.get(code[-1:], code)

    pieces = ((prefix, inner) for prefix, quote, inner in _LITERAL.findall(source) if quote)
    return b"".join(
        bytes.fromhex(inner.replace(b"_", b"").decode()) if prefix == b"hex" else _ESCAPE.sub(unescaped, inner)
        for prefix, inner in pieces
    )
