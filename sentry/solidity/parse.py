"""From text to a syntax tree."""

import tree_sitter_solidity
from tree_sitter import Language, Node, Parser

from sentry.solidity import nodes as n
from sentry.solidity.declarations import add_to_unit
from sentry.solidity.expressions import Expressions
from sentry.solidity.limits import MAX_IMPORTS, allow_deep_trees
from sentry.solidity.text import Text
from sentry.sources import UnreadableError

_LANGUAGE = Language(tree_sitter_solidity.language())


def parse(text: Text) -> n.SourceUnit:
    """Raises `UnreadableError` past a limit. A syntax error costs only the part of the file that holds it."""
    allow_deep_trees()
    root = Parser(_LANGUAGE).parse(text.data).root_node
    reader = Expressions(text.data.decode("latin-1"))
    unit = n.SourceUnit(0, len(text.data), [], [], [], [], [], [], [], "", [], [], [])
    if root.has_error:
        unit.syntax_errors.append(0)
    for node in root.named_children:
        add_to_unit(reader, unit, node)
    return unit
