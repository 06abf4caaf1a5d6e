"""Two versions of one upgradeable contract compared, and what can be wrong in one version alone."""

from collections.abc import Iterator
from itertools import combinations

from sentry.changes.layouts.faults import Fault
from sentry.changes.layouts.fields import Comparison, Types
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract, File
from sentry.solidity.storage.annotations import allows, tags
from sentry.solidity.storage.layout import lineage, storage_of
from sentry.solidity.storage.namespaces import Namespace, namespaces_of
from sentry.solidity.storage.proxies import is_initializable, upgrades_itself
from sentry.solidity.storage.shapes import WORD, Field, Position, struct_shape
from sentry.solidity.tables import names
from sentry.support.lazy import pattern

_VERSIONED = pattern(r"(\w+?)_?V(\d{1,3})$")


def between(old: Contract, new: Contract, types: Types) -> Iterator[Fault]:
    before, after = namespaces_of(old), namespaces_of(new)
    known = {each.slot for each in before}
    fresh = {f.name.strip("_"): f for each in after if each.slot not in known for f in _fields(each)}
    for fault in Comparison(storage_of(old), storage_of(new), types, contracts=(old, new)).faults():
        if fault.kind == "storage_removed" and fault.rows and (now := fresh.get(fault.name.strip("_"))):
            says = f"{fault.name} moves into a namespace, and its value stays behind"
            yield fault._replace(kind="storage_moved", says=says, rows=[(fault.rows[0][0], now)])
        else:
            yield fault
    yield from _namespaces(before, after, types)
    yield from lost_upgrade(old, new)


def _fields(namespace: Namespace) -> list[Field]:
    start = Position(namespace.slot * WORD)
    return [field._replace(position=field.position.plus(start)) for field in struct_shape(namespace.struct).fields]


def _namespaces(old: list[Namespace], new: list[Namespace], types: Types) -> Iterator[Fault]:
    added = [now for now in new if not any((was.slot, was.name) == (now.slot, now.name) for was in old)]
    for was in old:
        there = [now for now in new if now.slot == was.slot]
        same = [now for now in there if now.name == was.name]
        alike = [now for now in there if _member_names(now)[:1] == _member_names(was)[:1]]
        moved = next((now for now in added if now.slot != was.slot and _is_same_struct(was, now)), None)
        if moved and not same and not alike:
            says = f"{was.name} moves to another slot, and its values stay behind"
            rows = list(zip(_fields(was), _fields(moved), strict=False))
            yield Fault("namespace_changed", _holder(moved), moved.node, was.name, says, rows)
        elif now := next(iter(same or alike or [each for each in there if each in added]), None):
            yield from types.structs(struct_shape(was.struct), struct_shape(now.struct))
            if now.belies_annotation and was.identifier and not was.belies_annotation:
                says = f"{now.name} is annotated as {now.identifier}, but its code keeps the slot of {was.identifier}"
                yield Fault("namespace_annotation", now.struct.scope, now.struct.node, now.name, says)


def _member_names(namespace: Namespace) -> list[str]:
    return [field.name for field in namespace.struct.node.fields]


def _is_same_struct(was: Namespace, now: Namespace) -> bool:
    """Many libraries call theirs Layout or Storage."""
    owners = [getattr(each.struct.scope, "name", "") for each in (was, now)]
    return (was.name == now.name and owners[0] == owners[1]) or _member_names(was) == _member_names(now)


def _holder(namespace: Namespace) -> Contract | File:
    around = (each for each in namespace.file.contracts if each.node.start <= namespace.node.start < each.node.end)
    return next(around, namespace.file)


def collisions(namespaces: list[Namespace]) -> Iterator[Fault]:
    """Two structs at one slot, unless one merely repeats the first members of the other."""
    for first, second in combinations(dict.fromkeys(namespaces), 2):
        shared = first.slot == second.slot or (first.identifier and first.identifier == second.identifier)
        if not shared or first.struct is second.struct or not first.slot:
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


def annotated_predecessor(contract: Contract) -> Contract | None:
    """The contract that `@custom:oz-upgrades-from` names, as `Name` or `path:Name`."""
    path, _, name = tags(contract.file, contract.node).get("oz-upgrades-from", "").partition(" ")[0].rpartition(":")
    found = _named(contract.file.program, name) if name else []
    found = [each for each in found if each is not contract and each.file.path.endswith(path)]
    return found[0] if len(found) == 1 else None


def numbered_predecessor(contract: Contract) -> Contract | None:
    """VaultV1 or Vault, for a VaultV2 that is written for a proxy."""
    if not (found := _VERSIONED.match(contract.name)) or not is_initializable(contract):
        return None
    stem, number = found[1], int(found[2])
    earlier = [f"{stem}V{number - 1}", f"{stem}_V{number - 1}", *([stem] if number == 2 else [])]
    return next(
        filter(None, (contract.file.program.only_contract_named(name, contract.file) for name in earlier)), None
    )


def earlier_version(contract: Contract, old: Program) -> Contract | None:
    """By its name; failing that, the one contract that left its file or, with that file, the project."""
    new, path = contract.file.program, contract.file.path
    namesakes = _named(old, contract.name, [path] if path in old.own_files else [])
    if namesakes:
        return namesakes[0]
    left = [each for each in _named(old, contract.name) if not _named(new, each.name, [each.file.path])]
    if not left:
        paths = [path] if path in old.own_files else sorted(old.own_files - new.own_files)
        files = filter(None, map(old.file, paths))
        gone = [each for file in files for each in file.contracts if each.name not in new.index.definers]
        left = [each for each in gone if _resembles(each, contract)]
    return left[0] if len(left) == 1 else None


def _resembles(old: Contract, new: Contract) -> bool:
    before, after = ({*each.declared} for each in (old, new))
    return old.node.kind == new.node.kind and 4 * len(before & after) >= 3 * max(len(before), 1)


def _named(program: Program, name: str, paths: list[str] | None = None) -> list[Contract]:
    paths = program.index.definers.get(name, []) if paths is None else paths
    files = filter(None, (program.file(path) for path in paths if path in program.own_files))
    return [contract for file in files for contract in file.contracts if contract.name == name]
