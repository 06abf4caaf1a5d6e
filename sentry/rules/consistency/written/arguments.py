"""Arguments whose names, or whose counterparts in sibling contracts, say that they are the wrong ones."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice

from sentry.rules.source import Local, Source, covers, name_of
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside
from sentry.solidity.tables import conventions
from sentry.support.records import Record

_MOST_SIBLINGS = 6
_CALLER_OR_SELF = (b"msg.sender", b"_msgSender()", b"address(this)")


class Swap(Record):
    node: nodes.Node
    declaration: Function
    first: str
    second: str
    is_mirrored: bool = False  # the function also uses them in the declared order, or chooses between the orders

    @property
    def is_symmetric(self) -> bool:
        """The two are sides of a pair, such as `tokenIn` and `tokenOut`, which code often turns round."""
        return bool(conventions.SIDE.search(self.first) and conventions.SIDE.search(self.second))


def swaps(source: Source) -> Iterator[Swap]:
    for call in source.all(nodes.Call):
        given = [_plain(name_of(argument)) for argument in call.arguments] if len(call.arguments) > 1 else []
        if len({*given} - {""}) > 1 and not call.names and (callee := source.callee(call)):
            if callee is source.function or (callee.file.is_dependency and callee.node.visibility != "external"):
                continue
            for first, second in _crossed(given, callee, callee.node.parameters[-len(given) :]):
                yield Swap(call, callee, first, second, _is_mirrored(source, call, first, second))
    for declaration in source.all(nodes.Declaration):
        value, taken = declaration.value, [_plain(each.name) if each else "" for each in declaration.variables]
        if len(taken) > 1 and isinstance(value, nodes.Call) and (callee := source.callee(value)):
            for first, second in _crossed(taken, callee, callee.node.returns):
                yield Swap(declaration, callee, first, second, _is_mirrored(source, value, first, second))
    for statement in source.all(nodes.Return):
        if isinstance(statement.value, nodes.Tuple):
            given = [_plain(name_of(item)) for item in statement.value.items]
            for first, second in _crossed(given, source.function, source.function.node.returns):
                yield Swap(statement, source.function, first, second, len(source.all(nodes.Return)) > 1)


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    plain = name.strip("_").lower()
    return plain.removesuffix("address").removesuffix("addr") or plain


def _crossed(given: list[str], owner: Function, declared: Sequence[nodes.Variable]) -> Iterator[tuple[str, str]]:
    wanted = [_plain(variable.name) for variable in declared]
    misplaced = [at for at, name in enumerate(given) if len(name) > 1 and name in wanted and wanted.index(name) != at]
    for a, b in combinations(misplaced if len(wanted) == len(given) else (), 2):
        same_type = owner.scope.type_of(declared[a].type).name == owner.scope.type_of(declared[b].type).name
        if given[a] == wanted[b] and given[b] == wanted[a] and same_type:
            yield declared[a].name, declared[b].name


def _is_mirrored(source: Source, call: nodes.Call, first: str, second: str) -> bool:
    both = {_plain(first), _plain(second)}
    return any(
        other is not call
        and name_of(other.callee) == name_of(call.callee)
        and both <= {_plain(name_of(argument)) for argument in other.arguments}
        for other in source.all(nodes.Call)
    ) or any(source.around(call, nodes.Conditional))


class Deviation(Record):
    argument: nodes.Expression
    call: nodes.Call
    siblings: list[tuple[Source, nodes.Expression]]


def deviations(source: Source) -> Iterator[Deviation]:
    """An override passes the caller or itself, where the other overrides pass on what they are given."""
    if not source.function.node.overrides or source.function.is_view or source.function.is_entry:
        return
    for call in source.all(nodes.Call):
        for position, argument in enumerate(call.arguments):
            if source.spelling(argument) not in _CALLER_OR_SELF or not isinstance(call.callee, nodes.Member):
                continue
            theirs = [
                (sibling, other.arguments[position])
                for sibling in _siblings(source)
                for other in sibling.all(nodes.Call)
                if sibling.spelling(other.callee) == source.spelling(call.callee)
                and len(other.arguments) == len(call.arguments)
            ]
            is_one_case = any(
                source.spelling(other.callee) == source.spelling(call.callee)
                and _is_given(source, other.arguments[position])
                for other in source.all(nodes.Call)
                if theirs and len(other.arguments) == len(call.arguments)
            )
            if theirs and not is_one_case and all(_is_given(sibling, other) for sibling, other in theirs):
                yield Deviation(argument, call, theirs)


def _is_given(source: Source, argument: nodes.Expression) -> bool:
    return any(source.local_of.get(name) in source.parameters for name in inside(argument, nodes.Identifier))


def _siblings(source: Source) -> Iterator[Source]:
    function, own = source.function, source.function.contract
    for base in own.bases if own else ():
        if base.node.kind == "contract" and base.has_function(function.name) and not base.file.is_dependency:
            for heir in islice(function.file.program.heirs(base), _MOST_SIBLINGS):
                source.deployment.other(heir)
                for other in heir.functions if heir is not own else ():
                    if other.has_body and other.name == function.name and other.signature == function.signature:
                        yield source.other(other)


def stale_namesakes(source: Source) -> Iterator[tuple[nodes.Identifier, Local]]:
    """A setter of another contract gets the state variable, though a parameter has its name and nothing stores that."""
    if b"set" not in source.raw:
        return
    given = {_plain(each.variable.name): each for each in source.parameters if each.variable.name}
    for call in source.all(nodes.Call) if given else ():
        for argument in call.arguments if name_of(call.callee).startswith("set") else ():
            local = given.get(_plain(argument.name)) if isinstance(argument, nodes.Identifier) else None
            if not (local and isinstance(argument, nodes.Identifier) and source.is_stored(argument)):
                continue
            uses = (each for each in source.all(nodes.Identifier) if each.name == argument.name)
            is_only_passed = all(isinstance(source.parents[each], nodes.Call) for each in uses)
            if is_only_passed and not any(covers(call, read) or _may_store(source, read) for read in local.reads):
                yield argument, local


def _may_store(source: Source, read: nodes.Node) -> bool:
    """It goes to an internal function that is no view."""
    call = source.parents[read]
    callee = source.callee(call) if isinstance(call, nodes.Call) and isinstance(call.callee, nodes.Identifier) else None
    return bool(callee and not callee.is_view)
