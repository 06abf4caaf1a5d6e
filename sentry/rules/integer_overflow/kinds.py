"""A number leaves the range of its type."""

from collections.abc import Iterator

from sentry.facts.assumptions import takes_any_token
from sentry.facts.bounds import facts_about, is_capped, is_ordered
from sentry.facts.guards import Access, access, is_open
from sentry.facts.origins import is_input
from sentry.facts.tokens import Token, paid_out, token_of, transfers
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.contents import holds, parts_of
from sentry.flow.trace.events import Call, Compute, Event
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import arguments_behind
from sentry.flow.trace.values import ARGUMENT, CARRIED, NUMBER, RESULT, STORAGE, TIME, Value
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, in_project, kind, signals
from sentry.rules.integer_overflow import scales
from sentry.rules.integer_overflow.ranges import equated_with, is_small, is_verified, largest, stays_in_range
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names

_ETHER_BITS = 96  # all the Ether there is takes 87
_ROOM = 20  # bits above one whole unit: a type with fewer cannot hold a million


@kind(
    "integer_overflow/wraps",
    "Unchecked arithmetic can wrap",
    Severity.HIGH,
    "use checked arithmetic, or bound the operands first",
    needs="computations",
)
def wraps(trace: Trace) -> Iterator[Claim]:
    """Unchecked arithmetic that matters, on operands that no check keeps in range."""
    for compute in trace.computations:
        if compute.detail.checked or compute.operator not in ("+", "-", "*") or not compute.detail.type.is_integer:
            continue
        if compute.frame.function.file.is_dependency:
            continue  # a library's own `unchecked` is not the project's doing
        if not trace.flows_to(compute, "effect", "check", "result") or _cannot_wrap(trace, compute):
            continue
        if isinstance(compute.node, nodes.YulCall) and compute.frame.function.node.mutability == "pure":
            continue  # a helper that saturates or masks what has wrapped
        free = [value for value in (compute.left, compute.right) if _is_free(trace, compute, value)]
        if not free and compute.operator != "-":
            continue  # the contract's own figures seldom come near the maximum
        unconditional = (
            compute.operator == "-"
            and compute.left.number == 0
            and compute.detail.type.kind == "uint"
            and trace.flows_to(compute, "effect")
        )
        opted_out = compute.frame.function.file.version >= (0, 8)
        # Whoever writes `unchecked` has usually reasoned about it, so only a bare subtraction is an alert there.
        reasoned = opted_out and (compute.operator != "-" or any(_was_weighed(trace, compute, value) for value in free))
        effect = _is_booked(trace, compute) or (
            trace.flows_to(compute, "check") and trace.changes_state and compute.operator != "-"
        )
        certain = (
            free
            and effect
            and not reasoned
            and access(trace, compute) <= Access.HOLDER
            and compute.detail.type.kind == "uint"
        )
        if isinstance(compute.node, nodes.YulCall) and not certain:
            continue  # assembly wraps on purpose too often for a lead
        what = "below zero" if compute.operator == "-" else "past its type's maximum"
        yield Claim(
            compute,
            f"can wrap {wording.text(compute)} {what}",
            f"{wording.quoted(trace, free[0])} has no bound" if free else "not checked",
            lead=None
            if certain or (unconditional and opted_out and not compute.frame.function.is_view)
            else doubt(
                may_be_intended=reasoned, not_caller_controlled=not free, no_loss_shown=not effect, extreme_values=True
            ),
            severity=Severity.HIGH if is_open(trace, compute) else Severity.MEDIUM,
            signals=[
                compute.operator,
                *signals(
                    free=free,
                    opted_out=opted_out,
                    acted_on=trace.flows_to(compute, "effect"),
                    narrow=compute.detail.type.bits < 256,
                ),
            ],
        )


def _was_weighed(trace: Trace, compute: Compute, amount: Value) -> bool:
    """A check speaks of the amount, other than to compare it with what the entry held before it changed."""
    place = loaded_from(compute.left)
    return any(not (place and place.is_read_by(fact.right)) or fact.op == "!=" for fact in facts_about(trace, amount))


