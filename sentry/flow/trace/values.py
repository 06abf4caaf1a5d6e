"""Values, and where they come from."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from sentry.flow.ir.operators import Operator
from sentry.flow.trace.keys import KEYS

# Origins. They share one integer with the events' bits, which start at FIRST_EVENT.
ARGUMENT, SENDER, ORIGIN, CALLVALUE, TIME, NUMBER, ENTROPY, STORAGE = (1 << bit for bit in range(8))
RESULT, THIS, BALANCE, UNKNOWN, SIGNED, CHAIN, CARRIED, HASHED = (1 << bit for bit in range(8, 16))
FIRST_EVENT = 16
VARYING = (1 << FIRST_EVENT) - 1 - HASHED

_OWN_ORIGIN = {
    "input": ARGUMENT, "calldata": ARGUMENT, "sender": SENDER, "origin": ORIGIN, "callvalue": CALLVALUE,
    "timestamp": TIME, "number": NUMBER, "entropy": ENTROPY, "load": STORAGE, "result": RESULT, "this": THIS,
    "balance": BALANCE, "unknown": UNKNOWN, "blank": UNKNOWN, "environment": UNKNOWN, "signer": SIGNED,
    "verified": SIGNED, "chainid": CHAIN, "carried": CARRIED, "hash": HASHED, "succeeded": RESULT,
    "calling_contract": STORAGE,
}  # fmt: skip
COMPARISONS = {"==", "!=", "<", "<="}
_MIRRORED: dict[str, Operator] = {">": "<", ">=": "<="}
_COMPOSED = {"with", "struct", "tuple", "blank"}
_BOOLEAN = COMPARISONS | {"&&", "||", "!"}
_FOLD: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod,
    "**": operator.pow, "<<": operator.lshift, ">>": operator.rshift, "&": operator.and_, "|": operator.or_,
    "^": operator.xor, "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
}  # fmt: skip
COMPUTED = {*_FOLD, *_BOOLEAN}


class Value:
    """`origins` says what the value is made of. `deps` adds what only steers it (keys, a call's arguments,
    conditions) and has a bit for each event on the way. Equal `key`s mean the same expression, over the same
    version of storage."""

    __slots__ = ("args", "data", "deps", "event", "key", "label", "later", "number", "op", "origins")
    origins: int
    deps: int
    key: int
    op: Operator

    def __init__(self, op: Operator, args: tuple[Value, ...] = (), data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data
        self.event: Any = None  # the event that produced it
        self.label = ""  # a constant's name
        self.later: Value | None = None  # what replaces a carried value in the next round
        self.number: int | None = None
        origins = deps = _OWN_ORIGIN.get(op, 0)
        # The common counts are spelled out, because an audit makes so many values.
        if len(args) == 2:
            left, right = args
            self.origins = left.origins if op == "index" else origins | left.origins | right.origins
            self.deps = left.deps | right.deps | deps if deps else left.deps | right.deps
            self.key = KEYS[op, data, left.key, right.key]
        elif len(args) == 1:
            only = args[0]
            self.origins = origins | only.origins
            self.deps = only.deps | deps if deps else only.deps
            self.key = KEYS[op, data, only.key]
        elif not args:
            self.origins = self.deps = origins
            self.key = KEYS[op, data]
            if op == "constant" and isinstance(data, int):
                self.number = data
        else:
            key = [op, data]
            for arg in args:
                origins |= arg.origins
                deps |= arg.deps
                key.append(arg.key)
            self.origins = args[0].origins | args[1].origins if op == "select" or op == "with" else origins
            self.deps, self.key = deps, KEYS[tuple(key)]

    def copy(self) -> Value:
        twin = Value(self.op, self.args, self.data)
        twin.origins, twin.deps, twin.key = self.origins, self.deps, self.key
        twin.event, twin.label, twin.later = self.event, self.label, self.later
        return twin

    @property
    def is_constant(self) -> bool:
        return not self.deps & VARYING

    def comes_from(self, *origins: int) -> bool:
        """It is made, at least in part, of one of these."""
        return bool(self.origins & (origins[0] if len(origins) == 1 else union(origins)))

    def comes_only_from(self, origin: int) -> bool:
        return self.origins == origin

    def depends_on(self, *sources: int) -> bool:
        """One of these origins, or of these sets of events, goes into it or steers it."""
        return bool(self.deps & (sources[0] if len(sources) == 1 else union(sources)))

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
        """What it is on the different paths, and in the rounds of a loop."""
        if self.op not in ("select", "either") and not self.later:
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
                    if value.later:
                        pending.append(value.later)
        return found

    def unpacked(self) -> Value:
        """The word that a cast, a shift or a mask takes this from."""
        value = self
        while value.op == "cast" or (value.op in (">>", "<<", "&") and any(arg.is_constant for arg in value.args)):
            value = value.args[value.op == "&" and value.args[0].is_constant]
        return value

    def settled(self) -> Value:
        """What was stored, when the same function has just stored it."""
        return self.args[0].settled() if self.op == "load" and self.args else self


def union(masks: tuple[int, ...]) -> int:
    return reduce(operator.or_, masks, 0)


def constant(value: int | str | None) -> Value:
    return Value("constant", (), value)


ZERO = constant(0)
UNKNOWN_VALUE = Value("unknown")
ABSENT = Value("unknown", (), "absent")  # computed on a branch that this call cannot take


def make(op: Operator, args: tuple[Value, ...], data: Any = None) -> Value:
    """A value in normal form: constants folded, `>` turned round, negations pushed in, fields of literals picked."""
    simplify = SIMPLIFIERS.get(op)
    return simplify(op, args, data) if simplify else Value(op, args, data)


def _binary(op: Operator, args: tuple[Value, ...], _: Any) -> Value:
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
        return _logic("&&" if op == "&" else "||", args, None)
    return Value(op, args)


def _logic(op: Operator, args: tuple[Value, ...], _: Any) -> Value:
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


def _choice(op: Operator, args: tuple[Value, ...], _: Any) -> Value:
    first, second = args[0], args[1]
    if first is ABSENT or second is ABSENT or first is second:
        return second if first is ABSENT else first
    return first if first.op == "constant" and first.key == second.key else Value(op, args)


def _part(op: Operator, args: tuple[Value, ...], data: Any) -> Value:
    """A field, an element or a tuple's item."""
    whole = args[0]
    if whole.op == "decode" and op == "item" and _is_encoded(whole.args[0]) and data < len(whole.args[0].args):
        return whole.args[0].args[data]  # type: ignore[no-any-return]
    if whole.op in ("select", "either") and op == "field" and _is_changed_on_a_branch(whole):
        picked = [_part(op, (arm,), data) for arm in whole.args[:2]]
        return picked[0] if picked[0].key == picked[1].key else _choice(whole.op, (*picked, *whole.args[2:]), None)
    if whole.op == "with" and op == "index" and len(whole.args) == 3 and whole.args[2].key == args[1].key:
        return whole.args[1]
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


