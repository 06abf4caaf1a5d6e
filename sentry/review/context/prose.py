"""NatSpec and other comments: the author's words on what code is meant to do. Triage gets none."""

import re

from sentry.flow.trace.answers import remembered
from sentry.solidity.program.symbols import File, Function

_MARGIN = re.compile(r"(?m)^\s*(?:/\*+|//+|\*(?!/))|\*+/\s*$|@(?:notice|dev)\b|@(?:title|author)\b[^\n@*]*")
_SENTENCE_END = re.compile(r"(?<=[.!?]) | (?=@)")


@remembered
def prose_in(file: File) -> dict[int, str]:
    """By the offset of the code that follows it or, for a comment at the end of a line, by its own."""
    data, found = file.text.data, dict[int, str]()
    for start, end in file.text.comments():
        words = f"{found.pop(start, '')} {_MARGIN.sub(' ', file.text.slice(start, end))}".split()
        is_trailing = data.startswith(b"//", start) and data[data.rfind(b"\n", 0, start) + 1 : start].strip()
        while data[end : end + 1].isspace():
            end += 1
        if text := " ".join(word for word in words if word.strip("/*=-_#")[:1] or len(word) < 3):
            found[start if is_trailing else end] = text
    return found


def abridged(text: str, most: int) -> str:
    """Whole sentences, up to about `most` characters."""
    ends = [found.start() for found in _SENTENCE_END.finditer(text, 0, 2 * most)]
    if len(text) <= most or not ends:
        return text if len(text) <= 2 * most else f"{text[:most]}..."
    return text[: max((end for end in ends if end <= most), default=ends[0])]


def documenters(function: Function) -> list[Function]:
    """Itself and, where the compiler would let it inherit its NatSpec, the function that has it."""
    if (own := prose_in(function.file).get(function.node.start)) and "@inheritdoc" not in own:
        return [function]
    alike = function.contract.definitions_of(function.name) if function.contract else ()
    for each in alike:
        text = prose_in(each.file).get(each.node.start, "@inheritdoc")
        if each.signature == function.signature and "@inheritdoc" not in text and not each.file.is_dependency:
            return [each, function]
    return [function]
