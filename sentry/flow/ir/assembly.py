"""Yul's built-ins, in the same instructions as Solidity."""

from __future__ import annotations

from functools import lru_cache

from sentry.flow.ir.builder import Builder
from sentry.flow.ir.instructions import NOTHING, ZERO, Computation, Invocation, Message, Op, Operand, Term, constant
from sentry.flow.ir.operands import Operands
from sentry.flow.ir.operators import Operator
from sentry.solidity.program.types import UINT
from sentry.solidity.syntax import nodes

_OPERATORS: dict[str, Operator] = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "sdiv": "/", "mod": "%", "smod": "%", "exp": "**", "eq": "==",
    "lt": "<", "slt": "<", "gt": ">", "sgt": ">", "and": "&", "or": "|", "xor": "^",
}  # fmt: skip
_SHIFTS: dict[str, Operator] = {"shl": "<<", "shr": ">>", "sar": ">>"}
_UNARY: dict[str, Operator] = {"iszero": "!", "not": "~", "extcodesize": "code", "extcodehash": "code"}
_ENVIRONMENT: dict[str, Operator] = {
    "caller": "sender", "origin": "origin", "callvalue": "callvalue", "address": "this", "timestamp": "timestamp",
    "number": "number", "chainid": "chainid", "calldataload": "calldata", "calldatasize": "environment",
}  # fmt: skip
_ENTROPY = {"blockhash", "coinbase", "difficulty", "prevrandao", "gaslimit"}
_CALLS = {
    "call": ("call", 7),
    "callcode": ("delegatecall", 7),
    "delegatecall": ("delegatecall", 6),
    "staticcall": ("staticcall", 6),
}
_REMEMBERED_WORDS = 12
_WRAPPING = {name: Computation(_OPERATORS[name], UINT, checked=False) for name in ("add", "sub", "mul")}
_FREE_MEMORY = Term("pure", (), "mload")
_number = lru_cache(maxsize=1024)(constant)  # assembly repeats a few offsets and masks


def member(expressions: Operands, node: nodes.Member) -> Operand:
    """`x.slot`, `x.offset` and `x.length`."""
    base = expressions.operand(node.base)
    return Operand(Term("slot_of" if node.name == "slot" else "field", (base.term,), node.name), UINT)


def point(expressions: Operands, target: nodes.Member, slot: Term) -> None:
    """`pointer.slot := s`, which is how namespaced storage is reached."""
    local = expressions.out.visible.get(getattr(target.base, "name", ""))
    if local:
        expressions.out.values[local] = Term("slot", (slot,), local.type.name) if target.name == "slot" else slot


def call(expressions: Operands, node: nodes.YulCall) -> Operand:
    return Operand(_call(expressions, node), UINT)


def _call(expressions: Operands, node: nodes.YulCall, is_amount: bool = True) -> Term:
    """Most of assembly's arithmetic finds a place in memory or storage. Only that on amounts is a computation."""
    out, name = expressions.out, node.name
    given: list[Term] = []
    for argument in node.arguments:
        if type(argument) is nodes.YulCall:
            amount = (is_amount and name in _OPERATORS) or (name == "sstore" and bool(given))
            given.append(_call(expressions, argument, amount))
        else:
            given.append(_number(argument.value) if type(argument) is nodes.Number else expressions.term(argument))
    terms = tuple(given)
    if name in _OPERATORS and len(terms) == 2:
        if is_amount and name in _WRAPPING and out.frontier and terms[0].op != "constant" != terms[1].op:
            return out.emit(Op.COMPUTE, node, terms, _WRAPPING[name])
        return Term(_OPERATORS[name], terms)
    if name in _SHIFTS and len(terms) == 2:
        return Term(_SHIFTS[name], terms[::-1])
    if name in _UNARY and len(terms) == 1:
        return Term(_UNARY[name], terms)
    if name in _ENVIRONMENT:
        return Term(_ENVIRONMENT[name], terms)
    if name in _ENTROPY:
        return Term("entropy", terms, name)
    function = out.assembly_functions.get(name)
    if function and len(terms) == len(function.node.parameters):
        return out.emit(Op.INVOKE, node, terms, Invocation(function, "static"))
    return _memory(out, name, terms) or _effect(out, node, terms)


def _offset(term: Term) -> int | None:
    return term.data if term.op == "constant" and isinstance(term.data, int) else None


