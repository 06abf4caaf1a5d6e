"""Reading, writing and copying what lies in storage, memory and calldata."""

from collections.abc import Callable, Iterator, Sequence

from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.outcome import Write
from sentry.changes.behaviour.executor.state import Keys, State, unknown_leaf, zero_leaf
from sentry.changes.behaviour.executor.types import BYTES, Type
from sentry.changes.behaviour.executor.values import (
    CONTENT,
    COUNT,
    ITEM,
    Either,
    Literal,
    Lost,
    Path,
    Ref,
    Space,
    Value,
    Word,
    merged,
    options,
)
from sentry.changes.behaviour.terms.logic import both, choice, either, less
from sentry.changes.behaviour.terms.strings import size, text
from sentry.changes.behaviour.terms.term import FALSE, LONGEST, TRUE, ZERO, Label, Term, number, symbol

_DEEPEST = 8  # levels of one type, which only a struct that holds itself passes


def across(run: Machine, value: Value, question: Callable[[Ref], Value]) -> Value:
    """Asks each reference that the value can be."""
    if isinstance(value, Either):
        return merged(value.condition, across(run, value.then, question), across(run, value.otherwise, question))
    if not isinstance(value, Ref) or value.path.region.is_stale:
        run.stop(value.reason if isinstance(value, Lost) else "a reference that is not followed")
    return question(value)


def term_across(run: Machine, value: Value, question: Callable[[Ref], Term]) -> Term:
    word = across(run, value, lambda ref: Word(BYTES, question(ref)))
    assert isinstance(word, Word)
    return word.term


def type_of(run: Machine, value: Value) -> Type:
    for _, option in options(value):
        if isinstance(option, Word | Ref):
            return option.type
    run.stop(value.reason if isinstance(value, Lost) else "a value of a type that is not followed")


def load(state: State, place: Ref) -> Value:
    """In memory a struct holds pointers to its parts. Elsewhere it holds the parts."""
    kind, space = place.type, place.space
    if (kind.is_reference and space is not Space.MEMORY) or (kind.kind == "unknown" and space is Space.STORAGE):
        return place
    return state.read(place.path, place.keys)


def content(run: Machine, value: Value, state: State | None = None) -> Term:
    """Of `bytes` or a string."""
    if isinstance(value, Literal) and isinstance(value.value, bytes):
        return text(value.value)
    if isinstance(value, Word) and value.type.kind == "unknown":
        return content(run, unknown(run, BYTES, "as bytes", (value.term, run.state.world), "the bytes"))
    if type_of(run, value).kind != "bytes":
        run.stop("a value that is used as bytes")
    return term_across(run, value, lambda ref: (state or run.state).term(ref.path.child(CONTENT), ref.keys))


def length(run: Machine, value: Value, state: State | None = None) -> Term:
    kind = type_of(run, value)
    if kind.kind == "bytes":
        return size(content(run, value, state))
    if kind.length is not None:
        return number(kind.length)
    return term_across(run, value, lambda ref: (state or run.state).term(ref.path.child(COUNT), ref.keys))


def put(run: Machine, place: Ref, value: Value, when: Term = TRUE) -> None:
    """Writes one leaf."""
    _about_to_change(run, place)
    if place.space is not Space.MEMORY and isinstance(value, Word):
        _record(run, place, when, value.term)
    run.state.write(place.path, place.keys, when, value)


def _about_to_change(run: Machine, place: Ref) -> None:
    region = place.path.region
    if region.is_frozen:
        run.stop("a write to memory that may have another name")
    for source in region.copied_in:
        source.is_stale = True
    run.changes += 1
    run.writes_storage |= place.space is Space.STORAGE


def _record(run: Machine, place: Ref, when: Term, value: Term) -> None:
    if not run.proves:
        guard = run.state.guard if when is TRUE else (*run.state.guard, when)
        run.outcome.effects.append(Write(guard, run.site, place, value, run.state.term(place.path, place.keys)))


def new_bytes(run: Machine, string: Term, kind: Type = BYTES, space: Space = Space.MEMORY) -> Ref:
    return run.allocate(kind, lambda *_: string, space)


def zero(run: Machine, kind: Type, location: str = "memory") -> Value:
    if kind.kind == "function" or (kind.is_reference and (location == "storage" or kind.kind == "mapping")):
        return Lost("a pointer that was never set")
    return run.allocate(kind, zero_leaf) if kind.is_reference else Word(kind, ZERO)


def unknown(
    run: Machine, kind: Type, name: str, args: Sequence[Term], shown: str, space: Space = Space.MEMORY
) -> Value:
    """Any value of the type. Another with the same name and arguments is equal to it."""
    shown = shown.replace("{", "{{").replace("}", "}}")
    if not kind.is_reference:
        return Word(kind, symbol(name, args, kind.low, kind.high, Label(shown, kind.plain.kind)))

    def initial(path: Path, keys: Keys) -> Term:
        steps = "".join(f"/{each.step}" for each in lineage(path))
        return unknown_leaf(name + steps, (*args, *keys), path, shown + path.text)

    return run.allocate(kind, initial, space)


def lineage(path: Path, top: Path | None = None) -> list[Path]:
    """The steps from below `top`, or the region, down to it."""
    return [] if path is top or path.parent is None else [*lineage(path.parent, top), path]


