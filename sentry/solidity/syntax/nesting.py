"""Refuse text that is past a limit, before any time goes into parsing it."""

import re
from itertools import accumulate

from sentry.support.limits import MAX_IMPORTS, MAX_NESTING, MAX_TOKENS, TOO_DEEP, TOO_MANY_IMPORTS, TOO_MUCH_CODE
from sentry.support.sources import UnreadableError
from sentry.support.text import COMMENT_OR_STRING

_STEPS = bytes(1 if byte in b"([{" else 255 if byte in b")]}" else 0 for byte in range(256))
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"([{}])")
_NOT_CHAINING = bytes(byte for byte in range(256) if byte not in b"+-*/%&|^<>=!~?.([;{},")
_KINDS = re.sub(rb"[^w ]", b".", re.sub(rb"\s", b" ", re.sub(rb"[\w$]", b"w", bytes(range(256)))))
# One term can bring several marks, as in `a && b[i].c()`.
_MARKS_PER_LEVEL = 8


def refuse_early(data: bytes) -> None:
    """A rough test on bytes, for files large enough to make the parser wait. `parse` makes the exact one."""
    code, literals = COMMENT_OR_STRING.subn(b"", data)
    steps = memoryview(code.translate(_STEPS, _NOT_BRACKETS)).cast("b")
    longest_chain = max(map(len, re.split(rb"[;{},]+", code.translate(None, _NOT_CHAINING))))
    if max(accumulate(steps), default=0) > MAX_NESTING or longest_chain > MAX_NESTING * _MARKS_PER_LEVEL:
        raise UnreadableError(TOO_DEEP)
    if code.count(b"import") > MAX_IMPORTS and len(re.findall(rb"\bimport\b", code)) > MAX_IMPORTS:
        raise UnreadableError(TOO_MANY_IMPORTS)
    if code.count(b"else") > MAX_NESTING and _longest_else_chain(code) > MAX_NESTING:
        raise UnreadableError(TOO_DEEP)
    if literals + _tokens_in(code) > MAX_TOKENS:
        raise UnreadableError(TOO_MUCH_CODE)


def _tokens_in(code: bytes) -> int:
    """Each word, and each character of punctuation."""
    kinds = code.translate(_KINDS)
    return kinds.count(b".") + kinds.count(b" w") + kinds.count(b".w")


def _longest_else_chain(code: bytes) -> int:
    chains, longest = [0], 0  # one running count for each open brace
    for match in re.finditer(rb"[{}]|\belse\s+if\b|\bif\b", code):
        word = match[0]
        if word == b"{":
            chains.append(0)
        elif word == b"}":
            if len(chains) > 1:
                chains.pop()
        else:
            chains[-1] = 0 if word == b"if" else chains[-1] + 1
            longest = max(longest, chains[-1])
            if longest > MAX_NESTING:
                break
    return longest