def _cannot_wrap(trace: Trace, compute: Compute) -> bool:
    left, right = compute.left, compute.right
    if is_verified(trace, compute) or stays_in_range(trace, compute):
        return True
    if compute.operator == "-":
        elapsed = left.op in ("timestamp", "number") and not right.comes_from(ARGUMENT)
        return (
            elapsed
            or _is_safely_taken_elsewhere(trace, compute)
            or (right.is_constant and is_small(left))
            or (left.number or 0) >= 2**96 - 1
            or is_ordered(trace, compute, right, left)
        )
    if (
        compute.operator == "+"
        and largest(compute.frame, left) + largest(compute.frame, right) < 2**compute.detail.type.bits
    ):
        return True
    if compute.detail.type.bits < 256 and not (left.is_constant or right.is_constant):
        return False
    if compute.operator == "+" and right.key in _checked_amounts(trace):
        return True  # the same amount enters a checked total
    return all(
        not value.comes_from(ARGUMENT) or is_small(value) or is_capped(trace, compute, value) for value in (left, right)
    )


def _is_safely_taken_elsewhere(trace: Trace, compute: Compute) -> bool:
    """The same amount leaves another figure that cannot go below zero, as a balance is part of a total."""
    place = loaded_from(compute.left)
    return any(
        c is not compute and not (place and place.is_read_by(c.left)) for c in _safe_subtractions(trace, compute.right)
    )


@remembered_by(lambda amount: (amount.key, amount.op))
def _safe_subtractions(trace: Trace, amount: Value) -> list[Compute]:
    """One for each entry that the amount is taken from."""
    subtractions = _subtractions(trace)[_in_any_round(trace, amount)]
    safe = (c for c in subtractions if c.detail.checked or is_ordered(trace, c, c.right, c.left))
    return list({c.left.data if c.left.op == "load" else c: c for c in safe}.values())


@remembered
def _subtractions(trace: Trace) -> dict[object, list[Compute]]:
    return grouped((_in_any_round(trace, c.right), c) for c in trace.computations if c.operator == "-")


def _in_any_round(trace: Trace, amount: Value) -> object:
    """Two loops over one list of arguments meet the same amounts."""
    return arguments_behind(trace, amount) if is_input(amount) and amount.depends_on(CARRIED) else amount.key


@remembered
def _checked_amounts(trace: Trace) -> set[int]:
    return {c.right.key for c in trace.computations if c.operator in ("+", "-") and c.detail.checked}


@kind(
    "integer_overflow/unsafe_cast",
    "A cast can cut a number short",
    Severity.MEDIUM,
    "use a checked cast, or bound the value first",
    needs="computations",
)
def unsafe_cast(trace: Trace) -> Iterator[Claim]:
    """A cast that can drop bits or flip the sign of a value that matters."""
    for cast in trace.computations:
        if (
            cast.operator != "cast"
            or cast.frame.function.file.is_dependency
            or not trace.flows_to(cast, "effect", "result")
            or stays_in_range(trace, cast)
            or _fits(trace, cast)
        ):
            continue
        value, wanted, source = cast.left, cast.detail.type, cast.detail.source
        narrows = wanted.bits < source.bits
        paid_in_full = narrows and any(not cast.feeds(amount) for amount in _amounts(trace).get(value.key, ()))
        flips = (
            wanted.kind == "int"
            and source.kind == "uint"
            and wanted.bits <= source.bits
            and is_input(value)
            and cast.value in _negated(trace)
            and not any(value.event.feeds(t.amount) for t in transfers(trace) if value.event and not t.is_outgoing)
        )
        recorded = trace.flows_to(cast, "storage")
        scale = scales.scale_of(trace, value) if narrows and value.op != "**" else None  # a power is just one unit
        cramped = scale and wanted.bits - scales.fewest_bits(scale) < _ROOM
        yield Claim(
            cast,
            f"casts {wording.quoted(trace, value)} to {wanted.name} with no check that it fits",
            "the sign can flip" if not narrows else "the high bits are dropped",
            lead=doubt(
                extreme_values=not ((paid_in_full and recorded and wanted.bits <= 128) or flips or cramped),
                privileged_caller=not (cramped or is_open(trace, cast)),
            ),
            signals=signals(
                narrows=narrows,
                recorded=recorded,
                given=is_input(value),
                paid_in_full=paid_in_full,
                computed=value.op in ("*", "/", "+", "-", "pure"),
            ),
        )


