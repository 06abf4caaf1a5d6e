"""Which code uses a state variable or a struct's member. Going by words finds too many users, never too few."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sentry.solidity.program.graphs import closure
from sentry.solidity.program.symbols import Contract, Function, Scope
from sentry.solidity.storage.code import code_of
from sentry.solidity.syntax import nodes
from sentry.support.lazy import remembered
from sentry.support.text import words_in

_NOTHING = r"""(?:\w+\s*\(\s*)?(?:0(?:x0+)?\b|""|'')"""


def usage(scope: Scope, node: nodes.Node) -> bool | None:
    """Whether any code uses it. None if no code uses its neighbours either, so that their users must lie elsewhere."""
    if _is_used(scope, node):
        return True
    if scope.file.is_dependency and getattr(node, "visibility", "") != "private":
        return None  # the rest of its package is not searched
    return False if any(_is_used(scope, other) for other in _neighbours(scope, node)) else None


def users_of(scope: Scope, node: nodes.Node) -> list[Function]:
    known: dict[nodes.Node, list[Function]] = vars(scope).setdefault("_users", {})
    if node not in known:
        known[node] = list(_variable_users(scope, node) if _struct(scope, node) is None else _member_users(scope, node))
    return known[node]


def _is_used(scope: Scope, node: nodes.Node) -> bool:
    is_exposed = isinstance(node, nodes.StateVariable) and (node.visibility == "public" or node.value is not None)
    return is_exposed or bool(users_of(scope, node))


def _struct(scope: Scope, node: nodes.Node) -> nodes.Struct | None:
    return next((struct for struct in scope.definitions.structs if node in struct.fields), None)


def _neighbours(scope: Scope, node: nodes.Node) -> list[nodes.Node]:
    struct = _struct(scope, node)
    return [*struct.fields] if struct else [each for each in scope.definitions.variables if not each.mutability]


def _variable_users(scope: Scope, node: nodes.Node) -> Iterator[Function]:
    if isinstance(node, nodes.StateVariable) and isinstance(scope, Contract):
        # An heir can have a variable of its own under the name of a private one.
        readers = {scope} if node.visibility == "private" else closure({scope}, scope.file.program.heirs)
        spellings = {node.name, f"{node.name}_slot"}
        yield from (f for reader in readers for f in reader.functions if not spellings.isdisjoint(_words(f)))


def _member_users(scope: Scope, node: nodes.Node) -> Iterator[Function]:
    """It is named, or set with the whole struct: from a list of values, or from a caller's argument."""
    struct, program = _struct(scope, node), scope.file.program
    assert struct and isinstance(node, nodes.Variable)
    use, handed_in = _member_patterns(struct.name, node.name)
    paths = sorted(closure({scope.file.path}, program.index.importers_of))
    for function in (each for file in filter(None, map(program.file, paths)) for each in file.all_functions):
        if not _words(function).isdisjoint((node.name, struct.name)):
            code = code_of(function.file, function.node)
            if use.search(code) or (function.is_entry and handed_in.search(code.partition(")")[0])):
                yield function


@lru_cache(maxsize=256)
def _member_patterns(struct: str, member: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    struct, member = re.escape(struct), re.escape(member)
    use = rf"\.\s*{member}(?![\w$])|(?<![\w$]){member}\s*:(?!\s*{_NOTHING})|\b{struct}\s*\((?!\s*\{{)"
    return re.compile(use), re.compile(rf"\b{struct}(?:\[\w*\])*\s+(?:calldata|memory)\b")


@remembered
def _words(function: Function) -> set[str]:
    return words_in(code_of(function.file, function.node))
