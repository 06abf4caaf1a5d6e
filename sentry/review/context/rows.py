"""A function as one row of compact code for each statement."""

import re
from itertools import pairwise
from typing import NamedTuple

from sentry.flow.trace.answers import remembered
from sentry.review.budget import estimate_tokens
from sentry.review.context.statements import statements
from sentry.review.excerpts import compact
from sentry.solidity.program.symbols import Function

_CLOSERS = re.compile(r"\}(?: ?[{}]| ?else| ?unchecked)*$")


class Row(NamedTuple):
    span: range  # empty for the braces after a statement, which are a row so that a diff shows where a block ends
    code: str


@remembered
def rows_of(function: Function) -> list[Row]:
    data, rows = function.file.text.data, []
    for start, end in pairwise([*(each.start for each in statements(function)), function.node.end]):
        code = compact(data[start:end])
        cut = found.start() if (found := _CLOSERS.search(code)) else len(code)
        rows += [Row(range(start, end), code[:cut].rstrip()), *[Row(range(0), code[cut:])] * bool(found)]
    return rows


@remembered
def code_of(function: Function) -> str:
    return compact(function.file.text.data[function.node.start : function.node.end])


@remembered
def size_of(function: Function) -> int:
    return estimate_tokens(code_of(function))
