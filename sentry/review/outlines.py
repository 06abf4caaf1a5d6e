"""A statement without the values that do not matter: `total = ...;`, `pay(to, ...);`."""

import re
from collections.abc import Collection, Mapping, Sequence

from sentry.review.excerpts import compact
from sentry.review.mentions import CALLER, Path, mentions, overlap
from sentry.review.parts import Body, Part, called_name, moves_value
from sentry.solidity import nodes as n

CUT = "..."

Wanted = Sequence[bool]  # for each parameter of a callee, whether the cited code depends on it
Cuts = frozenset[n.Expression]  # what is left out of a statement
WHOLE: Cuts = frozenset()

_SHORT_VALUE, _SHORT_ARGUMENT = 24, 12  # characters
_CUTS_IN_A_ROW = re.compile(r"\.\.\.(?:, ?\.\.\.)+")


def text_of(body: Body, part: Part, cuts: Cuts) -> str:
    if not cuts:
        return part.code
    data, at, pieces = body.function.file.text.data, part.node.start, []
    for cut in sorted(cuts, key=lambda each: each.start):
        pieces.append(data[at : cut.start])
        at = cut.end
    return _CUTS_IN_A_ROW.sub(CUT, compact(CUT.encode().join((*pieces, data[at : part.node.end]))))


def outline(body: Body, part: Part, callers: Collection[Path] | None, calls_count: bool = False) -> Cuts:
    """Leaves what is written or called. With `callers`, also who pays and who is paid."""
    value = _value(part)
    if value is None:
        return WHOLE

    def matters(expression: n.Expression, longest: int) -> bool:
        found = mentions([expression])
        short = expression.end - expression.start <= longest
        return short or body.may_act(found.calls) or overlap(found.reads, callers or ())

    if isinstance(value, n.Call) and (
        part.role == "act" or calls_count or body.calls_out(part) or body.may_act([called_name(value)])
    ):
        # Accounts come before the amount.
        arguments = value.arguments[-1:] if callers and moves_value([called_name(value)]) else value.arguments
        return frozenset(each for each in arguments if not matters(each, _SHORT_ARGUMENT if callers else 0))
    return WHOLE if part.role == "act" or matters(value, _SHORT_VALUE) else frozenset([value])


def passed_on(part: Part, callees: Mapping[str, Wanted]) -> tuple[Cuts, list[n.Expression]]:
    """For a statement that calls one of `callees`: what can go, and the arguments to follow back."""
    cuts: set[n.Expression] = set()
    traced: list[n.Expression] = []
    for call in part.call_nodes:
        if (wanted := callees.get(called_name(call))) is None:
            continue
        arguments = call.arguments
        if isinstance(call.callee, n.Member) and len(wanted) == len(arguments) + 1:
            arguments = [call.callee.base, *arguments]  # using ... for
        if call.names or len(arguments) != len(wanted):
            traced += arguments
            continue
        for argument, needed in zip(arguments, wanted, strict=True):
            if needed:
                traced.append(argument)
            elif argument in call.arguments and not _tells(argument, callees):
                cuts.add(argument)
    return frozenset(cuts if _value(part) else ()), traced


def _tells(argument: n.Expression, callees: Collection[str]) -> bool:
    """A flag chooses the callee's path, and being the caller is what makes a check on a parameter a guard."""
    found = mentions([argument])
    return isinstance(argument, n.Boolean) or found.reads == {CALLER} or not found.calls.isdisjoint(callees)


def _value(part: Part) -> n.Expression | None:
    node = part.node
    if isinstance(node, n.Return | n.Declaration):
        return node.value
    if isinstance(node, n.ExpressionStatement):
        if isinstance(node.expression, n.Assignment):
            return node.expression.value
        return node.expression if isinstance(node.expression, n.Call) and part.role == "act" else None
    return None
