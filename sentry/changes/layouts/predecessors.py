"""The contract whose proxy a contract will take over."""

from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract
from sentry.solidity.storage.annotations import tags
from sentry.support.lazy import pattern

_VERSIONED = pattern(r"(\w+?)_?[Vv](\d{1,3})$")
_VERSION_FOLDER = pattern(r"(?<![^/])[Vv](\d{1,3})/")


def annotated_predecessor(contract: Contract) -> Contract | None:
    """The contract that `@custom:oz-upgrades-from` names, as `Name` or `path:Name`."""
    path, _, name = tags(contract.file, contract.node).get("oz-upgrades-from", "").partition(" ")[0].rpartition(":")
    found = _named(contract.file.program, name) if name else []
    found = [each for each in found if each is not contract and each.file.path.endswith(path)]
    return found[0] if len(found) == 1 else None


def numbered_predecessor(contract: Contract, program: Program) -> Contract | None:
    """VaultV1 or Vault for a VaultV2, and v1/Vault or Vault for a v2/Vault."""
    path = contract.file.path
    if found := _VERSIONED.match(contract.name):
        stem, number = found[1], int(found[2])
        earlier = [f"{stem}{mark}{n}" for n in range(number - 1, -1, -1) for mark in ("V", "_V", "v")] + [stem]
        known = (name for name in earlier if name in program.index.definers)
        return next(filter(None, (program.only_contract_named(name, contract.file) for name in known)), None)
    if folder := _VERSION_FOLDER.search(path):
        folders = [*(f"{folder[0][0]}{n}/" for n in range(int(folder[1]) - 1, -1, -1)), ""]
        paths = [path[: folder.start()] + each + path[folder.end() :] for each in folders]
        return next(iter(_named(program, contract.name, paths)), None)
    return None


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
