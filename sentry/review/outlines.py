"""A statement without the values that do not matter: `total = ...;`, `pay(to, ...);`."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sentry.review.excerpts import compact
from sentry.review.mentions import Path, mentions, overlap
from sentry.review.parts import Body, Part, called_name
from sentry.solidity import nodes as n

CUT = "..."

Cuts = frozenset[n.Expression]  # what is left out of a statement
WHOLE: Cuts = frozenset()

_SHORT_VALUE, _SHORT_ARGUMENT = 24, 12  # characters
_CUTS_IN_A_ROW = re.compile(r"\.\.\.(?:, ?\.\.\.)+")


class Wanted(NamedTuple):
    """For each parameter of a callee."""

    shown: list[bool]  # its slice mentions it
    traced: list[bool]  # its cited code depends on it


def text_of(body: Body, part: Part, cuts: Cuts) -> str:
    if not cuts:
        return part.code
    data, at, pieces = body.function.file.text.data, part.node.start, []
    for cut in sorted(cuts, key=lambda each: each.start):
        pieces.append(data[at : cut.start])
        at = cut.end
    return _CUTS_IN_A_ROW.sub(CUT, compact(CUT.encode().join((*pieces, data[at : part.node.end]))))


def outline(body: Body, part: Part, callers: Collection[Path] | None) -> Cuts:
    """Leaves what is written or called. With `callers`, also who pays and who is paid."""
    value = _value(part)
    if value is None:
        return WHOLE

    def matters(expression: n.Expression, longest: int) -> bool:
        found = mentions([expression])
        short = expression.end - expression.start <= longest
        return short or body.may_act(found.calls) or overlap(found.reads, callers or ())

    if isinstance(value, n.Call) and (part.role == "act" or body.may_act(part.calls)):
        return frozenset(each for each in value.arguments if not matters(each, _SHORT_ARGUMENT if callers else 0))
    return WHOLE if part.role == "act" or matters(value, _SHORT_VALUE) else frozenset([value])


def passed_on(part: Part, callees: Mapping[str, Wanted]) -> tuple[Cuts, list[n.Expression]]:
    """For a statement that calls one of `callees`: what can go, and the arguments to follow back."""
    cuts: set[n.Expression] = set()
    traced: list[n.Expression] = []
    for call in part.call_nodes:
        if not (wanted := callees.get(called_name(call))):
            continue
        arguments = call.arguments
        if isinstance(call.callee, n.Member) and len(wanted.shown) == len(arguments) + 1:
            arguments = [call.callee.base, *arguments]  # using ... for
        if call.names or len(arguments) != len(wanted.shown):
            traced += arguments
            continue
        for argument, shown, needed in zip(arguments, *wanted, strict=True):
            if needed:
                traced.append(argument)
            elif not shown and argument in call.arguments and mentions([argument]).calls.isdisjoint(callees):
                cuts.add(argument)
    return frozenset(cuts if _value(part) else ()), traced


def _value(part: Part) -> n.Expression | None:
    node = part.node
    if isinstance(node, n.Return | n.Declaration):
        return node.value
    if isinstance(node, n.ExpressionStatement):
        if isinstance(node.expression, n.Assignment):
            return node.expression.value
        return node.expression if isinstance(node.expression, n.Call) and part.role == "act" else None
    return None
