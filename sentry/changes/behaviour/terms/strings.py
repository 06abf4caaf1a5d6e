"""Byte strings: calldata, what a call returns, and what is hashed."""

import hashlib
from collections.abc import Callable, Iterable

from sentry.changes.behaviour.terms.integers import add, div, mul, wrap
from sentry.changes.behaviour.terms.logic import choice
from sentry.changes.behaviour.terms.term import LONGEST, WORD_MAX, ZERO, Label, Op, Term, intern, number, symbol
from sentry.support.keccak import keccak256

HASHES: dict[str, Callable[[bytes], bytes]] = {"keccak256": keccak256, "sha256": lambda x: hashlib.sha256(x).digest()}
_LONGEST_FOLDED = 4096


def text(content: bytes) -> Term:
    return intern(Op.TEXT, (), len(content), len(content), content, True)


EMPTY = text(b"")


def content_of(string: Term) -> bytes | None:
    return string.data if isinstance(string.data, bytes) else None


def unknown_text(name: str, args: Iterable[Term], label: Label | None = None) -> Term:
    """It is made of the symbols that `size` and `word_of` give, so that a search need only know numbers."""
    term = intern(Op.SYMBOL, tuple(args), 0, LONGEST, name, True)
    term.label = term.label or label
    return term


def word_of(unknown: Term, position: int) -> Term:
    label = unknown.label and unknown.label._replace(kind="uint", usual=None)
    if label and position:
        label = label._replace(text=f"word {position} of {label.text}")
    return symbol(f"{unknown.data!s}@{position}", unknown.args, label=label)


def size(string: Term) -> Term:
    if string.low == string.high:
        return number(string.low)
    match string.op:
        case Op.SYMBOL:
            label = string.label and string.label._replace(text=f"{string.label.text}.length", kind="size")
            return symbol(f"{string.data!s}@size", string.args, 0, LONGEST, label)
        case Op.JOIN:
            total = ZERO
            for part in string.args:
                total = add(total, size(part))
            return total
        case Op.IF:
            return choice(string.args[0], size(string.args[1]), size(string.args[2]))
        case Op.SLICE if string.args[2].low >= 0:
            return string.args[2]
        case Op.EACH if not string.data and (item := string.args[1].args[-1]).low == item.high:
            if string.args[0].low >= 0:
                return mul(string.args[0], number(item.low))
    return intern(Op.SIZE, (string,), string.low, string.high)


def as_bytes(value: Term, count: int = 32) -> Term:
    value = wrap(value, 0, 256**count - 1)
    if value.op is Op.NUMBER:
        return text(value.low.to_bytes(count))
    if value.op is Op.VALUE and value.data == count:
        return value.args[0]
    return intern(Op.BYTES, (value,), count, count, count, True)


def join(strings: Iterable[Term]) -> Term:
    parts: list[Term] = []
    for string in strings:
        for part in string.args if string.op is Op.JOIN else (string,):
            if parts and isinstance(part.data, bytes) and isinstance(parts[-1].data, bytes):
                parts[-1] = text(parts[-1].data + part.data)
            elif part.high:
                parts.append(part)
    if len(parts) < 2:
        return parts[0] if parts else EMPTY
    return intern(Op.JOIN, tuple(parts), sum(p.low for p in parts), sum(p.high for p in parts), 0, True)


def part_of(string: Term, start: Term, length: Term) -> Term:
    """A negative start or length counts as zero."""
    if start is ZERO and length is size(string):
        return string
    if length.high <= 0:
        return EMPTY
    is_fixed = start.op is length.op is Op.NUMBER and start.low >= 0 and length.low <= _LONGEST_FOLDED
    if is_fixed and (folded := _fixed_part(string, start.low, length.low)) is not None:
        return folded
    return intern(Op.SLICE, (string, start, length), max(length.low, 0), length.high, 0, True)


def _fixed_part(string: Term, start: int, length: int) -> Term | None:
    if start >= string.high:
        return text(bytes(length))
    if isinstance(string.data, bytes):
        return text(string.data[start : start + length].ljust(length, b"\0"))
    if string.op is Op.IF:
        arms = (part_of(arm, number(start), number(length)) for arm in string.args[1:])
        return choice(string.args[0], *arms)
    if string.op is Op.BYTES:
        taken = min(length, string.low - start)
        shifted = div(string.args[0], number(256 ** (string.low - start - taken)))
        return join((as_bytes(shifted, taken), text(bytes(length - taken))))
    if string.op is Op.JOIN and (first := string.args[0]).low == first.high:
        taken = max(0, min(length, first.low - start))
        rest = part_of(join(string.args[1:]), number(max(0, start - first.low)), number(length - taken))
        return join((part_of(first, number(start), number(taken)), rest))
    return None


def value_of(string: Term) -> Term:
    """Of a string of fixed length."""
    if isinstance(string.data, bytes):
        return number(int.from_bytes(string.data))
    if string.op is Op.BYTES:
        return string.args[0]
    if string.op is Op.IF:
        return choice(string.args[0], value_of(string.args[1]), value_of(string.args[2]))
    return intern(Op.VALUE, (string,), 0, 256**string.low - 1, string.low)


def word_at(string: Term, start: int) -> Term:
    """Only for a string that is known to reach that far."""
    if string.op is Op.SYMBOL and start % 32 == 0:
        return word_of(string, start // 32)
    if string.op is Op.IF:
        return choice(string.args[0], word_at(string.args[1], start), word_at(string.args[2], start))
    return value_of(part_of(string, number(start), number(32)))


def each(count: Term, table: Term, with_offsets: bool) -> Term:
    high = max(count.high, 0) * (table.args[-1].high + 32 * with_offsets)
    return intern(Op.EACH, (count, table), 0, high, int(with_offsets), True) if high else EMPTY


def hashed(algorithm: str, string: Term) -> Term:
    if isinstance(string.data, bytes):
        return number(int.from_bytes(HASHES[algorithm](string.data)))
    return intern(Op.HASH, (string,), 0, WORD_MAX, algorithm)
