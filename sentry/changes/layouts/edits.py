"""Quick tests that spare most audits any work on layouts."""

from collections.abc import Iterable
from contextlib import suppress

from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import File
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names
from sentry.support.lazy import pattern
from sentry.support.sources import UnreadableError

# A namespace, an annotation that names a predecessor, a numbered version, or a function type.
_MARK = pattern(rb"slot\s*:=|@custom:(?:storage-location|oz-upgrades-from)|contract\s+\w+V\d+\s+is|function\s*\(|\0")
_MAY_PICK_SLOT = pattern(rb"""[sS]lot|SLOT|sload|sstore|erc7201|keccak256|returns\s*\([^)]*(?:storage|bytes32)""")


def marked(program: Program, paths: Iterable[str]) -> set[str]:
    """The files that may hold a fault which shows without another version."""
    found = set()
    for path in paths:
        with suppress(UnreadableError):
            if _MARK.search(program.index.content(path) or program.resolver.read(path)):
                found.add(path)
    return found


def declares_otherwise(path: str, old: Program, new: Program) -> bool:
    """Whether an edit to a file can have changed a layout or its set-up. Most change only the code of functions."""
    before, after = (program.file(path) if path in program.own_files else None for program in (old, new))
    return before is None or after is None or _declarations(before) != _declarations(after)


def _declarations(file: File) -> list[bytes]:
    data, kept, at = file.text.data, [], 0
    for function in sorted(file.all_functions, key=lambda function: function.node.start):
        node = function.node
        if not (node.mutability == "pure" or _sets_up(node) or _MAY_PICK_SLOT.search(data, node.start, node.end)):
            kept.append(data[at : function.node.body_start])
            at = function.node.end
    return [*kept, data[at:]]


def _sets_up(function: nodes.Function) -> bool:
    return function.kind == "constructor" or any(names.INITIALIZER_NAME.match(m.path[-1]) for m in function.modifiers)
