"""The value of a constant expression: an array's length, a layout's start, a namespace's slot."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from sentry.solidity.program import types
from sentry.solidity.program.symbols import Function, Scope, Symbol, Variable
from sentry.solidity.syntax import nodes
from sentry.support.keccak import keccak256

# Literals are exact fractions until they meet a typed number, as in the compiler.
Constant = Fraction | int | bytes
Locals = Mapping[str, nodes.Expression]

_WORD = 2**256
_FIXED = ("constant", "immutable")
_MOST_STEPS = 2000
_MOST_DEPTH = 100
_MOST_BITS = 4096
_EXACT: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE: dict[str, Callable[[int, int], int]] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_YUL = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}


class _NotConstantError(Exception):
    pass


def number_of(expression: nodes.Expression, scope: Scope, locals_: Locals | None = None) -> int | None:
    """None if it cannot be worked out from what is on disk. `locals_` are the values of a function's variables."""
    try:
        return _whole(_Evaluator().value(expression, scope, locals_ or {}, 0)) % _WORD
    except (_NotConstantError, ZeroDivisionError):
        return None


def erc7201(identifier: bytes) -> int:
    inner = int.from_bytes(keccak256(identifier)) - 1
    return int.from_bytes(keccak256(inner.to_bytes(32))) & ~0xFF


class _Evaluator:
    def __init__(self) -> None:
        self._steps = 0

    def value(self, node: nodes.Expression | None, scope: Scope, locals_: Locals, depth: int) -> Constant:
        self._steps += 1
        if self._steps > _MOST_STEPS or depth > _MOST_DEPTH:
            raise _NotConstantError

        def of(inner: nodes.Expression | None) -> Constant:
            return self.value(inner, scope, locals_, depth + 1)

        match node:
            case nodes.Number(value=int(number)):
                return Fraction(number)
            case nodes.String(value=text) if "\\" not in text:
                written_in_hex = scope.file.text.data.startswith(b"hex", node.start)
                return _from_hex(text) if written_in_hex else text.encode()
            case nodes.Identifier(name=name) if name in locals_:
                return of(locals_[name])
            case nodes.Member(base=nodes.Call(arguments=[nodes.TypeExpression(type=bounded)]), name="max"):
                if (declared := scope.type_of(bounded)).is_integer:
                    return (1 << declared.bits - (declared.kind == "int")) - 1
            case nodes.Identifier() | nodes.Member():
                if isinstance(named := _symbol(node, scope), Variable) and named.node.mutability in _FIXED:
                    return _converted(self.value(named.node.value, named.scope, {}, depth + 1), named.type)
            case nodes.Unary(operator="-"):
                return _binary("-", Fraction(0), of(node.operand))
            case nodes.Unary(operator="~") | nodes.YulCall(name="not", arguments=[_]):
                return ~_whole(of(node.operand if isinstance(node, nodes.Unary) else node.arguments[0]))
            case nodes.Binary():
                return _binary(node.operator, of(node.left), of(node.right))
            case nodes.YulCall(name=name, arguments=[left, right]) if name in _YUL:
                return _binary(_YUL[name], of(left), of(right))
            case nodes.Call(callee=nodes.TypeExpression(type=target), arguments=[only]):
                return _converted(of(only), scope.type_of(target))
            case nodes.Call(callee=nodes.Identifier(name="keccak256" | "erc7201" as name), arguments=[only]):
                data = _packed(of(only))
                return erc7201(data) if name == "erc7201" else int.from_bytes(keccak256(data))
            case nodes.Call(callee=nodes.Member(base=nodes.Identifier(name="abi"), name="encode" | "encodePacked")):
                values = [of(argument) for argument in node.arguments]
                return _encoded(values) if _path(node.callee)[-1] == "encode" else b"".join(map(_packed, values))
            case nodes.Call(arguments=[]):
                if isinstance(found := _symbol(node.callee, scope), list):
                    return self.value(_returned(found[0]), found[0].scope, {}, depth + 1)
        raise _NotConstantError


def _path(node: nodes.Expression) -> list[str]:
    if isinstance(node, nodes.Member):
        return [*_path(node.base), node.name]
    return [node.name if isinstance(node, nodes.Identifier) else ""]


def _symbol(node: nodes.Expression, scope: Scope) -> Symbol | None:
    return scope.follow(_path(node))


def _returned(function: Function) -> nodes.Expression | None:
    match function.node.body:
        case nodes.Block(statements=[nodes.Return(value=value)]):
            return value
    return None


def _from_hex(text: str) -> bytes:
    try:
        return bytes.fromhex(text.replace("_", ""))
    except ValueError:
        raise _NotConstantError from None


def _whole(value: Constant) -> int:
    if isinstance(value, bytes) or value.denominator != 1:
        raise _NotConstantError
    return int(value)


def _converted(value: Constant, target: types.Type) -> Constant:
    if target.kind == "bytes":
        return value
    if isinstance(value, bytes):
        return int.from_bytes(value[:32].ljust(32, b"\0"))
    return _whole(value) % (1 << target.bits) if target.bits and target.kind != "int" else _whole(value)


def _packed(value: Constant) -> bytes:
    return value if isinstance(value, bytes) else (_whole(value) % _WORD).to_bytes(32)


def _encoded(values: list[Constant]) -> bytes:
    head = tail = b""
    for value in values:
        head += _packed(32 * len(values) + len(tail) if isinstance(value, bytes) else value)
        if isinstance(value, bytes):
            tail += _packed(len(value)) + value + bytes(-len(value) % 32)
    return head + tail


def _binary(sign: str, left: Constant, right: Constant) -> Constant:
    if isinstance(left, bytes) or isinstance(right, bytes):
        raise _NotConstantError
    bits = max(left.numerator.bit_length(), left.denominator.bit_length())
    if bits > _MOST_BITS or (
        sign in ("**", "<<", ">>") and not 0 <= right * (bits if sign == "**" else 1) <= _MOST_BITS
    ):
        raise _NotConstantError
    result: Fraction | int
    if sign in _EXACT:
        result = _EXACT[sign](left, right)
    elif sign in _BITWISE:
        result = _BITWISE[sign](_whole(left), _whole(right))
    elif sign == "/":
        result = Fraction(left) / right
    elif sign == "%":
        result = left - right * int(Fraction(left) / right)
    elif sign == "**":
        result = left ** _whole(right)
    elif sign in ("<<", ">>"):
        result = _whole(left) << _whole(right) if sign == "<<" else _whole(left) >> _whole(right)
    else:
        raise _NotConstantError
    return Fraction(result) if isinstance(left, Fraction) and isinstance(right, Fraction) else int(result)
