"""Values, and where they come from.

Besides Solidity's operators, `op` is one of: constant, input, sender, origin, this, callvalue, calldata, timestamp,
number, chainid, entropy, environment, symbol, selector, unknown, blank (fresh memory), load, result, balance, cast,
signer, verified, hash, encode, decode, code, min, max, pure, field, index, item, with (a changed copy), struct, tuple,
select, either, carried (changed by a loop), and the storage roots variable, slot and slot_of.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any

# Origins. They share one integer with the events' bits, which start at FIRST_EVENT.
ARGUMENT, SENDER, ORIGIN, CALLVALUE, TIME, NUMBER, ENTROPY, STORAGE = (1 << bit for bit in range(8))
RESULT, THIS, BALANCE, UNKNOWN, SIGNED, CHAIN, CARRIED, HASHED = (1 << bit for bit in range(8, 16))
FIRST_EVENT = 16
VARYING = (1 << FIRST_EVENT) - 1 - HASHED

_OWN_ORIGIN = {
    "input": ARGUMENT, "calldata": ARGUMENT, "sender": SENDER, "origin": ORIGIN, "callvalue": CALLVALUE,
    "timestamp": TIME, "number": NUMBER, "entropy": ENTROPY, "load": STORAGE, "result": RESULT, "this": THIS,
    "balance": BALANCE, "unknown": UNKNOWN, "blank": UNKNOWN, "environment": UNKNOWN, "signer": SIGNED,
    "verified": SIGNED, "chainid": CHAIN, "carried": CARRIED, "hash": HASHED,
}  # fmt: skip
COMPARISONS = {"==", "!=", "<", "<="}
_MIRRORED = {">": "<", ">=": "<="}
_COMPOSED = {"with", "struct", "tuple", "blank"}
_BOOLEAN = COMPARISONS | {"&&", "||", "!"}
_FOLD: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod,
    "**": operator.pow, "<<": operator.lshift, ">>": operator.rshift, "&": operator.and_, "|": operator.or_,
    "^": operator.xor, "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
}  # fmt: skip


class Value:
    """`origins` says what the value is made of. `deps` adds what only steers it (keys, a call's arguments,
    conditions) and has a bit for each event on the way. Equal `key`s mean the same expression."""

    __slots__ = ("args", "data", "deps", "event", "key", "label", "number", "op", "origins")
    origins: int
    deps: int
    key: int

    def __init__(self, op: str, args: tuple[Value, ...] = (), data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data
        self.event: Any = None  # the event that produced it
        self.label = ""  # a constant's name
        self.number: int | None = None
        origins = deps = _OWN_ORIGIN.get(op, 0)
        # The common counts are spelled out, because an audit makes so many values.
        if len(args) == 2:
            left, right = args
            self.origins = left.origins if op == "index" else origins | left.origins | right.origins
            self.deps = left.deps | right.deps | deps if deps else left.deps | right.deps
            self.key = hash((op, data, left.key, right.key))
        elif len(args) == 1:
            only = args[0]
            self.origins = origins | only.origins
            self.deps = only.deps | deps if deps else only.deps
            self.key = hash((op, data, only.key))
        elif not args:
            self.origins = self.deps = origins
            self.key = hash((op, data))
            if op == "constant" and isinstance(data, int):
                self.number = data
        else:
            key = [op, data]
            for arg in args:
                origins |= arg.origins
                deps |= arg.deps
                key.append(arg.key)
            self.origins = args[0].origins | args[1].origins if op == "select" else origins
            self.deps, self.key = deps, hash(tuple(key))

    def copy(self) -> Value:
        twin = Value(self.op, self.args, self.data)
        twin.origins, twin.deps, twin.key = self.origins, self.deps, self.key
        twin.event, twin.label = self.event, self.label
        return twin

    @property
    def is_constant(self) -> bool:
        return not self.deps & VARYING

    def parts(self, wanted: int = -1, *, conditions: bool = False) -> Iterator[Value]:
        """This value and what it is made of, once each, skipping what has none of the `wanted` bits."""
        pending, seen = [self], set()
        while pending:
            value = pending.pop()
            if (value.deps & wanted or wanted == -1) and value not in seen:
                seen.add(value)
                yield value
                pending += value.args[:2] if value.op == "select" and not conditions else value.args

    def choices(self) -> list[Value]:
        """What it is on the different paths."""
        if self.op not in ("select", "either"):
            return [self]
        found, pending, seen = [], [self], set()
        while pending:
            value = pending.pop()
            if value not in seen:
                seen.add(value)
                if value.op in ("select", "either"):
                    pending += value.args[1::-1]
                else:
                    found.append(value)
        return found

    def settled(self) -> Value:
        """What was stored, when the same function has just stored it."""
        return self.args[0].settled() if self.op == "load" and self.args else self


def constant(value: int | str | None) -> Value:
    return Value("constant", (), value)


ZERO = constant(0)
UNKNOWN_VALUE = Value("unknown")
ABSENT = Value("unknown", (), "absent")  # computed on a branch that this call cannot take


def make(op: str, args: tuple[Value, ...], data: Any = None) -> Value:
    """A value in normal form: constants folded, `>` turned round, negations pushed in, fields of literals picked."""
    simplify = SIMPLIFIERS.get(op)
    return simplify(op, args, data) if simplify else Value(op, args, data)


def _binary(op: str, args: tuple[Value, ...], _: Any) -> Value:
    if op in _MIRRORED:
        op, args = _MIRRORED[op], args[::-1]
    left, right = args
    a, b = left.number, right.number
    if a is not None and b is not None:
        impossible = (op in "/%" and not b) or (op in ("**", "<<", ">>") and not 0 <= b <= 256)
        if not impossible and abs(a).bit_length() <= 512:
            return constant(_FOLD[op](a, b))
    elif op == "==" or op == "!=":
        if left.op == "constant":
            left, right = args = right, left
        if isinstance(right.data, bool) or (right.number == 0 and left.op in _BOOLEAN):
            return left if bool(right.data) == (op == "==") else negation(left)
        if left.key == right.key and left.op in ("sender", "this", "input"):
            return constant(op == "==")
    elif op in "&|" and left.op in _BOOLEAN and right.op in _BOOLEAN:
        return _logic(op * 2, args, None)
    return Value(op, args)


def _logic(op: str, args: tuple[Value, ...], _: Any) -> Value:
    for one, other in (args, args[::-1]):
        if one.number is not None:
            return other if bool(one.number) == (op == "&&") else one
    return Value(op, args)


def negation(value: Value) -> Value:
    op = value.op
    if op == "==" or op == "!=":
        return Value("!=" if op == "==" else "==", value.args)
    if op == "<" or op == "<=":
        return Value("<=" if op == "<" else "<", value.args[::-1])
    if op == "!":
        return value.args[0]
    return Value("!", (value,)) if value.number is None else constant(not value.number)


def _choice(op: str, args: tuple[Value, ...], _: Any) -> Value:
    first, second = args[0], args[1]
    if first is ABSENT or second is ABSENT or first is second:
        return second if first is ABSENT else first
    return first if first.op == "constant" and first.key == second.key else Value(op, args)


def _part(op: str, args: tuple[Value, ...], data: Any) -> Value:
    """A field, an element or a tuple's item."""
    whole = args[0]
    if whole.op not in _COMPOSED and not whole.event:
        return Value(op, args, data)
    while whole.op == "with" and op == "field":
        if whole.data == data:
            return whole.args[1]
        whole = whole.args[0]
    if whole.op == "struct" and op == "field" and data in whole.data[: len(whole.args)]:
        return whole.args[whole.data.index(data)]  # type: ignore[no-any-return]
    if whole.op == "tuple" and op == "item" and data < len(whole.args):
        return whole.args[data]  # type: ignore[no-any-return]
    if whole.op == "blank" and data == "length" and whole.args:
        return whole.args[0]
    part = Value(op, args if whole is args[0] else (whole, *args[1:]), data)
    if whole.op == "load" or (whole.op in ("field", "index") and whole.event):
        part.event = whole.event  # part of a copy of storage
    return part


def _named(_: str, args: tuple[Value, ...], name: str) -> Value:
    named = args[0].copy()
    named.label = name
    return named


SIMPLIFIERS: dict[str, Callable[[str, tuple[Value, ...], Any], Value]] = {
    **dict.fromkeys((*_FOLD, ">", ">="), _binary),
    "&&": _logic,
    "||": _logic,
    "!": lambda _, args, __: negation(args[0]),
    "negate": lambda op, args, _: constant(-args[0].number) if args[0].number is not None else Value(op, args),
    "same": lambda _, args, __: args[0],
    "select": _choice,
    "either": _choice,
    "field": _part,
    "index": _part,
    "item": _part,
    "named": _named,
}
