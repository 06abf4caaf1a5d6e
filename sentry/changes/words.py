"""Code as a list of tokens, without comments or layout."""

import re
from difflib import SequenceMatcher

from sentry.solidity.program.symbols import File
from sentry.solidity.syntax import nodes
from sentry.support.lazy import pattern
from sentry.support.text import COMMENT, STRING

_TOKEN = pattern(rf"{COMMENT}|({STRING}|[\w$]+|\S)", re.S)


def tokens(code: str) -> list[str]:
    return [token for token in _TOKEN.findall(code) if token]


def tokens_of(file: File, node: nodes.Node) -> list[str]:
    return tokens(file.text.slice(node.start, node.end))


def names_in(code: str) -> set[str]:
    return {token for token in tokens(code) if token.isidentifier()}


def likeness(one: list[str], other: list[str]) -> float:
    """From 0 to 1: the share of their tokens that two pieces of code have in common."""
    return SequenceMatcher(None, one, other, autojunk=False).quick_ratio()
