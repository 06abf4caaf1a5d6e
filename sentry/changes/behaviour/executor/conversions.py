"""Implicit and explicit conversions, and assignment."""

from fractions import Fraction

from sentry.changes.behaviour.executor import data
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.types import BOOL, STRING, UINT, Type, smallest_for
from sentry.changes.behaviour.executor.values import (
    Either,
    Literal,
    Lost,
    Ref,
    Routine,
    Several,
    Space,
    Value,
    Word,
    merged,
    options,
)
from sentry.changes.behaviour.terms.integers import div, mul, wrap
from sentry.changes.behaviour.terms.logic import within
from sentry.changes.behaviour.terms.strings import part_of, text, value_of
from sentry.changes.behaviour.terms.term import ZERO, Term, number, symbol


def word(run: Machine, value: Value) -> Word:
    """A literal takes the smallest type that holds it."""
    if isinstance(value, Word):
        return value
    if isinstance(value, Literal) and isinstance(value.value, Fraction) and value.value.denominator == 1:
        if smallest := smallest_for(value.value.numerator):
            return Word(smallest, number(value.value.numerator))
    elif isinstance(value, Ref | Either) and (kind := data.type_of(run, value)).kind == "unknown":
        return Word(kind, data.term_across(run, value, lambda ref: run.state.term(ref.path, ref.keys)))
    run.stop(value.reason if isinstance(value, Lost) else "a value that is not a word")


def term_as(run: Machine, value: Value, kind: Type = UINT) -> Term:
    return word(run, coerced(run, value, kind)).term


def truth(run: Machine, value: Value) -> Term:
    return term_as(run, value, BOOL)


def concrete(run: Machine, value: Value) -> Value:
    """What it is when no type is asked for."""
    if isinstance(value, Literal):
        return data.new_bytes(run, text(value.value), STRING) if isinstance(value.value, bytes) else word(run, value)
    if isinstance(value, Several):
        return Several(tuple([None if item is None else concrete(run, item) for item in value.items]))
    return value


def coerced(run: Machine, value: Value, kind: Type, location: str = "memory") -> Value:
    """As when it is assigned to a variable of this type. With the location "any", a reference is never copied."""
    if isinstance(value, Lost) or (kind.kind == "function" and isinstance(value, Routine | Either)):
        return value
    if kind.kind == "unknown":
        return value if location == "storage" else Word(kind, word(run, value).term)
    if not kind.is_reference:
        if isinstance(value, Literal):
            return Word(kind, _literal(run, value, kind))
        given = word(run, value)
        return given if given.type is kind else Word(kind, _converted(run, given, kind))
    if isinstance(value, Literal) and isinstance(value.value, bytes):
        return data.new_bytes(run, text(value.value), kind)
    if isinstance(value, Either):
        if location != "memory" or all(
            isinstance(each, Ref) and each.space is Space.MEMORY for _, each in options(value)
        ):
            return value
        arms = coerced(run, value.then, kind, location), coerced(run, value.otherwise, kind, location)
        return merged(value.condition, *arms)
    if isinstance(value, Ref) and value.type.is_reference:
        is_copied = location == "memory" and value.space is not Space.MEMORY and kind.kind != "mapping"
        if is_copied and value.is_outdated:
            run.stop("a copy to memory beside an argument that changes state")
        return (
            data.copied(run, value, kind)
            if is_copied
            else value._replace(is_outdated=False)
            if value.is_outdated
            else value
        )
    if location == "storage":
        run.stop("a pointer to storage from code that is not on disk")
    made = data.unknown(run, kind, f"as {kind.abi_name()}", (word(run, value).term, run.state.world), kind.name)
    assert isinstance(made, Ref)
    made.path.region.is_frozen = True
    return made


def _literal(run: Machine, literal: Literal, kind: Type) -> Term:
    if isinstance(literal.value, bytes):
        return number(int.from_bytes(literal.value[: kind.bits // 8].ljust(kind.bits // 8, b"\0")))
    return _converted(run, word(run, literal), kind)


def _converted(run: Machine, given: Word, kind: Type) -> Term:
    source, term = given.type, given.term
    if source.kind == "unknown" and run.proves:
        return symbol(f"{source.name} as {kind.abi_name()}", (term,), kind.low, kind.high)
    if source.kind == kind.kind == "fixed_bytes":
        shift = number(2 ** abs(kind.bits - source.bits))
        return mul(term, shift) if kind.bits >= source.bits else div(term, shift)
    if kind.low <= source.low and source.high <= kind.high:
        return term
    if kind.kind == "enum":
        run.require(within(term, 0, kind.high), "a value outside the enum")
        return term
    return wrap(term, kind.low, kind.high)


def cast(run: Machine, value: Value, kind: Type) -> Value:
    if kind.kind == "bytes" and isinstance(value, Ref | Either) and data.type_of(run, value).kind == "bytes":
        return data.across(run, value, lambda ref: ref._replace(type=kind))
    if kind.kind == "fixed_bytes" and isinstance(value, Ref | Either) and data.type_of(run, value).kind == "bytes":
        return Word(kind, value_of(part_of(data.content(run, value), ZERO, number(kind.bits // 8))))
    return coerced(run, value, kind, "any")


def fits(run: Machine, value: Value, kind: Type) -> bool:
    """Whether it converts implicitly, which is what chooses an overload."""
    if isinstance(value, Literal):
        if isinstance(value.value, bytes):
            return kind.kind == "bytes" or (kind.kind == "fixed_bytes" and 8 * len(value.value) <= kind.bits)
        return (kind.is_integer or (kind.kind == "fixed_bytes" and not value.value)) and (
            kind.low <= value.value <= kind.high
        )
    if any(isinstance(option, Routine) for _, option in options(value)):
        return kind.kind == "function"
    given = data.type_of(run, value)
    return given.converts_to(kind) or (run.version < (0, 5) and (given.kind, kind.kind) == ("contract", "address"))


def store(run: Machine, target: Value, value: Value) -> None:
    """Into the place, or each of the places, that `target` names."""
    for when, place in options(target):
        if not isinstance(place, Ref):
            run.stop(place.reason if isinstance(place, Lost) else "an assignment to something that is not followed")
        kind = place.type
        if kind.kind == "function":
            run.stop("a function that is stored")
        if not kind.is_reference:
            data.put(run, place, coerced(run, value, kind), when)
        elif place.space is Space.MEMORY:
            data.point(run, place, coerced(run, value, kind), when)
        else:
            data.overwrite(run, place, coerced(run, value, kind, "any"), when)
