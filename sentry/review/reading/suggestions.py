"""A model's replacement for a statement, as code that a reviewer can accept."""

import re

from sentry.review.excerpts import compact
from sentry.review.reading.claims import Cite
from sentry.solidity.syntax.code import tokens
from sentry.solidity.syntax.parse import parse
from sentry.support.text import STRING, Text

_MOST_LINES = 8


def suggestion(cite: Cite, replacement: str) -> str | None:
    """None unless it is a few lines of plain code that leave the file well-formed."""
    text, place, (start, end) = cite.function.file.text, cite.location, cite.span
    old, lines = text.slice(start, end), [line.rstrip() for line in replacement.strip().splitlines()]
    if (
        not 0 < len(lines) <= _MOST_LINES
        or not "".join(lines).isprintable()
        or place.end_line - place.line > _MOST_LINES
    ):
        return None
    indent = text.lines[place.line - 1].removesuffix(text.lines[place.line - 1].lstrip())
    new = f"\n{indent}".join(lines)
    # The model saw strings and types in short.
    whole = {compact(each.encode()): each for each in re.findall(STRING, old)}
    wide = "" if re.search(r"\bu?int\b", text.slice(cite.function.node.start, cite.function.node.end)) else "256"
    new = re.sub(
        rf"{STRING}|\b(u?int)\b", lambda found: found[1] + wide if found[1] else whole.get(found[0], found[0]), new
    )
    if re.search(r"\.\.\.[\"']", new) or Text(new.encode()).comments():
        return None
    for each in (new, new.rstrip("{} \n")):  # its row may have ended with a brace that is not the statement's
        edited = Text(text.data[:start] + each.encode() + text.data[end:])
        if tokens(each) != tokens(old) and not parse(edited).syntax_errors:
            return each
    return None
