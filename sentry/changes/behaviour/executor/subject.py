"""One version of the contract that is run, and the names under which its storage meets the other version's."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set

from sentry.changes.behaviour.executor.types import Types
from sentry.changes.behaviour.reach import Reach
from sentry.solidity.program.symbols import Contract, File, Struct, Variable
from sentry.solidity.storage.shapes import struct_shape
from sentry.solidity.syntax import nodes
from sentry.support.lazy import cached_property


class Subject:
    def __init__(self, reach: Reach, earlier_name: Callable[[str], str]) -> None:
        self.reach, self.contract, self.version = reach, reach.contract, reach.version
        self.earlier_name = earlier_name
        self.types = Types(self._field_names, self._room, reach.declarations.origins)
        self.identity: Callable[[Contract], str] = lambda contract: f"{contract.file.path} {contract.name}"
        self.edited: Mapping[File, Sequence[range]] = {}  # offsets
        self.changed: Set[object] = frozenset()  # declarations that the other version does not have like this

    def is_edited(self, file: File, node: nodes.Node) -> bool:
        return any(span.start < node.end and node.start < span.stop for span in self.edited.get(file, ()))

    def storage_name(self, variable: Variable, *, with_kind: bool) -> str:
        """Its place behind a proxy, and else its name through renames."""
        if variable.node in self.reach.slots:
            return f"slot {self.reach.slots[variable.node]}"
        name, kind = self.earlier_name(variable.name), variable.node.mutability
        if self._namesakes[name] > 1 and isinstance(variable.scope, Contract):
            name = f"{self.earlier_name(variable.scope.name)}.{variable.name}"
        return f"{kind} {name}" if with_kind or kind == "transient" else f" {name}"

    @cached_property
    def _namesakes(self) -> Counter[str]:
        bases = self.contract.order if self.contract else ()
        return Counter(self.earlier_name(each.name) for base in bases for each in base.variables)

    def _field_names(self, struct: Struct) -> list[str]:
        if self.reach.by_slot:
            return [str(field.position) for field in struct_shape(struct).fields]
        own = [field.name for field in struct.node.fields]
        earlier = [self.earlier_name(name) for name in own]
        return earlier if len(set(earlier)) == len(own) else own

    def _room(self, struct: Struct) -> str:
        return str(struct_shape(struct).size) if self.reach.by_slot else ""
