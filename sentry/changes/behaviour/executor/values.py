"""What an expression comes to: a word, a literal, or a reference to a place in storage, memory or calldata."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from sentry.changes.behaviour.executor.types import BYTES, LENGTH, Type
from sentry.changes.behaviour.terms.logic import both, choice, either, negated
from sentry.changes.behaviour.terms.term import FALSE, TRUE, Op, Term
from sentry.solidity.program.symbols import Function

_MOST_OPTIONS = 12
ITEM, COUNT, CONTENT = "[]", ".length", "#"
Step: TypeAlias = int | str  # a field's position, or one of those three


class Space(Enum):
    STORAGE = "storage"  # transient too
    IMMUTABLE = "immutable"
    MEMORY = "memory"
    CALLDATA = "calldata"


class Region:
    """A state variable, or one allocation. Storage has no `initial`: what it holds depends on the calls so far."""

    def __init__(self, space: Space, initial: Callable[[Path, tuple[Term, ...]], Term] | None, serial: int = 0) -> None:
        self.space, self.initial, self.serial = space, initial, serial
        # Where another name for the same memory is not followed, a use that would tell is refused.
        self.is_frozen = self.is_stale = False
        self.shared_at: Path | None = None  # the pointer that may still be replaced, though it is frozen
        # No call back can write it. That is asked only after a call, since it takes a walk through the contract.
        self.is_fixed: Callable[[], bool] = bool
        self.start: Term | None = None
        self.copied_in: list[Region] = []


class Path:
    """A way from a region into its parts, without the keys. `text` shows it, with `{0}` for the first key."""

    __slots__ = ("_children", "arity", "name", "parent", "region", "step", "text", "type")

    def __init__(self, region: Region, type: Type, name: str, text: str, arity: int = 0) -> None:
        self.region, self.type, self.name, self.text, self.arity = region, type, name, text, arity
        self.parent: Path | None = None
        self.step: Step = ""
        self._children: dict[Step, Path] = {}

    def child(self, step: Step) -> Path:
        if (child := self._children.get(step)) is None:
            if isinstance(step, int):
                field = self.type.fields[step]
                inner, name, text = field.type, f".{field.shared_name}", f".{field.name}"
            elif step == ITEM:
                inner, name, text = self.type.element, step, f"[{{{self.arity}}}]"
                name += inner.detail * (self.type.kind == "array" and inner.kind == "struct")
            else:
                inner, name, text = (LENGTH, step, step) if step == COUNT else (BYTES, step, "")
            child = Path(self.region, inner, self.name + name, self.text + text, self.arity + (step == ITEM))
            child.parent, child.step = self, step
            self._children[step] = child
        return child

    @property
    def holds_pointer(self) -> bool:
        return self.type.is_reference and self.step != CONTENT


class Word(NamedTuple):
    """A value type. The term is the number that it stands for: negative if signed, and unshifted for `bytesN`."""

    type: Type
    term: Term


class Literal(NamedTuple):
    value: Fraction | bytes


class Ref(NamedTuple):
    type: Type
    path: Path
    keys: tuple[Term, ...]
    is_outdated: bool = False

    @property
    def space(self) -> Space:
        return self.path.region.space

    def part(self, step: Step, *key: Term) -> Ref:
        path = self.path.child(step)
        return Ref(path.type, path, self.keys + key)


class Either(NamedTuple):
    """One of two references or functions."""

    condition: Term
    then: Value
    otherwise: Value


class Several(NamedTuple):
    items: tuple[Value | None, ...]


class Routine(NamedTuple):
    """An internal function as a value."""

    function: Function


class Lost(NamedTuple):
    """A value that is not followed. To use it stops the run."""

    reason: str


Value: TypeAlias = Word | Literal | Ref | Either | Several | Routine | Lost
NOTHING = Several(())
_CROWDED = Lost(f"a reference to one of more than {_MOST_OPTIONS} places")


def merged(condition: Term, then: Value, otherwise: Value) -> Value:
    if then is otherwise or condition.op is Op.NUMBER:
        return then if condition.low else otherwise
    if isinstance(then, Word) and isinstance(otherwise, Word):
        return Word(then.type, choice(condition, then.term, otherwise.term))
    if isinstance(then, Ref) and isinstance(otherwise, Ref) and then.path is otherwise.path:
        keys = zip(then.keys, otherwise.keys, strict=True)
        return then._replace(keys=tuple([choice(condition, ours, theirs) for ours, theirs in keys]))
    if isinstance(then, Several) and isinstance(otherwise, Several):
        pairs = zip(then.items, otherwise.items, strict=False)
        return Several(tuple([None if a is None or b is None else merged(condition, a, b) for a, b in pairs]))
    if then == otherwise:
        return then
    if _CROWDED in (then, otherwise):
        return _CROWDED
    if isinstance(then, Either) or isinstance(otherwise, Either):
        return _one_of([*options(then, condition), *options(otherwise, negated(condition))])
    return Either(condition, then, otherwise)


def _one_of(ways: list[tuple[Term, Value]]) -> Value:
    """Each place once, or a run of branches would double the choice at every one."""
    found: dict[object, tuple[Term, Value]] = {}
    for when, value in ways:
        if when is not FALSE:
            key = value.path if isinstance(value, Ref) else value
            earlier = found.get(key)
            found[key] = (either(earlier[0], when), merged(when, value, earlier[1])) if earlier else (when, value)
    if len(found) > _MOST_OPTIONS:
        return _CROWDED
    *first, (_, whole) = found.values()
    for when, value in reversed(first):
        whole = Either(when, value, whole)
    return whole


def options(value: Value, when: Term = TRUE) -> list[tuple[Term, Value]]:
    """What it can be, and when."""
    if not isinstance(value, Either):
        return [(when, value)]
    return [
        *options(value.then, both(when, value.condition)),
        *options(value.otherwise, both(when, negated(value.condition))),
    ]
