"""Which declarations of two versions are the same one under another name."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from sentry.solidity.program.symbols import Contract, File, Scope
from sentry.solidity.syntax.code import tokens_of

_ALIKE = 0.6  # the share of its tokens that renamed code keeps
Declared = tuple[str, object]  # a name, and what a rename leaves as it was


def paired_contracts(before: Sequence[Contract], after: Sequence[Contract]) -> dict[Contract, Contract]:
    """Each contract of `after` with its earlier self: by place and name, by name, then by what it declares."""
    paired: dict[Contract, Contract] = {}
    left = list(before)
    tests: tuple[Callable[[Contract, Contract], float], ...] = (
        lambda old, new: (old.file.path, old.name) == (new.file.path, new.name),
        lambda old, new: old.name == new.name and old.node.kind == new.node.kind,
        _likeness,
    )
    for test in tests:
        for new in after:
            if new not in paired and left and test(best := max(left, key=lambda old: test(old, new)), new) >= _ALIKE:
                left.remove(best)
                paired[new] = best
    return paired


def likeness(one: list[str], other: list[str]) -> float:
    """From 0 to 1: the share of their tokens that two pieces of code have in common."""
    return SequenceMatcher(None, one, other, autojunk=False).quick_ratio()


def _likeness(old: Contract, new: Contract) -> float:
    if old.node.kind != new.node.kind:
        return 0
    shared = len(old.declared.keys() & new.declared.keys()) / max(len(old.declared), len(new.declared), 1)
    return max(shared, _shape_likeness(old, new) if old.file.path == new.file.path else 0)


def _shape_likeness(old: Contract, new: Contract) -> float:
    """For a contract that was renamed together with its members."""
    ours, theirs = ([f.signature.partition("(")[2] for f in each.functions] for each in (old, new))
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio()


def renames(scopes: Sequence[tuple[Scope, Scope]]) -> dict[str, str]:
    """New names to old ones. Both versions are read through it, so a name that stays in use elsewhere does no harm."""
    found = {new.name: old.name for old, new in scopes if isinstance(old, Contract) and isinstance(new, Contract)}
    for old, new in scopes:
        found.update(_aligned(_types(old), _types(new)))
    for old, new in scopes:
        found.update(_aligned(_variables(old, found), _variables(new, found)))
        found.update(_functions(old, new, found))
        structs = {found.get(struct.name, struct.name): struct for struct in old.definitions.structs}
        for struct in new.definitions.structs:
            if earlier := structs.get(found.get(struct.name, struct.name)):
                ours = [(f.name, _spelled(old.type_of(f.type).name, found)) for f in earlier.fields]
                found.update(
                    _aligned(ours, [(f.name, _spelled(new.type_of(f.type).name, found)) for f in struct.fields])
                )
    found.update(_restyled(scopes, found))
    return {new: _first(new, found) for new, old in found.items() if new != old}


def _first(name: str, earlier: dict[str, str]) -> str:
    seen = {name}
    while earlier.get(name, name) not in seen:
        seen.add(name := earlier[name])
    return name if earlier.get(name, name) == name else min(seen)


def _spelled(type_name: str, earlier: dict[str, str]) -> str:
    bare = type_name.replace("mapping(", "").rstrip(")[]")
    return type_name.replace(bare, earlier.get(bare, bare))


def _types(scope: Scope) -> list[Declared]:
    own = scope.definitions
    return [
        *((struct.name, len(struct.fields)) for struct in own.structs),
        *((enum.name, ("enum", len(enum.members))) for enum in own.enums),
        *((value_type.name, "value") for value_type in own.value_types),
    ]


def _variables(scope: Scope, earlier: dict[str, str]) -> list[Declared]:
    return [(v.name, (_spelled(v.type.name, earlier), v.node.mutability == "constant")) for v in scope.variables]


def _aligned(before: Sequence[Declared], after: Sequence[Declared]) -> Iterator[tuple[str, str]]:
    """A name that went and one that came, at the same place among the rest and of the same type."""
    old_names, new_names = [name for name, _ in before], [name for name, _ in after]
    for edit, start, end, first, last in SequenceMatcher(None, old_names, new_names, autojunk=False).get_opcodes():
        gone = [each for each in before[start:end] if each[0] not in new_names] if edit == "replace" else []
        for name, kept in after[first:last]:
            if name not in old_names and (old := next((each for each in gone if each[1] == kept), None)):
                gone.remove(old)
                yield name, old[0]


def _functions(old: Scope, new: Scope, earlier: dict[str, str]) -> Iterator[tuple[str, str]]:
    def declared(scope: Scope) -> list[Declared]:
        return [
            (f.name, (f.node.kind, f.is_entry, f.is_view, *(_spelled(t.name, earlier) for t in f.parameter_types)))
            for f in scope.functions
        ]

    def shape(scope: Scope, name: str) -> list[str]:
        node = next(function.node for function in scope.functions if function.name == name)
        return ["x" if token.isidentifier() else token for token in tokens_of(scope.file.text, node)]

    for name, was in _aligned(declared(old), declared(new)):
        if likeness(shape(old, was), shape(new, name)) >= _ALIKE:
            yield name, was


def _restyled(scopes: Sequence[tuple[Scope, Scope]], known: dict[str, str]) -> Iterator[tuple[str, str]]:
    """`_owner` that became `owner` in another contract, or in a struct of namespaced storage."""
    before, after = ({name for pair in scopes for name in _stored_names(pair[side])} for side in (0, 1))
    gone = {name.strip("_").lower(): name for name in sorted(before - after - set(known.values()))}
    for name in sorted(after - before - known.keys()):
        if was := gone.get(name.strip("_").lower()):
            yield name, was


def _stored_names(scope: Scope | File) -> Iterator[str]:
    yield from (variable.name for variable in scope.variables)
    yield from (field.name for struct in scope.definitions.structs for field in struct.fields)