def _fits(trace: Trace, cast: Compute) -> bool:
    value, wanted, source = cast.left, cast.detail.type, cast.detail.source
    if (
        all(is_small(choice) and choice.op not in ("callvalue", "balance") for choice in value.choices())
        or value.op == "hash"
    ):
        return True
    if value.unpacked().op == "callvalue" and wanted.bits >= _ETHER_BITS:
        return True
    if value.comes_from(TIME, NUMBER) and value.op in ("+", "-", "/") and wanted.bits >= 32:
        return True
    if source.kind == "int" and wanted.bits >= source.bits:
        return (
            value.op == "negate"
            or value.comes_from(RESULT)
            or bool(facts_about(trace, value))
            or not value.comes_from(ARGUMENT, STORAGE)
        )
    if (
        wanted.bits > source.bits
        or (wanted.bits == 256 and not is_input(value))
        or wanted.bits <= 8
        or wanted.bits == 160
    ):
        return True
    compared = cast.is_among(equated_with(trace, value))
    return compared or is_capped(trace, cast, value) or (value.op == "cast" and bool(facts_about(trace, value)))


@remembered
def _amounts(trace: Trace) -> dict[int, list[Value]]:
    return grouped((transfer.amount.key, transfer.amount) for transfer in transfers(trace))


@remembered
def _negated(trace: Trace) -> set[Value]:
    values = [write.value for write in trace.writes] + [a for frame in trace.frames for a in frame.arguments]
    return {part.args[0] for part in parts_of(values) if part.op == "negate"}


@kind(
    "integer_overflow/needs_unchecked",
    "Arithmetic that must wrap reverts",
    Severity.MEDIUM,
    "do this subtraction in an unchecked block",
    needs="computations",
)
def needs_unchecked(trace: Trace) -> Iterator[Claim]:
    """Checked arithmetic on accumulators that are meant to wrap, or in a trick that works modulo 2 ** 256."""
    for compute in trace.computations:
        if not compute.detail.checked or compute.frame.function.file.version < (0, 8):
            continue
        if _is_modular(compute):
            yield Claim(
                compute, f"checks {wording.text(compute)}, which is meant to wrap", "reverts where it should wrap"
            )
        elif compute.operator == "-" and any(
            _accumulates(choice) for side in (compute.left, compute.right) for choice in side.choices()
        ):
            says = "subtracts accumulators that are meant to wrap, with checked arithmetic"
            yield Claim(
                compute, says, "reverts once the accumulator has wrapped", lead=doubt(set_up_only=trace.is_constructor)
            )


def _is_modular(compute: Compute) -> bool:
    """A step of Newton's method for an inverse, `2 - d * x`, as in a 512-bit `mulDiv` from before 0.8."""
    left, right = compute.left, compute.right
    is_step = compute.operator == "-" and left.number == 2 and right.op == "*"
    return is_step and compute.detail.type.kind == "uint" and any(factor.op == "^" for factor in right.args)


def _accumulates(value: Value) -> bool:
    place, source = loaded_from(value), (value.args[0] if value.op == "item" else value).event
    labels = [place.name] if place else [value.data] if value.op in ("field", "input") else []
    if isinstance(source, Call):
        returns = source.message.declaration.node.returns if source.message.declaration else []
        labels += [returns[value.data].name] if value.op == "item" and value.data < len(returns) else [source.name]
    return any(names.ACCUMULATOR_NAME.search(name) for name in labels)


