"""Two versions of one upgradeable contract compared, and what can be wrong in one version alone."""

from collections.abc import Iterator
from itertools import combinations

from sentry.changes.layouts.faults import NOT_ON_DISK, Fault, Row
from sentry.changes.layouts.fields import Comparison, Types
from sentry.changes.layouts.matching import overlap
from sentry.solidity.program.symbols import Contract, File
from sentry.solidity.storage.annotations import allows
from sentry.solidity.storage.layout import lineage, start_of, storage_of
from sentry.solidity.storage.namespaces import Namespace, namespaces_of
from sentry.solidity.storage.proxies import upgrades_itself
from sentry.solidity.storage.shapes import WORD, Field, Position, Unknown, struct_shape
from sentry.solidity.storage.slots import Slot, Use, word_slots
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names

_NO_SUCCESSOR = "no variable takes over from it"


def between(old: Contract, new: Contract, types: Types) -> Iterator[Fault]:
    before, after = namespaces_of(old), namespaces_of(new)
    arrivals = _arrivals(old, new)
    variables = Comparison(storage_of(old, new), storage_of(new, old), types, contracts=(old, new)).faults()
    for fault in (*variables, *_namespaces(before, after, types, new)):
        if (fault := _if_relocated(fault, arrivals)).doubt != _NO_SUCCESSOR:
            yield fault
    yield from _words(old, new)
    yield from lost_upgrade(old, new)


def _arrivals(old: Contract, new: Contract) -> dict[str, tuple[Field, str]]:
    """By name, each variable or member that is new in its place, and what that place is."""

    def kept(contract: Contract) -> dict[tuple[Slot | None, str], tuple[Field, str]]:
        homes: list[tuple[Slot | None, list[Field], str]] = [(None, storage_of(contract), "out of its namespace")]
        homes += [(each.slot, _fields(each), "into a namespace") for each in namespaces_of(contract)]
        return {(slot, field.name.strip("_")): (field, how) for slot, fields, how in homes for field in fields}

    known = kept(old)
    return {name: arrival for (slot, name), arrival in kept(new).items() if (slot, name) not in known}


def _if_relocated(fault: Fault, arrivals: dict[str, tuple[Field, str]]) -> Fault:
    """What is removed here and declared there is still needed, and reads as zero."""
    removed = [was for was, now in fault.rows if was and not now] if fault.kind == "storage_removed" else []
    rows = [(was, arrivals[was.name.strip("_")][0]) for was in removed if was.name.strip("_") in arrivals]
    if not rows:
        return fault
    was, now = rows[0]
    says = f"{was.name} moves {arrivals[was.name.strip('_')][1]}, and its value stays behind"
    place = fault._replace(scope=now.scope, node=now.node) if isinstance(now.node, nodes.StateVariable) else fault
    return place._replace(kind="storage_moved", says=says, rows=rows, doubt="")


def _fields(namespace: Namespace) -> list[Field]:
    slot = namespace.slot
    start = Position(slot * WORD) if isinstance(slot, int) else Position(0, (Unknown(namespace.name),))
    return [field._replace(position=field.position.plus(start)) for field in struct_shape(namespace.struct).fields]


def _namespaces(old: list[Namespace], new: list[Namespace], types: Types, contract: Contract) -> Iterator[Fault]:
    added = [now for now in new if not any((was.slot, was.name) == (now.slot, now.name) for was in old)]
    for was in old:
        there = [now for now in new if now.slot == was.slot]
        same = [now for now in there if now.name == was.name]
        alike = [now for now in there if _member_names(now)[:1] == _member_names(was)[:1]]
        takers = [now for now in there if now in added and now.slot != frozenset()]
        moved = next((now for now in added if now.slot != was.slot and _is_same_struct(was, now)), None)
        if moved and not same and not alike:
            says = f"{was.name} {'may move' if _is_vague(was, moved) else 'moves'} to another slot"
            rows = list(zip(_fields(was), _fields(moved), strict=False))
            doubt = NOT_ON_DISK * _is_vague(was, moved)
            says += ", and its values stay behind"
            yield Fault("namespace_changed", _holder(moved), moved.node, was.name, says, rows, doubt)
        elif now := next(iter(same or alike or takers), None):
            yield from types.structs(struct_shape(was.struct), struct_shape(now.struct))
            if now.belies_annotation and was.identifier and not was.belies_annotation:
                says = f"{now.name} is annotated as {now.identifier}, but its code keeps the slot of {was.identifier}"
                yield Fault("namespace_annotation", now.struct.scope, now.struct.node, now.name, says)
        elif was.slot != frozenset() and not _lives_on(was, new, contract):
            owner = next((base for base in contract.order if base.name == _owner(was)), contract)
            says = f"the namespace {was.name} is removed, and its values stay behind"
            left: list[Row] = [(field, None) for field in _fields(was)]
            # Nothing else will take a hashed slot, so a dependency's matters only if its members turn up elsewhere.
            doubt = _NO_SUCCESSOR * was.struct.scope.file.is_dependency
            yield Fault("storage_removed", owner, owner.node, was.name, says, left, doubt)


def _is_vague(was: Namespace, now: Namespace) -> bool:
    """The two slots cannot be worked out far enough to tell them apart."""
    return type(was.slot) is not type(now.slot) or frozenset() in (was.slot, now.slot)


