"""A declaration's text without its comments, for the questions that need no tree."""

from sentry.solidity.program.symbols import File
from sentry.solidity.syntax import nodes
from sentry.support.lazy import remembered
from sentry.support.text import COMMENT_OR_STRING, Text


def code_of(file: File, node: nodes.Node) -> str:
    return without_comments(file.text)[node.start : node.end]


@remembered
def without_comments(text: Text) -> str:
    """Offsets stay as they are."""
    blanked = COMMENT_OR_STRING.sub(lambda found: b" " * len(found[0]) if found[0][:1] == b"/" else found[0], text.data)
    return blanked.decode("latin-1")
