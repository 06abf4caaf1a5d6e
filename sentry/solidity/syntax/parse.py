"""From text to a syntax tree."""

from re import Match

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.declarations import add_to_unit
from sentry.solidity.syntax.grammar import concrete_tree, deeper_than, first_error
from sentry.solidity.syntax.statements import Statements
from sentry.support.lazy import pattern
from sentry.support.limits import MAX_IMPORTS, MAX_NESTING, TOO_DEEP, TOO_MANY_IMPORTS, allow_deep_trees
from sentry.support.sources import UnreadableError
from sentry.support.text import Text

_VERSION_PRAGMA = pattern(rb"pragma\s+solidity[\s\d.xX*^~<>=|-]+;")
_LARGE_FILE = 100_000
_MAX_DEPTH = 2 * MAX_NESTING  # the grammar wraps each expression and statement in a second node


def parse(text: Text) -> n.SourceUnit:
    """Raises `UnreadableError` past a limit. A syntax error costs only the part of the file that holds it."""
    data = text.data
    allow_deep_trees()
    if len(data) > _LARGE_FILE:
        _refuse_early(data)
    root = concrete_tree(grammatical := data)
    if root.has_error and (numbered := _VERSION_PRAGMA.sub(_with_numbers, data)) != data:
        root = concrete_tree(grammatical := numbered)
    if root.has_error and (b"transient" in data or b"error" in data):
        from sentry.solidity.syntax.soft_keywords import with_plain_names

        root = concrete_tree(grammatical := with_plain_names(grammatical))
    if deep := next(deeper_than(root, _MAX_DEPTH), None):
        raise UnreadableError(f"{TOO_DEEP} at line {text.position(deep.start_byte)[0]}")
    reader = Statements(data.decode("latin-1"))
    unit = n.SourceUnit(0, len(data))
    if root.has_error:
        from sentry.solidity.syntax.recovery import recover

        _refuse_early(data)  # a broken tree can be flat where the code is deep
        recover(grammatical, reader, unit)
        unit.syntax_errors = sorted(set(unit.syntax_errors)) or [first_error(root)]
    else:
        for node in root.named_children:
            add_to_unit(reader, unit, node)
    if len(unit.imports) > MAX_IMPORTS:
        raise UnreadableError(TOO_MANY_IMPORTS)
    return unit


def _with_numbers(pragma: Match[bytes]) -> bytes:
    """The grammar knows no wildcard, as in `0.8.x`."""
    return pragma[0].translate(bytes.maketrans(b"xX*", b"000"))


def _refuse_early(data: bytes) -> None:
    from sentry.solidity.syntax.nesting import refuse_early

    refuse_early(data)