def _followed(run: Machine, state: State, source: Value, steps: Sequence[Path], keys: Keys) -> tuple[Value, Term]:
    """What lies at the same steps and keys in `source`, and whether the keys are within its arrays."""
    inside = TRUE
    for path in steps:
        step, key = path.step, keys[path.arity - 1 : path.arity] if path.step == ITEM else ()
        if step == COUNT:
            return Word(path.type, length(run, source, state)), inside
        if step == CONTENT:
            return Word(path.type, content(run, source, state)), inside
        if key:
            inside = both(inside, less(key[0], length(run, source, state)))
        source = across(run, source, lambda ref, step=step, key=key: load(state, ref.part(step, *key)))  # type: ignore[misc]
    if isinstance(source, Ref):  # of a type that is not on disk
        source = state.read(source.path, source.keys)
    return source, inside


def _term_at(run: Machine, state: State, source: Value, steps: Sequence[Path], keys: Keys) -> tuple[Term, Term]:
    value, inside = _followed(run, state, source, steps, keys)
    leaf = steps[-1].type
    if not isinstance(value, Word) or (leaf.kind == "fixed_bytes" and leaf.bits != value.type.bits):
        run.stop("a copy of a function, or one that converts its items")
    return value.term, inside


def copied(run: Machine, source: Value, kind: Type) -> Ref:
    """Into memory. Nothing is read until it is asked for, so an array of any length costs the same."""
    state = run.state.copy()
    return run.allocate(kind, lambda path, keys: _term_at(run, state, source, lineage(path), keys)[0])


def leaves(run: Machine, path: Path, depth: int = 0) -> Iterator[Path]:
    """All that a copy or `delete` reaches, which leaves mappings out."""
    kind = path.type
    if depth > _DEEPEST:
        run.stop("a struct that holds itself")
    if kind.kind == "struct":
        for position in range(len(kind.fields)):
            yield from leaves(run, path.child(position), depth + 1)
    elif kind.kind == "array":
        yield from [path.child(COUNT)] if kind.length is None else ()
        yield from leaves(run, path.child(ITEM), depth + 1)
    elif kind.kind != "mapping":
        yield path.child(CONTENT) if kind.kind == "bytes" else path


def overwrite(run: Machine, place: Ref, source: Value | None, when: Term = TRUE) -> None:
    """Copies a whole struct, array or string over another. With no source, clears it."""
    state = run.state.copy()
    for leaf in leaves(run, place.path):
        steps = lineage(leaf, place.path)

        def entry(keys: Keys, steps: list[Path] = steps) -> tuple[Term, Word]:
            cleared = zero_leaf(steps[-1])
            value, is_copied = _term_at(run, state, source, steps, keys) if source is not None else (cleared, FALSE)
            was_there = TRUE if len(keys) == len(place.keys) else _followed(run, state, place, steps, keys)[1]
            return either(is_copied, was_there), Word(steps[-1].type, choice(is_copied, value, cleared))

        if leaf.arity == place.path.arity:
            put(run, Ref(leaf.type, leaf, place.keys), entry(place.keys)[1], when)
            continue
        _about_to_change(run, place)
        if place.space is not Space.MEMORY:
            levels = range(place.path.arity, leaf.arity)
            anywhere = (*place.keys, *(symbol(f"index {at}", (), 0, LONGEST, Label("", usual=0)) for at in levels))
            writes, value = entry(anywhere)
            _record(run, Ref(leaf.type, leaf, anywhere), both(when, writes), value.term)
        run.state.write(leaf, place.keys, when, entry)


def point(run: Machine, place: Ref, target: Value, when: Term = TRUE) -> None:
    """Makes a member of something in memory point at `target`."""
    start = run.round_start
    if start is None or place.path.region.serial > start:
        put(run, place, target, when)
        return
    # A loop's state is compared by content. That is the same as a pointer while neither name is used to tell.
    name = place.path.name
    held = (ref for value in run.state.locals.values() for _, ref in options(value) if isinstance(ref, Ref))
    pointers = (each.path for each in run.state.cells.values() if each.path.holds_pointer)
    if any(
        path.region is place.path.region and path.name.startswith(name)
        for path in (*(ref.path for ref in held), *pointers)
    ):
        run.stop("a loop that replaces memory to which something else points")
    region, sources = place.path.region, list(regions_in(run, target))
    is_shared = [
        ref.type.kind != "bytes" and (ref.path.region.serial <= start or ref.path.region.is_frozen) for ref in sources
    ]
    was_frozen, region.is_frozen = region.is_frozen, region.is_frozen and region.shared_at is not place.path
    overwrite(run, place, target, when)
    region.is_frozen = was_frozen
    for ref in sources:
        if ref.path.region.serial > start:
            region.copied_in.append(ref.path.region)
        ref.path.region.is_frozen = True
    if any(is_shared):
        region.is_frozen, region.shared_at = True, place.path


def regions_in(run: Machine, value: Value) -> Iterator[Ref]:
    """A reference into each region of memory that the value leads to."""
    for _, ref in options(value):
        if isinstance(ref, Ref) and ref.space is Space.MEMORY:
            yield ref
            for history in list(run.state.cells.values()):
                path = history.path
                if path.holds_pointer and path.region is ref.path.region and path.name.startswith(ref.path.name):
                    keys = tuple([symbol(f"index {at}") for at in range(path.arity)])
                    for _, inner in options(run.state.read(path, keys)):
                        if isinstance(inner, Ref) and inner.path.region is not path.region:
                            yield from regions_in(run, inner)
