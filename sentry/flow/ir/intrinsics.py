"""Well-known library functions, lowered by what they do."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from sentry.flow.ir.instructions import NOTHING, ZERO, Computation, Message, Op, Operand, Term, constant
from sentry.flow.ir.operands import Operands
from sentry.solidity.program import types
from sentry.solidity.program.types import ADDRESS, BOOL, BYTES, UINT, UNKNOWN, Type
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names

_PERCENT, _WAD, _RAY = (Operand(constant(10**digits), UINT) for digits in (4, 18, 27))


def may_be(name: str, count: int, receiver: Type) -> bool:
    """Whether a method that resolves to nothing comes from a well-known library, and so is no external call."""
    if receiver.is_account:
        nft = name == "safeTransferFrom" and names.NFT_TYPE.search(receiver.name)
        return not nft and _role("", name, count) in ("token", "ether", "call", "code", "clone")
    return _role(None, name, count) is not None


@lru_cache(maxsize=4096)
def _role(library: str | None, name: str, count: int) -> str | None:
    """`library` is None when it is not on disk."""
    if (name, count) in names.TOKEN_WRAPPERS:
        return "token"
    if name in names.SAFE_MATH and count in (2, 3):
        return "math" if library is None or names.SAFE_MATH_LIBRARY.search(library) else None
    if name in names.SENDER_FUNCTIONS and not count:
        return "sender"
    if name in names.ETHER_WRAPPERS and count in (2, 3):
        return "ether"
    if name in names.CALL_WRAPPERS and count >= 2:
        return "call"
    if count == 2 and name in ("min", "max"):
        return "bound"
    if count == 1 and name == "isContract":
        return "code"
    if count and name in names.CLONERS:
        return "clone"
    if count in (3, 4) and names.MUL_DIV.match(name):
        return "ratio"
    if count == 2 and (names.SCALED_PRODUCT.match(name) or names.SCALED_QUOTIENT.match(name)):
        return "ratio"
    if count == 1 and names.SAFE_CAST.match(name) and (library is None or "safecast" in library.lower()):
        return "cast"
    if count >= 2 and (library is None or names.SIGNATURE_LIBRARY.search(library)):
        return "recover" if name in names.RECOVERERS else "verify" if names.VERIFIERS.fullmatch(name) else None
    return None


def lower(
    expressions: Operands,
    library: str | None,
    name: str,
    given: Sequence[tuple[Operand, nodes.Node]],
    node: nodes.Call,
) -> Operand | None:
    role = _role(library, name, len(given))
    if role is None or (given and given[0][0].type.kind == "struct"):
        return None
    out = expressions.out
    values = [out.load(operand, place) for operand, place in given]
    terms = tuple(value.term for value in values)
    if role == "sender":
        return Operand(Term("sender"), ADDRESS)
    if role in ("token", "ether", "call"):
        return _message(expressions, role, (library or "", name), values, given[0][1], node)
    if role == "math":
        left = values[0] if values[0].type.kind in ("uint", "int") else Operand(terms[0], UINT)
        return expressions.binary(names.SAFE_MATH[name], left, Operand(terms[1], left.type), node, safe=True)
    if role == "ratio":
        return _ratio(expressions, name, values, node)
    if role == "cast" and (size := names.SAFE_CAST.match(name)):
        return Operand(terms[0], types.elementary(f"{(size[1] or 'uint').lower()}{size[2]}"))
    if role == "clone":
        return Operand(out.emit(Op.CALL, node, (ZERO, ZERO), Message("create", name)), ADDRESS)
    if role == "recover":
        return Operand(out.emit(Op.NOTE, node, terms, "recover"), ADDRESS)
    if role == "verify":
        return Operand(
            out.emit(Op.NOTE, node, terms, "verify_signature" if "Signature" in name else "verify_proof"), BOOL
        )
    if role == "code":
        return Operand(Term("code", terms), BOOL)
    return Operand(Term("min" if name == "min" else "max", terms), values[0].type)


def _message(
    expressions: Operands,
    role: str,
    wrapper: tuple[str, str],
    values: list[Operand],
    target: nodes.Node,
    node: nodes.Call,
) -> Operand:
    library, name = wrapper
    receiver, *rest = (value.term for value in values)
    if role == "token":
        called = names.TOKEN_WRAPPERS[name, len(values)]
        message, operands = (
            Message(
                "function",
                called,
                values[0].type,
                wrapper=name,
                refuses_change=name == "safeApprove" and "SafeERC20" in library,
                target=target,
            ),
            (ZERO, *rest),
        )
    elif role == "ether":
        message, operands = Message("call", wrapper=name, target=target), (rest[0],)
    else:
        how = names.CALL_WRAPPERS[name]
        sent = rest[1] if name.endswith("WithValue") and len(rest) > 1 else ZERO
        message, operands = Message(how, is_view=how == "staticcall", wrapper=name, target=target), (sent, rest[0])
    result = expressions.out.emit(Op.CALL, node, (receiver, *operands), message)
    return Operand(result, BYTES) if role == "call" else NOTHING


def _ratio(expressions: Operands, name: str, values: list[Operand], node: nodes.Call) -> Operand:
    if len(values) == 2:
        one = _RAY if name.startswith("r") else _PERCENT if name.startswith("percent") else _WAD
        values = [*values, one] if names.SCALED_PRODUCT.match(name) else [values[0], one, values[1]]
    first, second, divisor = (value.term for value in values[:3])
    out = expressions.out
    if not out.frontier:
        return Operand(Term("/", (Term("*", (first, second)), divisor)), UNKNOWN)
    product = out.emit(Op.COMPUTE, node, (first, second), Computation("*", UINT, checked=True))
    division = Computation("/", UINT, True, rounds_up=name.endswith("Up"))
    rounding = [value.term for value in values[3:]]
    return Operand(out.emit(Op.COMPUTE, node, (product, divisor, *rounding), division), UINT)