def _is_changed_on_a_branch(choice: Value) -> bool:
    """One level only, or a long function would take the square of its length."""
    arms = {arm.op for arm in choice.args[:2]}
    return "with" in arms and arms.isdisjoint(("select", "either"))


def _is_encoded(value: Value) -> bool:
    return value.op == "encode" and value.data == "encode"


def _decode(op: Operator, args: tuple[Value, ...], _: Any) -> Value:
    return args[0].args[0] if _is_encoded(args[0]) and len(args[0].args) == 1 else Value(op, args)


def _with(op: Operator, args: tuple[Value, ...], data: Any) -> Value:
    """A part that a callee has left as it was changes nothing."""
    whole, part = args[0], args[1]
    same = make("field", (whole,), data) if len(args) == 2 else make("index", (whole, args[2]))
    return whole if same.key == part.key and same.deps == part.deps else Value(op, args, data)


def _selector_in(_: Operator, args: tuple[Value, ...], shift: int) -> Value:
    """Four bytes of a word. A `bytes4` constant stands at the left of its word."""
    number = args[0].number
    if number is None or (shift == 224 and number < 2**32):
        return args[0]
    return constant(number >> shift & 0xFFFFFFFF)


def _succeeded(op: Operator, args: tuple[Value, ...], _: Any) -> Value:
    """Whether a call in `try` came back. That is no use of its result."""
    call = args[0].event
    outcome = Value(op, (), call.index if call else None)
    outcome.event = call
    return outcome


def _named(_: str, args: tuple[Value, ...], name: str) -> Value:
    named = args[0].copy()
    named.label = name
    return named


SIMPLIFIERS: dict[str, Callable[[Operator, tuple[Value, ...], Any], Value]] = {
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
    "decode": _decode,
    "with": _with,
    "selector_in": _selector_in,
    "succeeded": _succeeded,
}
