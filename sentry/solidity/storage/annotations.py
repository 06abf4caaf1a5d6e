"""The `@custom:` tags in the comment above a declaration."""

from bisect import bisect_right

from sentry.solidity.program.symbols import File
from sentry.solidity.syntax import nodes
from sentry.support.lazy import pattern, remembered
from sentry.support.text import Text

_TAG = pattern(r"@custom:([\w-]+)[ \t]*([^\n@]*)")


def tags(file: File, node: nodes.Node) -> dict[str, str]:
    """The text after each tag, by its name. A tag that is repeated has all its texts."""
    comments = _comments(file.text)
    at, start = bisect_right(comments, (node.start, 0)), node.start
    while at and not file.text.data[comments[at - 1][1] : start].strip():
        at -= 1
        start = comments[at][0]
    found: dict[str, str] = {}
    for name, value in _TAG.findall(file.text.slice(start, node.start)):
        found[name] = f"{found.get(name, '')} {value.partition('*/')[0]}".strip()
    return found


def allows(file: File, node: nodes.Node, fault: str) -> bool:
    """Whether OpenZeppelin's `unsafe-allow` names this fault."""
    return fault in tags(file, node).get("oz-upgrades-unsafe-allow", "").split()


@remembered
def _comments(text: Text) -> list[tuple[int, int]]:
    return text.comments() if b"@custom:" in text.data else []
