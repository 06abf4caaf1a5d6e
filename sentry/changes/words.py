"""Code as a list of tokens, without comments or layout."""

import re

from sentry.program.symbols import File
from sentry.solidity import nodes
from sentry.solidity.text import COMMENT, STRING
from sentry.support.lazy import pattern

_TOKEN = pattern(rf"{COMMENT}|({STRING}|[\w$]+|\S)", re.S)


def tokens(code: str) -> list[str]:
    return [token for token in _TOKEN.findall(code) if token]


def tokens_of(file: File, node: nodes.Node) -> list[str]:
    return tokens(file.text.slice(node.start, node.end))


def names_in(code: str) -> set[str]:
    return {token for token in tokens(code) if token.isidentifier()}
