"""Whether the things that a rule names exist in a project."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from sentry.rules.policy.model import Policy, Thing
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract, File
from sentry.support.errors import nearest
from sentry.support.text import COMMENT_OR_STRING

# These may be declared in a package that is not installed, so their uses count too.
_SPELLED = {
    Thing.CALLEE: re.compile(rb"([\w$]+)\s*[({]"),
    Thing.EVENT: re.compile(rb"\b(?:event|emit)\s+(?:[\w$]+\.)?([\w$]+)"),
    Thing.VALUE: re.compile(rb"([A-Za-z_$][\w$]*)"),
}


class Vocabulary:
    def __init__(self, program: Program) -> None:
        self._program = program

    def has(self, policy: Policy, thing: Thing, name: str) -> bool:
        return self._lacking(policy, thing, name) is None

    def complaint(self, policy: Policy, thing: Thing, name: str) -> str:
        thing, word = self._lacking(policy, thing, name) or (thing, name)
        guess = nearest(word, set(self._words(policy, thing, word)))
        scoped = policy.where.contract and thing in (Thing.FUNCTION, Thing.VARIABLE)
        place = " or ".join(policy.where.contract) if scoped else "the project"
        hint = f"; did you mean '{guess}'?" if guess else ""
        return f"rule '{policy.name}': {place} has no {thing} '{word}'{hint}"

    def _lacking(self, policy: Policy, thing: Thing, name: str) -> tuple[Thing, str] | None:
        """The first part of a dotted name that is missing."""
        *owners, last = name.split(".")
        before = {Thing.VARIABLE: Thing.VARIABLE, Thing.FUNCTION: Thing.CONTRACT}.get(thing, Thing.VALUE)
        for kind, word in (*((before, owner) for owner in owners), (thing, last)):
            if not any(fnmatchcase(known, word) for known in self._words(policy, kind, word)):
                return kind, word
        return None

    def _words(self, policy: Policy, thing: Thing, wanted: str) -> Iterator[str]:
        """Files that spell the wanted word come first, so that a rule that is right reads few."""
        program, spelling = self._program, wanted.strip("*").encode()
        paths = sorted(program.own_files, key=lambda path: (spelling not in (program.index.content(path) or b""), path))
        seen: set[File] = set()
        for file in filter(None, map(program.file, paths)):
            inherited = [base.file for contract in file.contracts for base in contract.order]
            for each in dict.fromkeys((file, *inherited)):
                yield from () if each in seen else _spelled_in(each, thing)
                seen.add(each)
            for contract in file.contracts:
                yield from _members(contract, thing) if is_picked(contract, policy) else ()


def is_picked(contract: Contract, policy: Policy) -> bool:
    """The named contracts, and their heirs."""
    wanted = policy.where.contract
    return not wanted or any(fnmatchcase(base.name, name) for base in contract.order for name in wanted)


def _members(contract: Contract, thing: Thing) -> Iterator[str]:
    for base in contract.order:
        if thing is Thing.FUNCTION:
            yield from (function.name for function in base.functions if function.has_body)
        elif thing is Thing.VARIABLE:
            yield from (variable.name for variable in base.variables)


def _spelled_in(file: File, thing: Thing) -> Iterator[str]:
    scopes = (file, *file.contracts)
    if thing is Thing.CONTRACT:
        yield from (contract.name for contract in file.contracts)
    elif thing is Thing.VARIABLE:
        yield from (field.name for scope in scopes for struct in scope.definitions.structs for field in struct.fields)
    elif thing is Thing.FUNCTION:
        yield from (function.name for function in file.all_functions if function.in_library)
    else:
        yield from (word.decode() for word in _SPELLED[thing].findall(COMMENT_OR_STRING.sub(b" ", file.text.data)))
    if thing is Thing.CALLEE:
        yield from (used.path[-1] for function in file.all_functions for used in function.node.modifiers)
        yield from (variable.name for scope in scopes for variable in scope.variables)  # a getter
