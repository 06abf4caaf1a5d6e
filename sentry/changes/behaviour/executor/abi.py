"""The ABI's encodings, byte for byte."""

from collections.abc import Iterator, Sequence

from sentry.changes.behaviour.executor import data
from sentry.changes.behaviour.executor.conversions import concrete, word
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.outcome import Shown
from sentry.changes.behaviour.executor.types import BYTES, LENGTH, Type
from sentry.changes.behaviour.executor.values import ITEM, Ref, Step, Value, Word
from sentry.changes.behaviour.terms.integers import add, div, mod, mul, sub, wrap
from sentry.changes.behaviour.terms.logic import at_most, equal, is_set, within
from sentry.changes.behaviour.terms.strings import (
    as_bytes,
    each,
    hashed,
    join,
    part_of,
    size,
    text,
    unknown_text,
    word_at,
)
from sentry.changes.behaviour.terms.tables import table, variable
from sentry.changes.behaviour.terms.term import LONGEST, ZERO, Label, Op, Term, number, symbol

_MOST_UNROLLED = 16  # items of an array of known length
_DEEPEST = 12


def selector(name: str, kinds: Sequence[Type]) -> Term:
    return div(topic(name, kinds), number(2**224))


def topic(name: str, kinds: Sequence[Type]) -> Term:
    return hashed("keccak256", text(f"{name}({','.join(kind.abi_name() for kind in kinds)})".encode()))


def as_word(value: Word) -> Term:
    """As it lies on the stack."""
    kind = value.type.plain
    if kind.kind == "fixed_bytes":
        return mul(value.term, number(2 ** (256 - kind.bits)))
    return wrap(value.term, 0, 2**256 - 1) if kind.low else value.term


def is_dynamic(kind: Type, depth: int = 0) -> bool:
    if kind.kind == "struct":
        return depth > _DEEPEST or any(is_dynamic(field.type, depth + 1) for field in kind.fields)
    return kind.kind == "bytes" or (kind.kind == "array" and (kind.length is None or is_dynamic(kind.element, depth)))


def part(run: Machine, value: Value, step: Step, *key: Term) -> Value:
    return data.across(run, value, lambda ref: data.load(run.state, ref.part(step, *key)))


def encoded(run: Machine, values: Sequence[Value], depth: int = 0) -> Term:
    if depth > _DEEPEST:
        run.stop("a struct that holds itself")
    values = [concrete(run, value) for value in values]
    parts = [(is_dynamic(data.type_of(run, value)), _alone(run, value, depth)) for value in values]
    offset = ZERO
    for is_tail, string in parts:
        offset = add(offset, number(32) if is_tail else size(string))
    heads = []
    for is_tail, string in parts:
        heads.append(as_bytes(offset) if is_tail else string)
        offset = add(offset, size(string)) if is_tail else offset
    return join([*heads, *(string for is_tail, string in parts if is_tail)])


def _alone(run: Machine, value: Value, depth: int) -> Term:
    run.step()
    kind = data.type_of(run, value)
    if kind.kind == "unknown" and run.proves:  # it may be a struct, which unread code has changed since
        return unknown_text(f"encoded {kind.name} {kind.detail}", (word(run, value).term, run.state.world))
    if not kind.is_reference:
        return as_bytes(as_word(word(run, value)))
    if kind.kind == "struct":
        fields = [at for at, field in enumerate(kind.fields) if field.type.kind != "mapping"]
        return encoded(run, [part(run, value, at) for at in fields], depth + 1)
    if kind.kind == "bytes":
        string = data.content(run, value)
        padding = part_of(text(b""), ZERO, mod(sub(ZERO, size(string)), number(32)))
        return join((as_bytes(size(string)), string, padding))
    items = _items(run, value, kind, depth)
    return items if kind.length is not None else join((as_bytes(data.length(run, value)), items))


def _items(run: Machine, array: Value, kind: Type, depth: int) -> Term:
    if kind.kind != "array":
        run.stop("a mapping that is encoded")
    count = data.length(run, array)
    if count.op is Op.NUMBER and count.low <= _MOST_UNROLLED:
        return encoded(run, [part(run, array, ITEM, number(at)) for at in range(count.low)], depth + 1)
    index = variable(0, LONGEST)
    item = _alone(run, part(run, array, ITEM, index), depth + 1)
    return each(count, table([index], item), is_dynamic(kind.element))


