"""Locals, storage and memory at one point of a run. Each leaf is an array, kept as the history of its writes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sentry.changes.behaviour.executor.types import Type
from sentry.changes.behaviour.executor.values import CONTENT, Path, Ref, Space, Value, Word, merged
from sentry.changes.behaviour.terms.logic import all_of, both, choice, either, equal, negated
from sentry.changes.behaviour.terms.strings import EMPTY, unknown_text
from sentry.changes.behaviour.terms.tables import table, variable
from sentry.changes.behaviour.terms.term import FALSE, TRUE, WORD_MAX, ZERO, Label, Term, record, symbol

Keys = tuple[Term, ...]
BLANK = record("blank")  # the epoch of a contract that is being deployed
LOWEST_KEY = -(2**255)


class Local:
    __slots__ = ("location", "name", "type")

    def __init__(self, name: str, type: Type, location: str = "") -> None:
        self.name, self.type, self.location = name, type, location


class Written(NamedTuple):
    path: Path
    earlier: History | None
    keys: Keys  # the first ones, where the value is a function of all
    when: Term
    value: Value | Callable[[Keys], tuple[Term, Value]]  # the function also says whether it writes there


class Forked(NamedTuple):
    path: Path
    condition: Term
    then: History
    otherwise: History
    reads: dict[Keys, Value]  # the two arms share most of their past, which would be read once for each way to it


class Unwritten(NamedTuple):
    """As it was at an epoch, or as a loop or unread code left it."""

    path: Path
    source: Term
    name: str | None = None


History = Written | Forked | Unwritten


def unknown_leaf(name: str, args: Sequence[Term], path: Path, text: str) -> Term:
    label = Label(text, path.type.plain.kind, None, path.arity)
    if path.step == CONTENT:
        return unknown_text(name, args, label)
    return symbol(name, args, path.type.low, path.type.high, label)


def zero_leaf(path: Path, _: Keys = ()) -> Term:
    return EMPTY if path.step == CONTENT else ZERO


def shared_name(path: Path) -> str:
    """Of a leaf of storage. One that changes its type is another leaf."""
    return f"{path.name} {path.type.low} {path.type.high}"


class State:
    __slots__ = ("answer", "cells", "epoch", "guard", "locals", "log", "world")

    def __init__(self, epoch: Term, start: Term) -> None:
        self.guard: tuple[Term, ...] = ()  # the branches that lead here; checks that revert are not among them
        self.locals: dict[Local, Value] = {}
        self.cells: dict[str, History] = {}
        self.epoch = epoch  # since when storage has been written only by us
        self.world = start  # all other accounts, as the calls so far have left them
        self.log = start  # the events so far
        self.answer = EMPTY  # what the last call returned

    def copy(self, *conditions: Term) -> State:
        twin = State(self.epoch, self.world)
        twin.guard, twin.locals, twin.cells = self.guard + conditions, self.locals.copy(), self.cells.copy()
        twin.world, twin.log, twin.answer = self.world, self.log, self.answer
        return twin

    def read(self, path: Path, keys: Keys) -> Value:
        return _read(self.cells.get(path.name) or Unwritten(path, self.epoch), path, keys)

    def term(self, path: Path, keys: Keys) -> Term:
        value = self.read(path, keys)
        assert isinstance(value, Word)
        return value.term

    def write(self, path: Path, keys: Keys, when: Term, value: Value | Callable[[Keys], tuple[Term, Value]]) -> None:
        earlier = self.cells.get(path.name) or Unwritten(path, self.epoch)
        self.cells[path.name] = Written(path, earlier, keys, when, value)

    def stored(self) -> list[Path]:
        """The leaves of storage that were written, in an order that both versions share."""
        paths = (history.path for history in self.cells.values())
        return sorted((p for p in paths if p.region.space in (Space.STORAGE, Space.IMMUTABLE)), key=lambda p: p.name)

    def whole(self, path: Path) -> Term:
        """Every entry of a leaf, as one term."""
        keys = tuple([variable(LOWEST_KEY, WORD_MAX) for _ in range(path.arity)])
        return table(keys, self.term(path, keys)) if keys else self.term(path, ())

    def storage(self) -> Term:
        """Equal only if all of storage is."""
        whole = self.epoch
        for path in self.stored():
            whole = record(shared_name(path), whole, self.whole(path))
        return whole

    def forget_storage(self, epoch: Term) -> None:
        self.cells = {name: each for name, each in self.cells.items() if each.path.region.space is not Space.STORAGE}
        self.epoch = epoch


def _read(history: History, path: Path, keys: Keys) -> Value:
    later: list[tuple[Term, Value]] = []
    while isinstance(history, Written):
        hit = both(history.when, *map(equal, history.keys, keys))
        if hit is not FALSE:
            writes, value = history.value(keys) if callable(history.value) else (TRUE, history.value)
            later.append((hit := both(hit, writes), value))
            if hit is TRUE:
                break
        assert history.earlier
        history = history.earlier
    if isinstance(history, Written):
        value = later.pop()[1]
    elif isinstance(history, Forked):
        if keys not in history.reads:
            arms = _read(history.then, path, keys), _read(history.otherwise, path, keys)
            history.reads[keys] = merged(history.condition, *arms)
        value = history.reads[keys]
    else:
        value = _unwritten(history, path, keys)
    for hit, newer in reversed(later):
        value = merged(hit, newer, value)
    return value


def _unwritten(history: Unwritten, path: Path, keys: Keys) -> Value:
    region, source = path.region, history.source
    if history.name is not None:
        return Word(path.type, unknown_leaf(history.name, (source, *keys), path, path.text))
    if path.holds_pointer:
        return Ref(path.type, path, keys)
    if region.initial:
        return Word(path.type, region.initial(path, keys))
    if source is BLANK:
        return Word(path.type, zero_leaf(path))
    if region.start and source is not region.start and region.is_fixed():
        source = region.start
    text = path.text if not source.args else f"{path.text} after the call"
    return Word(path.type, unknown_leaf(path.name, (source, *keys), path, text))


def joined(first: State, second: State) -> tuple[State, Term]:
    """Two states that exclude each other as one, and the condition under which it is the first."""
    shared = 0
    for ours, theirs in zip(first.guard, second.guard, strict=False):
        if ours is not theirs:
            break
        shared += 1
    mine, other = first.guard[shared:], second.guard[shared:]
    is_fork = bool(mine and other) and mine[0] is negated(other[0])
    condition = mine[0] if is_fork else all_of(mine)
    reached = choice(condition, all_of(mine[1:]), all_of(other[1:])) if is_fork else either(condition, all_of(other))
    state = State(choice(condition, first.epoch, second.epoch), first.world)
    state.guard = first.guard[:shared] + (() if reached is TRUE else (reached,))
    state.world, state.log = choice(condition, first.world, second.world), choice(condition, first.log, second.log)
    state.answer = choice(condition, first.answer, second.answer)
    for local, value in first.locals.items():
        if (twin := second.locals.get(local)) is not None:
            state.locals[local] = value if value is twin else merged(condition, value, twin)
    state.cells = first.cells | second.cells
    for name, history in state.cells.items():
        then, otherwise = first.cells.get(name), second.cells.get(name)
        if then is not otherwise:
            path = history.path
            then, otherwise = then or Unwritten(path, first.epoch), otherwise or Unwritten(path, second.epoch)
            state.cells[name] = Forked(path, condition, then, otherwise, {})
    return state, condition
