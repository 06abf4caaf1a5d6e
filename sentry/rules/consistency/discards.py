"""A value is worked out or asked for, and then left unused."""

from collections.abc import Iterator

from sentry.findings import Severity
from sentry.rules.claims import Claim, doubt, written_kind
from sentry.rules.consistency.sides import code
from sentry.rules.consistency.written import discards, returns, slips
from sentry.rules.source import Source
from sentry.solidity.syntax import nodes


@written_kind(
    "consistency/unused_value",
    "A computed value is never used",
    Severity.MEDIUM,
    "use it, or remove it",
    reads=(nodes.Declaration, nodes.Assignment, nodes.ExpressionStatement),
)
def unused_value(source: Source) -> Iterator[Claim]:
    """A local that is set and not read again, a statement without effect, or an answer that is passed over."""
    hiding = [local for local, _ in slips.hiding_locals(source)]
    for local, store, replacement in discards.dead_stores(source):
        if discards.keeps_a_sibling(source, store) or discards.is_outcome(store) or local in hiding:
            continue
        name = local.variable.name
        other = (replacement, "replaced here") if replacement else (local.variable, "declared here")
        yield Claim(
            source.at(store),
            f"sets {name}, and {'replaces it unread' if replacement else 'never reads that value'}",
            "this value is lost",
            [(source.at(other[0]), other[1])] if replacement or isinstance(store, nodes.Assignment) else [],
            doubt(no_loss_shown=not discards.is_correction(source, local, store)),
        )
    for expression, callee in discards.idle_statements(source):
        if not (callee and discards.may_refuse(source, callee)):
            yield Claim(
                source.at(expression),
                f"works out {code(source, expression)} and drops it",
                "this changes nothing",
                [(source.declaration(callee.scope, callee.node), "it only gives a result")] if callee else [],
            )
    for call, callee, asked in discards.dropped_amounts(source):
        yield Claim(
            source.at(call),
            f"drops the amount that {callee.name}() answers with, and goes on with {code(source, asked)}",
            "the real amount can differ",
            [(source.declaration(callee.scope, callee.node), "it gives an amount")],
            lead="depends_on_other_contract",
        )


@written_kind(
    "consistency/unused_parameter", "A named account is ignored", Severity.MEDIUM, "use it in place of the caller"
)
def unused_parameter(source: Source) -> Iterator[Claim]:
    """An account that the body passes over for the caller."""
    node = source.function.node
    for local in discards.unused_parameters(source) if not (node.virtual or discards.is_callback(source)) else ():
        is_meant = not node.overrides or discards.is_account_or_amount(source, local)
        if is_meant and discards.is_passed_over_for_caller(source, local):
            says = f"never uses its parameter {local.variable.name}"
            yield Claim(source.at(local.variable), says, "callers expect it to count")


@written_kind(
    "consistency/unset_result", "A path leaves the result unset", Severity.MEDIUM, "return a value on every path"
)
def unset_result(source: Source) -> Iterator[Claim]:
    """A function that ends without setting its result, on all paths or on one that does the work."""
    if not (unset := returns.unset_result(source)) or returns.only_refuses(source):
        return
    result = unset.result.variable
    what = result.name or "its result"
    if not unset.setter:
        if not returns.sets_any(source) and returns.is_relied_on(source):
            says, steps = (
                f"never sets {what}, so callers always get zero",
                [(source.at(unset.last), "the function ends here")],
            )
            yield Claim(source.at(result), says, "always the default", steps)
    elif (default := returns.spells_out_default(source)) and returns.is_call(unset.last):
        steps = [
            (source.at(unset.setter), "this path sets it"),
            (source.at(default), "the default has a path of its own"),
        ]
        yield Claim(
            source.at(unset.last),
            f"does its work on one path and leaves {what} unset",
            "then it ends with the default",
            steps,
        )


@written_kind(
    "consistency/unset_local",
    "A local is used and never set",
    Severity.MEDIUM,
    "set it before it is used",
    reads=(nodes.Declaration,),
)
def unset_local(source: Source) -> Iterator[Claim]:
    """A flag, a factor, a contract or an array that keeps its default, though the function relies on it."""
    for local, read in discards.unset_locals(source):
        says = f"relies on {local.variable.name}, which it never sets"
        yield Claim(
            source.at(read), says, "always the default", [(source.at(local.variable), "declared with no value")]
        )
