"""The dependencies on which a contract's storage layout rests, where the earlier version's code cannot be read."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.symbols import Contract, File, Struct
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names
from sentry.workspace.pins import Pin, differ

NAMESPACED_SINCE = 5  # the major release with which OpenZeppelin's upgradeable contracts left the numbered slots


class Supply(NamedTuple):
    """A base or a stored type, and where it comes from."""

    pin: Pin
    path: str | None  # of the file that was read for it; None if there is none, or only a model
    is_base: bool


class Bump(NamedTuple):
    name: str  # of the base or the type
    old: Pin
    new: Pin
    is_base: bool

    @property
    def moves_to_or_from_namespaces(self) -> bool:
        old, new = self.old.major, self.new.major
        if not (self.is_base and _is_openzeppelin(self, "upgradeable") and old and new):
            return False
        return (old < NAMESPACED_SINCE) != (new < NAMESPACED_SINCE)


def unread_bumps(
    old: Contract, new: Contract, is_exact: Callable[[str], bool], moved: Collection[str]
) -> Iterator[Bump]:
    """`is_exact` says that the earlier version's file is its own. `moved` are submodules with another commit."""
    before, after = _supplies(old), _supplies(new)
    for name in sorted(before.keys() & after.keys()):
        was, now = before[name], after[name]
        if not differ(was.pin, now.pin, moved):
            continue
        if was.path and now.path and (was.path != now.path or is_exact(was.path)):
            continue  # both were read, and are compared like the project's own code
        if not _is_compatible(bump := Bump(name, was.pin, now.pin, now.is_base)):
            yield bump


def _is_compatible(bump: Bump) -> bool:
    """OpenZeppelin keeps its layouts within a major release. A tag that stays while the commit moves says nothing."""
    old, new = bump.old, bump.new
    is_same_major = old.major is not None and old.major == new.major
    return _is_openzeppelin(bump) and is_same_major and old[:2] != new[:2] and old.patch == new.patch


def _is_openzeppelin(bump: Bump, *words: str) -> bool:
    return all(word in pin.name.lower() for pin in (bump.old, bump.new) for word in ("openzeppelin", *words))


def _supplies(contract: Contract) -> dict[str, Supply]:
    found = {}
    for owner in contract.order:
        if owner.file.path.startswith(KNOWN_PREFIX):
            continue
        for path, is_base in (*((base.path, True) for base in owner.node.bases), *_stored_types(owner)):
            symbol = owner.follow(path)
            if _may_take_room(symbol, path[-1], is_base) and (pin := _pin_for(owner.file, path[0])):
                file = symbol.scope.file if isinstance(symbol, Struct) else getattr(symbol, "file", None)
                is_read = file and not file.path.startswith(KNOWN_PREFIX)
                found[".".join(path)] = Supply(pin, file.path if file and is_read else None, is_base)
    return found


def _may_take_room(symbol: object, name: str, is_base: bool) -> bool:
    if isinstance(symbol, Struct):
        return not symbol.scope.file.path.startswith(KNOWN_PREFIX)  # sets and counters have never changed
    if isinstance(symbol, Contract) and is_base and symbol.node.kind == "contract":
        is_model = symbol.file.path.startswith(KNOWN_PREFIX)
        return not is_model or any(not each.mutability for base in symbol.order for each in base.node.variables)
    return symbol is None and not names.INTERFACE_NAME.match(name)


def _stored_types(contract: Contract) -> Iterator[tuple[tuple[str, ...], bool]]:
    types = [each.type for each in contract.node.variables if not each.mutability]
    types += [field.type for struct in contract.node.structs for field in struct.fields if field.type]
    for each in types:
        if isinstance(each, nodes.NamedType):
            yield each.path, False
        elif isinstance(each, nodes.ArrayType | nodes.MappingType):
            types.append(each.element if isinstance(each, nodes.ArrayType) else each.value)


def _pin_for(file: File, name: str) -> Pin | None:
    """By the import that names it, else by those that bring in whole files."""
    if any(contract.name == name for contract in file.contracts):
        return None
    imports, resolver = file.unit.imports, file.program.resolver
    naming = [each for each in imports if name in (*each.symbols, each.alias) or each.path.endswith(f"/{name}.sol")]
    whole = [each for each in imports if not (each.symbols or each.alias)]
    unread = [each for each in whole if not resolver.resolve(file.path, each.path)]
    likely = naming or (whole if file.follow((name,)) else unread)
    return next(filter(None, (resolver.pin_of(file.path, each.path) for each in likely)), None)
