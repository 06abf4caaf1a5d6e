"""Structs at a slot of their own: ERC-7201 namespaces, and diamond storage."""

from collections.abc import Iterator
from typing import NamedTuple

from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.symbols import Contract, File, Function, Scope, Struct, Variable
from sentry.solidity.storage.annotations import tags
from sentry.solidity.storage.code import code_of
from sentry.solidity.storage.constants import erc7201, number_of
from sentry.solidity.syntax import nodes
from sentry.support.lazy import pattern, remembered
from sentry.support.text import words_in

_POINTS = pattern(r"[._]slot\s*:=")


class Namespace(NamedTuple):
    struct: Struct
    slot: int  # where the code puts it; failing that, where its annotation says
    identifier: str  # from the annotation, if it has one
    file: File
    node: nodes.Node  # what chooses the slot

    @property
    def name(self) -> str:
        return self.struct.node.name

    @property
    def belies_annotation(self) -> bool:
        return bool(self.identifier) and erc7201(self.identifier.encode()) != self.slot


def namespaces_of(contract: Contract) -> list[Namespace]:
    """Those of its bases, and of the libraries and free functions that they name. The most basic come first."""
    used = closure(set[Contract | Function](contract.order), _named_by) - set(contract.order)
    holders = [*reversed(contract.order), *sorted(used, key=lambda each: (each.file.path, each.node.start))]
    found: dict[tuple[Struct, int], Namespace] = {}
    for holder in holders:
        for reached in _reached_by(holder):
            found = {(each.struct, each.slot): each for each in reached} | found
    pointed = {struct for struct, _ in found}
    annotated = [
        Namespace(struct, erc7201(identifier.encode()), identifier, holder.file, struct.node)
        for holder in holders
        if isinstance(holder, Contract) and holder.node.structs
        for struct in holder.declared.values()
        if isinstance(struct, Struct) and struct not in pointed and (identifier := _identifier(struct))
    ]
    rank = {holder: at for at, holder in enumerate[object](holders)}
    return sorted([*found.values(), *annotated], key=lambda n: (rank.get(n.struct.scope, -1), n.struct.node.start))


@remembered
def _reached_by(holder: Contract | Function) -> list[list[Namespace]]:
    """For each of its functions that points at any."""
    functions = holder.functions if isinstance(holder, Contract) else [holder]
    if holder.file.path.startswith(KNOWN_PREFIX):
        return []
    return [found for function in functions if function.mentions(b"slot") and (found := list(_pointed_at(function)))]


@remembered
def _named_by(user: Contract | Function) -> list[Contract | Function]:
    file = user.file
    words = words_in(code_of(file, user.node))
    imported = (file.program.imported(file, statement.path) for statement in file.unit.imports)
    functions = [each for near in (file, *filter(None, imported)) for each in near.functions if each.name in words]
    named = (file.lookup(word) for word in words if word[0].isupper())
    return [*functions, *(each for each in named if isinstance(each, Contract) and each.node.kind == "library")]


def _identifier(struct: Struct) -> str:
    formula, _, identifier = tags(struct.scope.file, struct.node).get("storage-location", "").partition(":")
    return identifier.split()[0] if formula == "erc7201" and identifier.strip() else ""


def _pointed_at(function: Function) -> Iterator[Namespace]:
    """Each `pointer.slot := constant`."""
    if not _POINTS.search(code_of(function.file, function.node)):
        return
    declared = {variable.name: variable.type for variable in function.node.returns}
    values: dict[str, nodes.Expression] = {}
    for statement in _straight(function.node.body):
        match statement:
            case nodes.Declaration(variables=[nodes.Variable() as variable], value=value):
                declared[variable.name] = variable.type
                values |= {variable.name: value} if value else {}
            case nodes.ExpressionStatement(expression=nodes.Assignment(target=target, value=value)):
                struct = function.scope.type_of(declared.get(_pointer(target))).struct
                if struct and (slot := number_of(value, function.scope, values)) is not None:
                    yield Namespace(struct, slot, _identifier(struct), *_source(value, function.scope, values))
                elif isinstance(target, nodes.Identifier):
                    values[target.name] = nodes.Unparsed(value.start, value.end)


def _straight(statement: nodes.Statement | None) -> Iterator[nodes.Statement]:
    if isinstance(statement, nodes.Assembly):
        yield from _straight(statement.body)
    elif isinstance(statement, nodes.Block):
        for inner in statement.statements:
            yield from _straight(inner)
    elif statement:
        yield statement


def _pointer(target: nodes.Expression) -> str:
    match target:
        case nodes.Member(base=nodes.Identifier(name=name), name="slot"):
            return name
        case nodes.Identifier(name=name) if name.endswith("_slot"):  # before 0.7
            return name.removesuffix("_slot")
    return ""


def _source(value: nodes.Expression, scope: Scope, values: dict[str, nodes.Expression]) -> tuple[File, nodes.Node]:
    """The constant that holds the slot, if there is one."""
    value = values.get(value.name, value) if isinstance(value, nodes.Identifier) else value
    named = scope.lookup(value.name) if isinstance(value, nodes.Identifier) else None
    return (named.scope.file, named.node) if isinstance(named, Variable) else (scope.file, value)
