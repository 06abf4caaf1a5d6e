"""The slots that a contract's code picks for itself: where it points a struct, and what it loads and stores."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sentry.solidity.program.graphs import closure
from sentry.solidity.program.symbols import Contract, File, Function, Struct
from sentry.solidity.storage.code import code_of
from sentry.solidity.storage.constants import constant_of
from sentry.solidity.storage.contexts import MEMORY, Context, Meaning, locals_of, parts_of, path_of
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import children
from sentry.support.lazy import pattern, remembered
from sentry.support.text import words_in

# Its number. Where a transaction or a deployment has a part in it, the strings and hashes that it is derived from.
Slot = int | frozenset[int | bytes]

_TOUCHES_SLOT = pattern(r"[._]slot\s*:=|\bs(?:load|store)\s*\(")
_SMALLEST_HASH = 2**200
_LARGEST_HASH = 2**256 - _SMALLEST_HASH  # above it lie masks
_MOST_CALLERS = 3  # that pass a slot on, one to the next
_MOST_PARTS = 300


class Use(NamedTuple):
    slot: Slot
    name: str  # of the constant that holds it, or else of the function that picks it
    function: Function
    file: File
    node: nodes.Node  # what chooses the slot


def struct_slots(contract: Contract) -> Iterator[tuple[Struct, Use]]:
    for function in _running(contract):
        for struct, slot in _accesses(function):
            if struct and not _is_a_cast(struct, function):
                uses = list(_uses(slot, function, contract))
                unplaced = Use(frozenset(), function.name, function, function.file, slot)
                yield from ((struct, use) for use in uses or [unplaced] * (not function.file.is_dependency))


def word_slots(contract: Contract) -> Iterator[Use]:
    """Those that the project's own code picks for one value, with `sstore` or as `StorageSlot` does."""
    for function in _running(contract):
        for struct, slot in _accesses(function):
            if not struct or _is_a_cast(struct, function):
                yield from (use for use in _uses(slot, function, contract) if not use.file.is_dependency)


def _is_a_cast(struct: Struct, accessor: Function) -> bool:
    """It only gives a type to whichever slot it is asked for."""
    return len(struct.node.fields) == 1 and accessor.in_library and bool(accessor.node.parameters)


@remembered
def holders_of(contract: Contract) -> list[Contract | Function]:
    """Its bases, the most basic first, and the libraries and free functions that they name."""
    used = closure(set[Contract | Function](contract.order), _named_by) - set(contract.order)
    return [*reversed(contract.order), *sorted(used, key=lambda each: (each.file.path, each.node.start))]


@remembered
def _named_by(user: Contract | Function) -> list[Contract | Function]:
    file = user.file
    words = words_in(code_of(file, user.node)) | {path[0] for using in file.unit.usings for path in using.paths}
    imported = (file.program.imported(file, statement.path) for statement in file.unit.imports)
    functions = [each for near in (file, *filter(None, imported)) for each in near.functions if each.name in words]
    named = (file.lookup(word) for word in words if word[0].isupper())
    return [*functions, *(each for each in named if isinstance(each, Contract) and each.node.kind == "library")]


@remembered
def _functions(contract: Contract) -> list[Function]:
    return [
        f for holder in holders_of(contract) for f in (holder.functions if isinstance(holder, Contract) else [holder])
    ]


def _running(contract: Contract) -> Iterator[Function]:
    """The functions that touch a slot, without those that an override replaces."""
    for function in filter(_accesses, _functions(contract)):
        final = contract.dispatch(function) if function.node.virtual else function
        if final is function or final is None or final.mentions(b"super"):
            yield function


@remembered
def _accesses(function: Function) -> list[tuple[Struct | None, nodes.Expression]]:
    """Each `pointer.slot := slot`, `sload(slot)` and `sstore(slot, ...)`."""
    if not function.mentions(b"assembly") or not _TOUCHES_SLOT.search(code_of(function.file, function.node)):
        return []
    declared = {variable.name: variable.type for variable in function.node.returns}
    found: list[tuple[Struct | None, nodes.Expression]] = []
    for part in parts_of(function):
        match part:
            case nodes.Declaration(variables=[nodes.Variable() as variable]):
                declared[variable.name] = variable.type
            case nodes.Assignment(target=target, value=value) if _pointer(target):
                found.append((function.scope.type_of(declared.get(_pointer(target))).struct, value))
            case nodes.YulCall(name="sload" | "sstore", arguments=[slot, *_]):
                found.append((None, slot))
    return found


def _pointer(target: nodes.Expression) -> str:
    match target:
        case nodes.Member(base=nodes.Identifier(name=name), name="slot"):
            return name
        case nodes.Identifier(name=name) if name.endswith("_slot"):  # before 0.7
            return name.removesuffix("_slot")
    return ""


def _uses(slot: nodes.Expression, accessor: Function, contract: Contract) -> Iterator[Use]:
    """A slot that is only handed in is picked by each of the project's functions that call the accessor."""

    def seen_from(function: Function, inward: Callable[[Context], Context], depth: int) -> Iterator[Use]:
        if use := _use(slot, inward(Context(function.scope, contract, function)), function):
            yield use
        elif function.node.parameters and depth < _MOST_CALLERS:
            for caller, arguments in _calls_of(function, contract):
                yield from seen_from(caller, _through(inward, function, arguments), depth + 1)

    return seen_from(accessor, lambda context: context, 0)


def _through(
    inward: Callable[[Context], Context], function: Function, arguments: list[nodes.Expression]
) -> Callable[[Context], Context]:
    return lambda outer: inward(outer.within(function, arguments))


def _calls_of(function: Function, contract: Contract) -> Iterator[tuple[Function, list[nodes.Expression]]]:
    for caller in _functions(contract):
        if caller is not function and not caller.file.is_dependency and caller.mentions(function.name.encode()):
            for call in parts_of(caller):
                if isinstance(call, nodes.Call) and path_of(call.callee)[-1] == function.name:
                    called = Context(caller.scope, contract, caller).callee(call)
                    if called and called[0] is function:
                        yield caller, called[1]


def _use(slot: nodes.Expression, context: Context, function: Function) -> Use | None:
    number = constant_of(slot, context)
    seeds = {number: (slot, context)} if isinstance(number, int) else dict(_seeds(slot, context))
    if not seeds:
        return None
    name, (node, where) = function.name, next(iter(seeds.values()))
    source: tuple[File, nodes.Node] = where.scope.file, node
    for _ in range(_MOST_CALLERS * 2):
        if not (meaning := where.meaning(node)):
            break
        if constant := where.constant(node):
            name, source = constant.name, (constant.scope.file, constant.node)
            break
        node, where = meaning
        source = where.scope.file, node
    return Use(number if isinstance(number, int) else frozenset(seeds), name, function, *source)


def _seeds(slot: nodes.Expression, context: Context) -> Iterator[tuple[int | bytes, Meaning]]:
    pending, seen = [(slot, context)], set[nodes.Node]()
    for node, where in pending:
        if node in seen or len(seen) > _MOST_PARTS:
            continue
        seen.add(node)
        if (value := constant_of(node, where)) is not None:
            if isinstance(value, bytes) or _SMALLEST_HASH < value < _LARGEST_HASH:
                yield value, (node, where)
        elif meaning := where.meaning(node):
            pending.append(meaning)
        else:
            pending += [(part, where) for part in children(node) if isinstance(part, nodes.Expression)]
            if isinstance(node, nodes.YulCall) and node.name == "keccak256" and where.function:
                pending += [(stored, where) for stored in [locals_of(where.function).get(MEMORY)] if stored]
