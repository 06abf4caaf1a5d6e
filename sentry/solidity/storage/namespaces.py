"""Structs at a slot of their own: ERC-7201 namespaces, and diamond storage."""

from typing import NamedTuple

from sentry.solidity.program.symbols import Contract, File, Struct
from sentry.solidity.storage.annotations import tags
from sentry.solidity.storage.constants import erc7201
from sentry.solidity.storage.slots import Slot, holders_of, struct_slots
from sentry.solidity.syntax import nodes
from sentry.support.lazy import remembered


class Namespace(NamedTuple):
    struct: Struct
    slot: Slot  # where the code puts it; failing that, where its annotation says
    identifier: str  # from the annotation, if it has one
    file: File
    node: nodes.Node  # what chooses the slot

    @property
    def name(self) -> str:
        return self.struct.node.name

    @property
    def belies_annotation(self) -> bool:
        return bool(self.identifier) and isinstance(self.slot, int) and erc7201(self.identifier.encode()) != self.slot


@remembered
def namespaces_of(contract: Contract) -> list[Namespace]:
    """Those of its bases, and of the libraries and free functions that they name. The most basic come first."""
    found: dict[tuple[Struct, Slot], Namespace] = {}
    for struct, use in struct_slots(contract):
        found.setdefault((struct, use.slot), Namespace(struct, use.slot, _identifier(struct), use.file, use.node))
    located = {struct for struct, slot in found if slot != frozenset()}
    holders = holders_of(contract)
    annotated = [
        Namespace(struct, erc7201(identifier.encode()), identifier, holder.file, struct.node)
        for holder in holders
        if isinstance(holder, Contract) and holder.node.structs
        for struct in holder.declared.values()
        if isinstance(struct, Struct) and struct not in located and (identifier := _identifier(struct))
    ]
    located |= {each.struct for each in annotated}
    pointed = [each for each in found.values() if each.slot != frozenset() or each.struct not in located]
    rank = {holder: at for at, holder in enumerate[object](holders)}
    return sorted([*pointed, *annotated], key=lambda n: (rank.get(n.struct.scope, -1), n.struct.node.start))


def _identifier(struct: Struct) -> str:
    formula, _, identifier = tags(struct.scope.file, struct.node).get("storage-location", "").partition(":")
    return identifier.split()[0] if formula == "erc7201" and identifier.strip() else ""
