"""The functions that a model asks for by name."""

from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.symbols import Contract, Function


def look_up(asked: str, near: Function) -> list[Function]:
    """Of the project, or of a dependency that `near`'s file imports. Our models of libraries are not their code."""
    owner, _, name = asked.partition("(")[0].strip().rpartition(".")
    program, named = near.file.program, near.scope.lookup(owner) if owner else near.scope
    inherited = (base for base in (near.contract.order if near.contract else ()) if base.name == owner)
    named = named or next(inherited, None) or program.only_contract_named(owner, near.file)
    scopes = [*program.implementations(named), named] if isinstance(named, Contract) else [near.file]
    found = (symbol for scope in scopes if isinstance(symbol := scope.lookup(name), list))
    functions = [each for overloads in found for each in overloads if not each.file.path.startswith(KNOWN_PREFIX)]
    return list(dict.fromkeys([each for each in functions if each.has_body] or functions))
