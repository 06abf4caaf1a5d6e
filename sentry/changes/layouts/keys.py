"""A mapping whose keys are hashes finds its stored entries only while they are hashed alike."""

from collections.abc import Iterator

from sentry.changes.layouts.faults import Fault
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Event, Input, Read, Write
from sentry.flow.trace.values import Value
from sentry.solidity.program.symbols import Contract
from sentry.solidity.storage.code import code_of
from sentry.solidity.storage.slots import holders_of
from sentry.support.lazy import pattern

_HASHING = pattern(r"keccak256\s*\(\s*abi\.encode[^;]*")
_ACCOUNTS = ("sender", "origin", "this")

Recipe = tuple[bool, tuple[str, ...]]  # whether it is packed, and what is known of each part


def hashes_otherwise(old: Contract, new: Contract) -> bool:
    """Tracing is slow, and is needed only where such an expression has gone."""

    def hashed(contract: Contract) -> set[str]:
        codes = (code_of(each.file, each.node) for each in holders_of(contract) if not each.file.is_dependency)
        return {"".join(found.split()) for code in codes for found in _HASHING.findall(code)}

    return not hashed(old) <= hashed(new)


def key_faults(before: Deployment, after: Deployment) -> Iterator[Fault]:
    stored, wanted = _keys(before), _keys(after)
    for name in sorted(stored.keys() & wanted.keys()):
        old, new = stored[name], wanted[name]
        if None not in (*old, *new) and not any(_may_agree(was, now) for was in old for now in new if was and now):
            hashing = next(iter(new.values()))
            says = f"the keys of {name[0]} are hashed in another way, so its stored entries are no longer found"
            yield Fault("key_changed", hashing.frame.function.scope, hashing.node, name[0], says)


def _keys(deployment: Deployment) -> dict[tuple[str, int], dict[Recipe | None, Event]]:
    """By mapping and depth, how its keys are hashed, and where. None is a key that is worked out in another way."""
    found: dict[tuple[str, int], dict[Recipe | None, Event]] = {}
    for trace in deployment.transactions:
        accesses: list[Read | Write] = [*trace.writes, *trace.reads]
        for access in accesses:
            for depth, key in enumerate(access.place.keys):
                if key.op != "input":  # a key that is handed in was hashed elsewhere
                    found.setdefault((access.place.name, depth), {}).setdefault(_recipe(key), key.event or access)
    return found


def _recipe(key: Value) -> Recipe | None:
    encoded = key.args[0] if key.op == "hash" and len(key.args) == 1 else None
    if not encoded or encoded.op != "encode" or encoded.data not in ("encode", "encodePacked"):
        return None
    parts = tuple(map(_part, encoded.args))
    return None if "struct" in parts else (encoded.data == "encodePacked", parts)


def _part(value: Value) -> str:
    if value.op in _ACCOUNTS:
        return "account"
    if value.op == "constant":
        return f"={value.data}"
    if not isinstance(value.event, Input | Read) or value.op not in ("input", "load"):
        return "struct" if value.op in ("struct", "with", "decode") else ""
    declared = value.event.type
    if declared.kind in ("struct", "unknown"):
        return "struct"
    return "account" if declared.is_account else "word" if declared.bits == 256 else "short"


def _may_agree(old: Recipe, new: Recipe) -> bool:
    """Packing changes nothing where each part fills a word."""
    if len(old[1]) != len(new[1]):
        return False
    if old[0] != new[0] and {"account", "short"} & {*old[1], *new[1]}:
        return False
    return not any(_differ(was, now) for was, now in zip(old[1], new[1], strict=True))


def _differ(was: str, now: str) -> bool:
    are_constants, are_typed = was[:1] == now[:1] == "=", {was, now} <= {"account", "word", "short"}
    return was != now and (are_constants or (are_typed and "account" in (was, now)))
