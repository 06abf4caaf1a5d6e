"""The slot and offset of each state variable of a contract, as the compiler gives them."""

from collections.abc import Iterator
from contextlib import suppress

from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program import inheritance
from sentry.solidity.program.symbols import Contract
from sentry.solidity.storage.code import code_of, without_comments
from sentry.solidity.storage.constants import number_of
from sentry.solidity.storage.contexts import Context, spelling_of
from sentry.solidity.storage.shapes import WORD, Field, Position, Shape, Unknown, placed, shape_of
from sentry.solidity.syntax.statements import Statements
from sentry.solidity.syntax.tokens import MalformedError
from sentry.solidity.tables import names
from sentry.support.lazy import pattern, remembered
from sentry.support.text import Text

# In slots. OpenZeppelin pads each upgradeable base to about 50, and the modelled libraries pad no other.
_SHORTEST_WITH_GAP, _LONGEST_WITHOUT_GAP = 40, 16
_LAYOUT_AT = pattern(r"^[^{]*?\blayout\s+at\b")
_UPGRADEABLE_PACKAGE = pattern(r"(?i)openzeppelin.*upgradeable")


def storage_of(contract: Contract, twin: Contract | None = None) -> list[Field]:
    """In order. A base that is missing, or only modelled, is one field of unknown size.

    `twin` is another version of the contract. Its library's release counts where only it shows one.
    """
    return placed(_declared(contract, "", twin), start_of(contract))


def transient_of(contract: Contract) -> list[Field]:
    return placed(_declared(contract, "transient"))


def lineage(contract: Contract) -> list[Contract | str]:
    """Like `Contract.order`, with the name of each missing base in its place."""
    if not contract.has_missing_base:
        return list(contract.order)
    orders: dict[Contract | str, list[Contract | str]] = {}
    for each in reversed(contract.order):
        found = [(each.file.follow(base.path), base.path[-1]) for base in reversed(each.node.bases)]
        bases = [base if isinstance(base, Contract) else name for base, name in found]
        orders[each] = [each, *inheritance.merge([*(orders.get(base, [base]) for base in bases), bases])]
    return list(dict.fromkeys(orders[contract]))


def _declared(contract: Contract, mutability: str, twin: Contract | None = None) -> Iterator[Field]:
    for base in reversed(lineage(contract)):
        if isinstance(base, Contract) and not base.file.path.startswith(KNOWN_PREFIX):
            for node in base.node.variables:
                if node.mutability == mutability:
                    yield Field(node.name, shape_of(node.type, base), base, node)
        elif not mutability and (room := _room(base, contract, twin)):
            yield Field(
                room.name, Shape("unknown", "base" if _has_state(base) else "gap"), contract, contract.node, room=room
            )


def _has_state(base: Contract | str) -> bool:
    if isinstance(base, str):
        return True
    # The model of UUPS keeps in a variable what the real one keeps at a hashed slot.
    return any(not node.mutability for node in base.node.variables) and not names.UUPS_BASE.search(base.name)


def _room(base: Contract | str, heir: Contract, twin: Contract | None) -> Unknown | None:
    """What a base takes whose real source we lack. None if it surely takes nothing."""
    if isinstance(base, str):
        return None if names.INTERFACE_NAME.match(base) else Unknown(base, certain=False)
    vendor = base.file.path.removeprefix(KNOWN_PREFIX).partition("/")[0]
    if base.node.kind != "contract" or vendor == "solady":  # which keeps its state at hashed slots
        return None
    if vendor == "openzeppelin" and base.name.endswith(("Upgradeable", "Initializable")):
        # Each has a gap up to version 4, and a namespace from version 5.
        version = openzeppelin_version(heir) or (openzeppelin_version(twin) if twin else None)
        least = _SHORTEST_WITH_GAP * (bool(version) and base.name != "Initializable")
        return None if version and version >= 5 else Unknown(base.name, bool(version), least)
    certain = not base.name.startswith("ReentrancyGuard")
    return Unknown(base.name, certain, most=_LONGEST_WITHOUT_GAP) if _has_state(base) else None


def openzeppelin_version(contract: Contract) -> int | None:
    """The major version of the upgradeable contracts, where something shows it. Any earlier one counts as 4."""
    shown = {_version_shown(base.file.text) for base in contract.order if not base.file.is_dependency}
    if contract.file.version < (0, 8) or 4 in shown:
        return 4
    if 5 in shown:
        return 5
    resolver = contract.file.program.resolver
    files = (base.file for base in contract.order if not base.file.path.startswith(KNOWN_PREFIX))
    pins = (resolver.pin_of(file.path, each.path) for file in files for each in file.unit.imports)
    return next((pin.major for pin in pins if pin and pin.major and _UPGRADEABLE_PACKAGE.search(pin.name)), None)


@remembered
def _version_shown(text: Text) -> int | None:
    code = without_comments(text)
    return 4 if names.OPENZEPPELIN_4.search(code) else 5 if names.OPENZEPPELIN_5.search(code) else None


def start_of(contract: Contract) -> Position:
    """The slot that `layout at` names. One that cannot be worked out is the same wherever it is written alike."""
    code = code_of(contract.file, contract.node)
    if not (found := _LAYOUT_AT.match(code)):
        return Position()
    text = without_comments(contract.file.text)
    start, end = contract.node.start + found.end(), contract.node.start + code.find("{", found.end())
    reader = Statements(text)
    reader.load(start, end)
    with suppress(MalformedError):
        expression = reader.expression()
        if (slot := number_of(expression, contract.file)) is not None:
            return Position(slot * WORD)
        return Position(0, (Unknown(f"layout at {spelling_of(expression, Context(contract.file))}"),))
    return Position(0, (Unknown(f"layout at {''.join(text[start:end].split())}"),))
