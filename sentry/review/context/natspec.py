"""NatSpec, the only prose of the code that a model gets."""

import re

from sentry.flow.trace.answers import remembered
from sentry.solidity.program.symbols import File, Function

_LONGEST = 600  # characters
_MARGIN = re.compile(r"(?m)^\s*(?:/\*\*+|///|\*(?!/))|\*+/\s*$|@(?:notice|dev)\b")


@remembered
def natspec_in(file: File) -> dict[int, str]:
    """By the offset of what it documents."""
    data, found = file.text.data, dict[int, str]()
    for start, end in file.text.comments():
        earlier = found.pop(start, "")
        text = file.text.slice(start, end) if data.startswith((b"///", b"/**"), start) else ""
        while data[end : end + 1].isspace():
            end += 1
        if words := " ".join(f"{earlier} {_MARGIN.sub(' ', text)}".split()):
            found[end] = words[:_LONGEST]
    return found


def documenter(function: Function) -> Function:
    """Itself, unless it inherits its NatSpec, as the compiler lets it."""
    alike = function.contract.definitions_of(function.name) if function.contract else ()
    for each in (function, *(each for each in alike if each.signature == function.signature)):
        text = natspec_in(each.file).get(each.node.start)
        if text and not text.startswith("@inheritdoc") and not each.file.is_dependency:
            return each
    return function