def _lives_on(was: Namespace, new: list[Namespace], contract: Contract) -> bool:
    """In a library that this contract no longer names, or as one of several slots of its struct."""
    if any((_owner(now), now.name) == (_owner(was), was.name) for now in new):
        return True
    home, file = was.struct.scope, contract.file.program.file(was.struct.scope.file.path)
    is_shared = not isinstance(home, Contract) or home.node.kind != "contract"
    scopes = (file, *file.contracts) if file and is_shared else ()
    is_declared = any(getattr(each, "name", "") == _owner(was) and was.name in each.declared for each in scopes)
    return is_declared and not {f.name for f in storage_of(contract)}.issuperset(_member_names(was)[:2])


def _words(old: Contract, new: Contract) -> Iterator[Fault]:
    """Single values at slots of their own."""
    before, after = list(word_slots(old)), list(word_slots(new))
    known, kept = {use.slot for use in before}, {use.slot for use in after}
    added = [now for now in after if now.slot not in known]
    for was in {was.slot: was for was in reversed(before) if was.slot not in kept}.values():
        alike = (now for now in added if now.name == was.name or now.function.signature == was.function.signature)
        if now := min(alike, key=lambda each: each.name != was.name, default=None):
            says = f"{was.name} names another slot, and the value in the old one stays behind"
            doubt = NOT_ON_DISK * (type(was.slot) is not type(now.slot))
            yield Fault("namespace_changed", _holder(now), now.node, was.name, says, (), doubt)


def _member_names(namespace: Namespace) -> list[str]:
    return [field.name for field in namespace.struct.node.fields]


def _is_same_struct(was: Namespace, now: Namespace) -> bool:
    """Many libraries call theirs Layout or Storage."""
    ours, theirs = _member_names(was), _member_names(now)
    return (was.name == now.name and _owner(was) == _owner(now)) or 2 * len({*ours} & {*theirs}) > len(ours)


def _owner(namespace: Namespace) -> str:
    return getattr(namespace.struct.scope, "name", "")


def _holder(namespace: Namespace | Use) -> Contract | File:
    around = (each for each in namespace.file.contracts if each.node.start <= namespace.node.start < each.node.end)
    return next(around, namespace.file)


def collisions(namespaces: list[Namespace]) -> Iterator[Fault]:
    """Two structs at one slot, unless one merely repeats the first members of the other."""
    for first, second in combinations(dict.fromkeys(namespaces), 2):
        shared = first.slot == second.slot or (first.identifier and first.identifier == second.identifier)
        if not shared or first.struct is second.struct or not first.slot or not isinstance(first.slot, int):
            continue
        members = zip(_member_names(first), _member_names(second), strict=False)
        if all(ours.strip("_") == theirs.strip("_") for ours, theirs in members):
            continue
        first, second = (second, first) if second.file.is_dependency else (first, second)
        if first.slot == second.slot:
            says = f"{second.name} is kept at the slot of {first.name}, so each overwrites the other"
            yield Fault("namespace_reused", _holder(second), second.node, second.name, says)
        else:
            says = f"{second.name} is annotated as {second.identifier}, which is the namespace of {first.name}"
            yield Fault("namespace_annotation", second.struct.scope, second.struct.node, second.name, says)


def clashes(contract: Contract) -> Iterator[Fault]:
    """A namespace lies among the variables that `layout at` has put at a slot of its own."""
    start, fields = start_of(contract), storage_of(contract)
    for namespace in namespaces_of(contract) if start.at and fields else ():
        members = _fields(namespace) if isinstance(namespace.slot, int) else []
        if rows := [(None, field) for field in fields if any(overlap(field, member) for member in members)]:
            says = f"{namespace.name} is kept where `layout at` puts {rows[0][1].name}, so each overwrites the other"
            yield Fault("namespace_reused", _holder(namespace), namespace.node, namespace.name, says)


def stored_functions(contract: Contract) -> Iterator[Fault]:
    """An internal function is stored as a position in the code, which every upgrade replaces."""
    pending = [*storage_of(contract), *(field for each in namespaces_of(contract) for field in _fields(each))]
    seen = set()
    for field in pending:
        shape = field.shape
        while shape.element:
            shape = shape.element
        if shape.struct and shape not in seen:
            seen.add(shape)
            pending += shape.fields
        annotated = ((field.scope.file, field.node), (contract.file, contract.node))
        if shape.label == "function" and not any(allows(*each, "internal-function-storage") for each in annotated):
            says = f"{field.name} stores an internal function, which points into other code after an upgrade"
            yield Fault("stored_function", field.scope, field.node, field.name, says)


def lost_upgrade(old: Contract, new: Contract) -> Iterator[Fault]:
    if not upgrades_itself(old) or not new.is_deployable or allows(new.file, new.node, "missing-public-upgradeto"):
        return
    if new.has_missing_base:
        # The function may lie in a base that we cannot read.
        lost = _missing_bases(new) <= _missing_bases(old) and not upgrades_itself(new)
    else:
        lost = _has_upgrade(old) and not _has_upgrade(new) and not new.has_function("fallback")
    if lost:
        says = f"{new.name} has no upgrade function, so a proxy that is upgraded to it can never be upgraded again"
        yield Fault("lost_upgrade", new, new.node, new.name, says)


def _has_upgrade(contract: Contract) -> bool:
    return contract.has_missing_base or any(entry.name in names.UPGRADE_FUNCTIONS for entry in contract.entries)


def _missing_bases(contract: Contract) -> set[str]:
    return {base for base in lineage(contract) if isinstance(base, str) and not names.INTERFACE_NAME.match(base)}
