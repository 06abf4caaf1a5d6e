"""A short cut through the plainest function headers, which hold two fifths of a file's tokens.

It gives what `declarations.add_function` would, or nothing. The parser must have found the header sound.
"""

from functools import lru_cache

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.literals import ELEMENTARY

VISIBILITIES = frozenset(("public", "external", "internal", "private"))
MUTABILITIES = {"pure": "pure", "view": "view", "constant": "view", "payable": "payable"}


def plain_function(source: str, start: int, body_start: int, end: int) -> n.Function | None:
    """With a stated visibility, and no modifier, comment, array or dotted type. It has no body yet."""
    opening, _, rest = source[start:body_start].partition("(")
    listed, _, rest = rest.partition(")")
    middle, returning, rest = rest.partition("(")
    results, _, rest = rest.partition(")")
    words, attributes = opening.split(), _attributes(middle)
    if len(words) != 2 or words[0] != "function" or not words[1].isidentifier() or rest.strip() not in ("", ";"):
        return None
    if attributes is None or attributes[-1] != bool(returning):
        return None
    header_end = start + len(opening) + len(listed) + 2
    parameters = _variables(listed, start + len(opening) + 1)
    returns = _variables(results, header_end + len(middle) + 1)
    if parameters is None or returns is None:
        return None
    return n.Function(start, end, words[1], "function", parameters, returns, *attributes[:-1], [], header_end, None)


@lru_cache(maxsize=1024)
def _attributes(text: str) -> tuple[str, str, bool, bool, bool] | None:
    """The visibility and the mutability, and whether it is virtual, overrides and returns anything."""
    words = text.removesuffix(";").split()
    if returns := words[-1:] == ["returns"]:
        words.pop()
    visibility = [word for word in words if word in VISIBILITIES]
    mutability = [MUTABILITIES[word] for word in words if word in MUTABILITIES]
    virtual, overrides = "virtual" in words, "override" in words
    if len(visibility) != 1 or len(mutability) > 1 or len(words) != 1 + len(mutability) + virtual + overrides:
        return None
    return visibility[0], "".join(mutability), virtual, overrides, returns


def _variables(listed: str, at: int) -> list[n.Variable] | None:
    variables = []
    for text in listed.split(",") if listed else ():
        if (shape := _variable(text)) is None:
            return None
        first, type_end, last, elementary, path, location, name = shape
        start = at + first
        declared = (
            n.NamedType(start, at + type_end, path) if path else n.ElementaryType(start, at + type_end, elementary)
        )
        variables.append(n.Variable(start, at + last, name, declared, location))
        at += len(text) + 1
    return variables


@lru_cache(maxsize=4096)
def _variable(text: str) -> tuple[int, int, int, str, tuple[str, ...], str, str] | None:
    """Where it starts, its type ends and it ends; then its elementary type or its type's path, location and name."""
    declared, *words = text.split() or [""]
    location = words.pop(0) if words and words[0] in ("memory", "storage", "calldata") else ""
    plain = text.isascii() and declared.isidentifier() and all(map(str.isidentifier, words))
    if not plain or len(words) > 1 or declared in ("var", "function", "mapping") or "payable" in words:
        return None
    first, elementary = text.index(declared), ELEMENTARY.get(declared, "")
    path = () if elementary else (declared,)
    return first, first + len(declared), len(text.rstrip()), elementary, path, location, "".join(words)