@kind(
    "integer_overflow/reverts_on_underflow",
    "Checked arithmetic can revert on honest values",
    Severity.MEDIUM,
    "handle the case where the result does not fit",
    needs="computations",
)
def reverts_on_underflow(trace: Trace) -> Iterator[Claim]:
    """Checked arithmetic that is expected to fall below zero, or in a type that is too narrow."""
    for compute in trace.computations:
        left, right = compute.left, compute.right
        if compute.operator == "-":
            decimals = left.is_constant and isinstance(right.event, Call) and right.event.name == "decimals"
            if compute.detail.type.kind == "int":
                continue
            if compute.detail.checked and (expected := _expected_below_zero(trace, compute)):
                says = f"reverts when {wording.text(compute)} is negative, though it expects that case"
                yield Claim(compute, says, "unsigned and checked", [expected])
                continue
            if decimals and not is_ordered(trace, compute, right, left):
                many = takes_any_token(trace) and token_of(trace, right.event) >= Token.LISTED
                yield Claim(
                    compute,
                    f"cannot handle a token with more than {left.number} decimals",
                    "goes below zero",
                    lead=doubt(depends_on_token=not many),
                    severity=Severity.LOW,
                    signals=["decimals"],
                    choice=in_project("decimals"),
                )
        elif compute.operator == "*" and _outgrows_a_word(trace, compute):
            says = f"multiplies to a scale in {wording.text(compute)} at which a word holds only small values"
            yield Claim(compute, says, "overflows at an ordinary price", signals=["scale"])
        elif compute.operator == "*" and compute.detail.checked and 0 < compute.detail.type.bits < 256:
            if stays_in_range(trace, compute):
                continue
            says = f"multiplies in {compute.detail.type.name}, where the product may not fit"
            # A constant factor can leave room for only a part of the other operand's range.
            tight = compute.detail.type.bits <= 32 and any(
                (side.number or 0).bit_length() > compute.detail.type.bits - 8 for side in (left, right)
            )
            unbounded = _is_booked(trace, compute) and any(
                (loaded_from(side) or is_input(side)) and not is_capped(trace, compute, side) for side in (left, right)
            )
            if tight and unbounded:
                yield Claim(compute, says, "reverts before it is widened", signals=["narrow"])


def _outgrows_a_word(trace: Trace, product: Compute) -> bool:
    """As the square of a Q96 price does, times a wad. A `mulDiv` has 512 bits, and is no operator in the text."""
    scale = scales.scale_of(trace, product.value) if isinstance(product.node, nodes.Binary) else None
    return bool(scale and scale.twos and 256 - scales.fewest_bits(scale) < _ROOM and not product.value.is_constant)


def _is_free(trace: Trace, compute: Compute, value: Value) -> bool:
    """The caller picks it, nothing bounds it, and it can reach the far end of the range with little help."""
    other = compute.right if value is compute.left else compute.left
    needs_maximum = compute.operator == "+" and (other.is_constant or other.op in ("timestamp", "number"))
    place = loaded_from(other)
    own_allowance = compute.operator == "+" and place is not None and place.is_callers and len(place.keys) > 1
    return (
        is_input(value)
        and not is_small(value)
        and not own_allowance
        and not needs_maximum
        and value.key not in _paid_in(trace)
        and (
            not is_capped(trace, compute, value)
            or (compute.operator == "-" and not _was_weighed(trace, compute, value))
        )
    )


@remembered
def _paid_in(trace: Trace) -> set[int]:
    return {transfer.amount.key for transfer in transfers(trace) if not transfer.is_outgoing}


def _is_booked(trace: Trace, compute: Compute) -> bool:
    return trace.flows_to(compute, "storage") or compute.is_among(paid_out(trace))


def _expected_below_zero(trace: Trace, compute: Compute) -> tuple[Event, str] | None:
    """The difference is made signed, or the check before it also lets other cases through."""
    left, right = compute.left, compute.right
    if left.is_constant or right.is_constant or is_ordered(trace, compute, right, left):
        return _loose_check(trace, compute)
    cast = _made_signed(trace).get(compute.value)
    are_apart = all(side.op in ("load", "result", "item", "field", "input") for side in (left, right))
    is_free_to_fall = (
        are_apart
        and compute.value.comes_from(RESULT)
        and not compute.value.comes_from(TIME, NUMBER)
        and not holds(trace, right, left)
    )
    if cast and is_free_to_fall and not facts_about(trace, left) and cast.frame is compute.frame:
        return cast, "made signed only afterwards"
    return None


def _loose_check(trace: Trace, compute: Compute) -> tuple[Event, str] | None:
    about = [fact for fact in facts_about(trace, compute.left) if fact.left.key == compute.right.key]
    loose = len(about) == 1 and about[0].op == "<=" and about[0].check.condition.op == "||" and about[0].check.enforced
    alternatives = about[0].check.condition.args if loose else ()
    covers_it = all(each.op == "<=" and each.args[0].key == compute.right.key for each in alternatives)
    return (about[0].check, "passes if either is enough") if loose and covers_it else None


@remembered
def _made_signed(trace: Trace) -> dict[Value, Compute]:
    negated = {part.args[0] for part in parts_of(c.value for c in trace.computations) if part.op == "negate"}
    casts = (c for c in trace.computations if c.operator == "cast" and c.detail.type.kind == "int")
    return {cast.left: cast for cast in casts if cast.value not in negated and cast.value not in _negated(trace)}