def packed(run: Machine, values: Sequence[Value]) -> Term:
    parts = []
    for value in (concrete(run, given) for given in values):
        kind = data.type_of(run, value)
        if kind.kind == "bytes":
            parts.append(data.content(run, value))
        elif kind.kind == "unknown" and run.proves:
            parts.append(unknown_text(f"packed {kind.name} {kind.detail}", (word(run, value).term, run.state.world)))
        elif kind.is_reference:
            parts.append(_items(run, value, kind, 0))
        else:
            parts.append(as_bytes(word(run, value).term, kind.bits // 8))
    return join(parts)


def decoded(run: Machine, string: Term, kinds: Sequence[Type], shown: str) -> list[Value]:
    """Reverts as the compiler's decoder does."""
    if any(kind.is_reference or kind.kind in ("unknown", "function") for kind in kinds):
        if not run.proves and not _is_unknown(string):
            run.stop("structs or arrays that are decoded from bytes made here")
        name = f"decoded as {','.join(kind.abi_name() for kind in kinds)}"
        run.require(symbol(f"{name} passes", (string,), 0, 1, Label(f"{shown} is well formed", usual=1)), "bad data")
        labels = [shown if len(kinds) == 1 else f"{shown}[{at}]" for at in range(len(kinds))]
        return [data.unknown(run, kind, f"{name} {at}", (string,), labels[at]) for at, kind in enumerate(kinds)]
    if (count := size(string)).op is Op.SYMBOL and count.label:
        count.label = count.label._replace(usual=32 * len(kinds))
    run.require(at_most(number(32 * len(kinds)), count), "too little data")
    return [_validated(run, word_at(string, 32 * at), kind) for at, kind in enumerate(kinds)]


def _is_unknown(string: Term) -> bool:
    return string.op is Op.SYMBOL or (string.op is Op.SLICE and _is_unknown(string.args[0]))


def _validated(run: Machine, raw: Term, kind: Type) -> Word:
    plain = kind.plain
    if raw.op is Op.SYMBOL and raw.label and plain.kind != "fixed_bytes":
        raw.label = raw.label._replace(kind=plain.kind, usual=1 if plain.kind == "bool" else None)
    if plain.kind == "fixed_bytes":
        unit = number(2 ** (256 - plain.bits))
        value, is_clean = div(raw, unit), equal(mod(raw, unit), ZERO)
    else:
        signed = wrap(raw, -(2**255), 2**255 - 1) if kind.low else raw
        value, is_clean = signed, within(signed, kind.low, kind.high)
    if run.subject.reach.checks_answers:
        run.require(is_clean, "bad data")
    elif plain.kind == "bool":
        return Word(kind, is_set(raw))
    elif plain.kind == "enum" and run.proves:
        run.stop("an enum that the old coder decodes")
    if plain.kind == "enum":
        return Word(kind, value)
    return Word(kind, wrap(value, kind.low, kind.high))


def flattened(run: Machine, names: Sequence[str], values: Sequence[Value]) -> Shown:
    """For a reader: each word by its name, and the start of each array."""
    if run.proves:
        return ()
    return tuple([shown for name, value in zip(names, values, strict=False) for shown in _flat(run, name, value, 0)])


def _flat(run: Machine, name: str, value: Value, depth: int) -> Iterator[tuple[str, Word]]:
    value = concrete(run, value)
    kind = data.type_of(run, value)
    if kind.kind == "bytes":
        yield name, Word(BYTES if kind.name != "string" else kind, data.content(run, value))
    elif not kind.is_reference:
        yield name, word(run, value)
    elif kind.kind == "struct" and depth < 4:
        for at, field in enumerate(kind.fields):
            yield from _flat(run, f"{name}.{field.name}", part(run, value, at), depth + 1)
    elif kind.kind == "array" and depth < 4 and isinstance(value, Ref):
        yield f"{name}.length", Word(LENGTH, data.length(run, value))
        for at in range(min(2, kind.length or 2)):
            yield from _flat(run, f"{name}[{at}]", part(run, value, ITEM, number(at)), depth + 1)
