"""Interned terms over unbounded integers and byte strings. Equal terms are one object.

A truth value is 0 or 1. Each term carries bounds that hold for every input; those of a byte string bound its length.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import ClassVar, NamedTuple
from weakref import WeakSet
from zlib import crc32

WORD_MAX = 2**256 - 1
LONGEST = 2**64 - 1  # no array or string in memory or calldata is longer
_NONE: frozenset[Term] = frozenset()


class Op(Enum):
    NUMBER = auto()
    SYMBOL = auto()  # an unknown function of its arguments
    RECORD = auto()  # stands for its name and arguments together; only ever compared
    BOUND = auto()  # the variable of a TABLE or an EACH
    TABLE = auto()  # a function, as (*variables, body); only ever compared
    IF = auto()
    NOT = auto()
    ALL = auto()
    EQUAL = auto()
    LESS = auto()
    ADD = auto()
    SUB = auto()
    MUL = auto()
    DIV = auto()  # rounds down, and is 0 unless the divisor is positive; so is MOD
    MOD = auto()
    POWER = auto()  # held within POWER_CAP
    POWER_WRAPPED = auto()  # modulo 2**256
    WRAP = auto()  # into the bounds in `data`, as two's complement does
    AND = auto()
    OR = auto()
    XOR = auto()
    TEXT = auto()
    BYTES = auto()  # a number as `data` bytes, the most significant first
    JOIN = auto()
    SLICE = auto()  # (string, start, length), with zeros past the end
    EACH = auto()  # (count, table): the table's strings for 0 up to count, joined; after their offsets if `data`
    SIZE = auto()
    VALUE = auto()  # of a string of `data` bytes, as a number
    HASH = auto()

    __hash__ = object.__hash__  # Enum's own hashes the name, in Python


class Label(NamedTuple):
    """How a symbol is shown. `{0}` and so on stand for its last arguments."""

    text: str
    kind: str = "uint"  # of the Solidity type, or "length"
    usual: int | None = None  # a value that is not worth showing
    keys: int = 0  # how many arguments the text shows


class Term:
    __slots__ = ("__weakref__", "args", "data", "free", "height", "high", "is_text", "label", "low", "op", "order")

    built: ClassVar[int] = 0  # how often one was asked for, which is what a run's time goes to
    op: Op
    args: tuple[Term, ...]
    data: int | str | bytes | tuple[int, int]
    low: int
    high: int
    is_text: bool
    order: int  # sorts operands in the same way in every run
    free: frozenset[Term]  # the bound variables that no table inside it binds
    height: int  # how many variables the tables inside it bind
    label: Label | None  # no part of its identity

    @property
    def number(self) -> int | None:
        return self.low if self.op is Op.NUMBER else None

    @property
    def is_truth(self) -> bool:
        return self.low >= 0 and self.high <= 1 and not self.is_text

    def __repr__(self) -> str:
        if self.op in (Op.NUMBER, Op.TEXT):
            return repr(self.data)
        return f"{self.data if self.op is Op.SYMBOL else self.op.name!s}({len(self.args)})"


_INTERNED: dict[tuple[object, ...], Term] = {}


def forget_unused_terms() -> None:
    """Between comparisons. A table of weak references would do it by itself, and cost a sixth of each run."""
    alive = WeakSet(_INTERNED.values())
    _INTERNED.clear()
    _INTERNED.update({(each.op, each.args, each.data, each.low, each.high, each.is_text): each for each in alive})


def intern(
    op: Op,
    args: tuple[Term, ...],
    low: int,
    high: int,
    data: int | str | bytes | tuple[int, int] = 0,
    is_text: bool = False,
) -> Term:
    Term.built += 1 + len(args) // 4
    key = (op, args, data, low, high, is_text)
    if (term := _INTERNED.get(key)) is not None:
        return term
    term = _INTERNED[key] = Term()
    term.op, term.args, term.data, term.low, term.high, term.is_text = op, args, data, low, high, is_text
    term.label, free, height = None, _NONE, 0
    for arg in args:
        if arg.free:
            free = free | arg.free if free else arg.free
        if arg.height > height:
            height = arg.height
    if op is Op.BOUND:
        free = frozenset((term,))
    elif op is Op.TABLE:
        free, height = free.difference(args[:-1]), height + len(args) - 1
    term.free, term.height = free, height
    term.order = hash((op._value_, crc32(repr(data).encode()) if data else 0, *[arg.order for arg in args]))
    return term


def number(value: int) -> Term:
    return intern(Op.NUMBER, (), value, value, value)


ZERO = FALSE = number(0)
ONE = TRUE = number(1)


def symbol(
    name: str, args: Iterable[Term] = (), low: int = 0, high: int = WORD_MAX, label: Label | None = None
) -> Term:
    term = intern(Op.SYMBOL, tuple(args), low, high, name)
    term.label = term.label or label
    return term


def record(name: str, *args: Term) -> Term:
    return intern(Op.RECORD, args, 0, WORD_MAX, name)


def subterms(roots: Iterable[Term]) -> Iterator[Term]:
    """Each once."""
    pending = list(dict.fromkeys(roots))
    seen = set(pending)
    while pending:
        yield (term := pending.pop())
        for arg in term.args:
            if arg not in seen:
                seen.add(arg)
                pending.append(arg)
