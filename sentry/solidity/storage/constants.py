"""The value of a constant expression: an array's length, a layout's start, a namespace's slot."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from sentry.solidity.program import types
from sentry.solidity.program.symbols import Contract, Scope
from sentry.solidity.storage.contexts import Context, path_of
from sentry.solidity.syntax import nodes
from sentry.support.keccak import keccak256

# Literals are exact fractions until they meet a typed number, as in the compiler.
Constant = Fraction | int | bytes

_WORD = 2**256
_MOST_STEPS = 2000
_MOST_DEPTH = 100
_MOST_BITS = 4096
_EXACT: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE: dict[str, Callable[[int, int], int]] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_YUL = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}


class _NotConstantError(Exception):
    pass


def number_of(expression: nodes.Expression, scope: Scope, heir: Contract | None = None) -> int | None:
    """None if it cannot be worked out from what is on disk. `heir` is the deployed contract."""
    value = constant_of(expression, Context(scope, heir))
    return value if isinstance(value, int) else None


def constant_of(expression: nodes.Expression, context: Context) -> int | bytes | None:
    try:
        value = _Evaluator().value(expression, context, 0)
        return value if isinstance(value, bytes) else _whole(value) % _WORD
    except (_NotConstantError, ZeroDivisionError):
        return None


def folded(sign: str, left: Fraction, right: Fraction) -> Fraction | None:
    """An operator on two literals. None past the compiler's limit of precision."""
    try:
        result = _binary(sign, left, right)
    except (_NotConstantError, ZeroDivisionError):
        return None
    return result if isinstance(result, Fraction) else None


def erc7201(identifier: bytes) -> int:
    inner = int.from_bytes(keccak256(identifier)) - 1
    return int.from_bytes(keccak256(inner.to_bytes(32))) & ~0xFF


class _Evaluator:
    def __init__(self) -> None:
        self._steps = 0

    def value(self, node: nodes.Expression | None, context: Context, depth: int) -> Constant:
        self._steps += 1
        if self._steps > _MOST_STEPS or depth > _MOST_DEPTH:
            raise _NotConstantError

        def of(inner: nodes.Expression | None) -> Constant:
            return self.value(inner, context, depth + 1)

        scope = context.scope
        match node:
            case nodes.Number(value=int(number)):
                return Fraction(number)
            case nodes.String(value=text) if "\\" not in text:
                written_in_hex = scope.file.text.data.startswith(b"hex", node.start)
                return _from_hex(text) if written_in_hex else text.encode()
            case nodes.Member(base=nodes.Call(arguments=[nodes.TypeExpression(type=bounded)]), name="max"):
                if (declared := scope.type_of(bounded)).is_integer:
                    return (1 << declared.bits - (declared.kind == "int")) - 1
            case nodes.Identifier() | nodes.Member():
                if meaning := context.meaning(node):
                    value = self.value(*meaning, depth + 1)
                    return _converted(value, named.type) if (named := context.constant(node)) else value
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
                return _encoded(values) if path_of(node.callee)[-1] == "encode" else b"".join(map(_packed, values))
            case nodes.Call(callee=nodes.Member(base=base, name="erc7201Slot")):  # of OpenZeppelin's SlotDerivation
                return erc7201(_packed(of(node.arguments[0] if node.arguments else base)))
            case nodes.Call() if meaning := context.meaning(node):
                return self.value(*meaning, depth + 1)
            case nodes.Call(callee=nodes.Member(base=base, name="offset"), arguments=[*slot, step]):  # of the same
                return _binary("+", of(slot[0] if slot else base), of(step))
        raise _NotConstantError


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
