"""Which function a call means: overloads and `using for`."""

from collections.abc import Iterator, Sequence

from sentry.solidity.program.symbols import Contract, Function, Scope
from sentry.solidity.program.types import Type
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names


def best_overload(candidates: Sequence[Function], arguments: Sequence[Type]) -> Function | None:
    same_arity = [function for function in candidates if len(function.node.parameters) == len(arguments)]
    if len(same_arity) < 2:
        return same_arity[0] if same_arity else None

    def score(function: Function) -> tuple[bool, int]:
        fits = [given.fit(wanted) for given, wanted in zip(arguments, function.parameter_types, strict=True)]
        return all(fits), sum(fits)

    return max(same_arity, key=score)


def attached(scope: Scope, receiver: Type, name: str) -> list[Function]:
    """The library functions that `using for` gives to a value of this type."""
    found = []
    for owner, using in _usings(scope, receiver):
        if using.target is not None and not receiver.fit(owner.type_of(using.target)):
            continue
        for path in using.paths:
            symbol = owner.follow(path)
            functions = symbol.member(name) if isinstance(symbol, Contract) else symbol if path[-1] == name else None
            if isinstance(functions, list):
                found += [f for f in functions if f.parameter_types and receiver.fit(f.parameter_types[0])]
    return found


def is_value_type(scope: Scope, missing: Type) -> bool:
    """Whether the file shows a type that is not on disk to be no contract: it wraps one, or has a library for it."""
    if missing.kind != "unknown" or not missing.is_account or names.INTERFACE_NAME.match(missing.name):
        return False
    return missing.name in scope.file.value_types


def operator(scope: Scope, operand: Type, sign: str, count: int) -> Function | None:
    """The function that a user-defined value type gives to an operator."""
    for owner, using in scope.file.program.global_usings.get(operand.name, ()):
        for defined, path in using.operators:
            functions = owner.follow(path) if defined == sign else None
            if isinstance(functions, list) and (function := best_overload(functions, [operand] * count)):
                return function
    return None


def _usings(scope: Scope, receiver: Type) -> Iterator[tuple[Scope, nodes.Using]]:
    # Before 0.7 a contract inherits its bases' directives.
    owners: list[Scope] = [*scope.order, scope.file] if isinstance(scope, Contract) else [scope]
    for owner in owners:
        for using in owner.definitions.usings:
            yield owner, using
    if receiver.kind in ("struct", "word"):
        yield from scope.file.program.global_usings.get(receiver.name, ())