def _memory(out: Builder, name: str, terms: tuple[Term, ...]) -> Term | None:
    """Enough of memory to see what a slot or a digest is the hash of."""
    if name in ("mstore", "mstore8", "calldatacopy") and len(terms) >= 2:
        offset = _offset(terms[0])
        word = Term("calldata") if name == "calldatacopy" else terms[1]
        if offset is None:
            earlier = out.scratch[None].args[-_REMEMBERED_WORDS:] if None in out.scratch else ()
            word = Term("tuple", (*earlier, word))
        out.scratch[offset] = word
        if name == "mstore":
            address = _address(terms[0])
            out.words.pop(address, None)
            out.words[address] = terms[1]
        return ZERO
    if name == "mload" and terms:
        offset = _offset(terms[0])
        return Term("pure", terms, "mload") if offset is not None else Term("decode", terms)
    if name in ("keccak256", "sha3") and len(terms) == 2:
        return Term("hash", _region(out, *terms))
    return None


def _region(out: Builder, start: Term, size: Term) -> tuple[Term, ...]:
    low, length = _offset(start), _offset(size)
    if length == 0:
        return ()
    if low is None:
        return (start, *(out.scratch[None].args if None in out.scratch else ()))
    high = low + (length or 32 * _REMEMBERED_WORDS)
    inside = sorted(offset for offset in out.scratch if offset is not None and low - 32 < offset < high)
    return tuple(out.scratch[offset] for offset in inside[:_REMEMBERED_WORDS])


def _address(term: Term) -> tuple[Term | None, int]:
    """A place in memory, as a pointer and an offset from it."""
    if term.op == "named":
        return _address(term.args[0])
    if term.op == "+":
        (first, one), (second, other) = map(_address, term.args)
        return (term, 0) if first and second else (first or second, one + other)
    if term.op == "pure" and term.data == "mload" and _offset(term.args[0]) == 0x40:
        return _FREE_MEMORY, 0
    return (term, 0) if (offset := _offset(term)) is None else (None, offset)


def _built_call(out: Builder, start: Term, size: Term) -> Term | None:
    """The selector and arguments that `mstore` has laid out for a call."""
    (pointer, low), (varies, length) = _address(start), _address(size)
    heads = [offset for base, offset in out.words if base is pointer and low - 28 <= offset <= low]
    if varies or not heads or length % 32 != 4 or length > 32 * _REMEMBERED_WORDS:
        return None
    arguments = [_word_at(out, pointer, offset) for offset in range(low + 4, low + length, 32)]
    selector = Term("selector_in", (out.words[pointer, heads[-1]],), 8 * (28 - low + heads[-1]))
    return Term("encode", (selector, *arguments), "words")


def _word_at(out: Builder, pointer: Term | None, offset: int) -> Term:
    word, shifted = out.words.get((pointer, offset)), out.words.get((pointer, offset + 12))
    if word and word.op == "&" and _address(word.args[1]) == (None, 2**160 - 1):
        return word.args[0]  # an address, cleaned
    if not word and shifted and shifted.op == "<<" and _offset(shifted.args[1]) == 96:
        return shifted.args[0]
    return word or NOTHING.term


def _effect(out: Builder, node: nodes.YulCall, terms: tuple[Term, ...]) -> Term:
    name = node.name
    if name in ("sload", "tload") and terms:
        return out.emit(Op.READ, node, (Term("slot", terms[:1], name[0] + "slot"),), UINT)
    if name in ("sstore", "tstore") and len(terms) == 2:
        return out.emit(Op.WRITE, node, (Term("slot", terms[:1], name[0] + "slot"), terms[1]), ("=", node.arguments[0]))
    if name in _CALLS and len(terms) == _CALLS[name][1]:
        how = _CALLS[name][0]
        sent = terms[2] if len(terms) == 7 else ZERO
        payload = _region(out, terms[-4], terms[-3])
        gas = _offset(terms[0])
        limited = gas is not None and gas <= 10_000
        message = Message(how, is_view=how == "staticcall", gas_limited=limited, target=node.arguments[1])
        built = _built_call(out, terms[-4], terms[-3])
        data = (built or Term("encode", payload, "assembly"),) if built or payload else ()
        return out.emit(Op.CALL, node, (terms[1], sent, *data), message)
    if name in ("create", "create2") and terms:
        return out.emit(Op.CALL, node, (ZERO, terms[0]), Message("create"))
    if name in ("balance", "selfbalance"):
        return out.emit(Op.NOTE, node, terms[:1] or (Term("this"),), "balance")
    if name in ("returndatasize", "returndatacopy"):
        return out.emit(Op.NOTE, node, (), "returndata")
    if name in ("revert", "invalid"):
        out.leave()
    elif name in ("return", "stop", "selfdestruct"):
        if name == "selfdestruct" and terms:
            out.emit(Op.CALL, node, (terms[0], ZERO), Message("selfdestruct"))
        out.emit(Op.HALT, node)
    elif name.startswith("log"):
        out.emit(Op.EMIT, node, terms)
    else:
        return Term("environment" if name == "gas" else "pure", terms, name)
    return NOTHING.term
