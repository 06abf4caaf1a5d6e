"""Code as a list of tokens, without comments or layout."""

import re

from sentry.solidity.syntax import nodes
from sentry.support.lazy import pattern
from sentry.support.text import COMMENT, STRING, Text

_TOKEN = pattern(rf"{COMMENT}|({STRING}|[\w$]+|\S)", re.S)


def tokens(code: str) -> list[str]:
    return [token for token in _TOKEN.findall(code) if token]


def tokens_of(text: Text, node: nodes.Node) -> list[str]:
    return tokens(text.slice(node.start, node.end))


def names_in(code: str) -> set[str]:
    return {token for token in tokens(code) if token.isidentifier()}
