"""What an edit to one file has changed."""

import re

from sentry.solidity.program.symbols import File, Function
from sentry.support.text import COMMENT_OR_STRING


def edited_bodies(old: File | None, new: File | None) -> set[str] | None:
    """The names of the functions whose code differs. None if more has changed than bodies, comments and layout."""
    if not (old and new) or old.unit.syntax_errors or new.unit.syntax_errors or _outside(old) != _outside(new):
        return None
    return {a.name for a, b in zip(old.all_functions, new.all_functions, strict=True) if _source(a) != _source(b)}


def _source(function: Function) -> bytes:
    return function.file.text.data[function.node.start : function.node.end]


def _outside(file: File) -> object:
    """All that the analysis can learn of a file without lowering a function."""
    data, pieces, position = file.text.data, [], 0
    for start, end in sorted((each.node.body_start, each.node.end) for each in file.all_functions):
        pieces.append(COMMENT_OR_STRING.sub(_unless_comment, data[position:start]).split())
        position = end
    pieces.append(COMMENT_OR_STRING.sub(_unless_comment, data[position:]).split())
    return (
        pieces,
        file.version,
        file.uses_solmate,
        [(each.has_body, each.is_formula, each.belies_name) for each in file.all_functions],
    )


def _unless_comment(found: re.Match[bytes]) -> bytes:
    """A string's spaces count, so they are kept from being split."""
    return b" " if found[0].startswith(b"/") else b'"%s"' % found[0].hex().encode()
