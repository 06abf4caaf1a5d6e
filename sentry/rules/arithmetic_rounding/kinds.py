"""Integer division loses more than it should, or in the wrong party's favour."""

from collections.abc import Iterator

from sentry.facts.bounds import facts_about, is_nonzero
from sentry.facts.guards import is_open
from sentry.facts.initializers import runs_once
from sentry.facts.markets import factors, rate_reads, ratios
from sentry.facts.origins import Writer, who_writes
from sentry.facts.shares import can_be_empty, seeding, share_issues
from sentry.facts.tokens import own_balances, transfers
from sentry.findings import Severity, Tier
from sentry.flow.trace.answers import per_expression, remembered
from sentry.flow.trace.contents import holds, parts_of
from sentry.flow.trace.events import Call, Compute
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import calls_named, stored_keys
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, CARRIED, NUMBER, RESULT, TIME, Value
from sentry.rules import wording
from sentry.rules.arithmetic_rounding.roundings import drained_by_rounding, is_streamed, rounded_up_gains
from sentry.rules.claims import Claim, doubt, kind, signals
from sentry.solidity.tables import names

_SCALE = 10**6  # a factor this large is there to keep precision


def _matters(trace: Trace, compute: Compute) -> bool:
    return trace.flows_to(compute, "effect", "result")


@kind(
    "arithmetic_rounding/divide_before_multiply",
    "A quotient is multiplied",
    Severity.MEDIUM,
    "multiply first and divide last",
    needs="computations",
)
def divide_before_multiply(trace: Trace) -> Iterator[Claim]:
    """A rounded quotient that is multiplied on its way to an effect or a result."""
    for product in trace.computations:
        if product.operator != "*" or not _matters(trace, product):
            continue
        for quotient, factor in ((product.left, product.right), (product.right, product.left)):
            division = quotient.event
            if quotient.op != "/" or not isinstance(division, Compute) or _is_exact(trace, division, factor):
                continue
            dividend, divisor = division.left, division.right
            claim = Claim(
                product,
                f"multiplies the rounded result of {wording.division(division, product)}",
                "multiplies what was lost as well",
                [(division, "rounds down here")],
                within=[division],
                lead=doubt(
                    may_be_intended=_is_deliberate(dividend, divisor)
                    or _is_kept_as_rate(division)
                    or _is_rate(trace, quotient, factor),
                    bounded=divisor.is_constant and (factor.number or _SCALE) < _SCALE,  # it loses a few wei
                    no_loss_shown=product.value
                    in _dividends(trace),  # the top of a fraction can as well shrink the loss
                    unknown_caller=not (trace.is_entry or trace.is_constructor),
                ),
                signals=signals(
                    chained=dividend.op == "*", fixed_divisor=divisor.is_constant, unit=(divisor.number or 0) >= _SCALE
                ),
            )
            if divisor.key in [part.key for part in factors(factor)]:
                lead = None if claim.lead == "bounded" else claim.lead
                yield claim._replace(rejected="it rounds to a multiple of the divisor", lead=lead)
            elif not (_is_scaled(dividend) or _starts_huge(trace, dividend)):
                yield claim


def _is_kept_as_rate(division: Compute) -> bool:
    """The quotient is a field of the result itself, and the product has to agree with it."""
    parts = parts_of(division.frame.results)
    return any(part.op == "with" and part.args[1].key == division.value.key for part in parts)


def _is_rate(trace: Trace, quotient: Value, factor: Value) -> bool:
    """A rate for each second of a fixed period, or a quotient of two settings that are fixed at deployment."""
    places = [loaded_from(side) for side in quotient.args]
    fixed = all(place and who_writes(trace.deployment, place) <= Writer.CONSTRUCTOR for place in places)
    return fixed or (quotient.args[1].is_constant and factor.comes_from(TIME, NUMBER))


def _starts_huge(trace: Trace, dividend: Value) -> bool:
    """A variable that is set up near the largest number, so as to serve as a scale."""
    places = filter(None, map(loaded_from, dividend.choices()))
    starts = (
        w.value for place in places for t, w in trace.deployment.writes_to(place) if t.is_constructor or runs_once(t)
    )
    return any(part.op == "~" or (part.number or 0) >= 2**128 for part in parts_of(starts))


def _is_scaled(dividend: Value) -> bool:
    """Also through a sum, as when the last round's error is added back."""
    terms = dividend.args if dividend.op == "+" else (dividend,)
    return any((part.number or 0) >= _SCALE or part.op in ("**", "<<") for term in terms for part in factors(term))


def _is_exact(trace: Trace, division: Compute, factor: Value) -> bool:
    """Constants, rounding up, or a division whose remainder is dealt with."""
    if division.detail.rounds_up or factor.number == 1 or division.value.comes_from(CARRIED):
        return True
    operands = division.left.key, division.right.key
    if division.left.op in ("+", "-") and holds(trace, division.left, division.right):
        return True  # (a + b - 1) / b
    if division.left.op == "+" and division.left.args[1].number == (division.right.number or 0) - 1:
        return True
    return operands in _remainders(trace)


@remembered
def _remainders(trace: Trace) -> set[tuple[int, int]]:
    return {(compute.left.key, compute.right.key) for compute in trace.computations if compute.operator == "%"}


@kind(
    "arithmetic_rounding/share_inflation",
    "The first depositor can inflate the price of a share",
    Severity.HIGH,
    "add virtual shares and assets, or lock dead shares in the first deposit",
    needs="computations",
)
def share_inflation(trace: Trace) -> Iterator[Claim]:
    """Shares that are priced by a ratio which the first depositor can raise with a gift."""
    yield from _conversions(trace)
    for issue in share_issues(trace):
        ratio = issue.ratio
        steps = [(issue.first_deposit.check, "the first deposit sets the price")]
        claim = Claim(
            ratio,
            "prices shares so that a first depositor's gift can round later deposits down to nothing",
            "rounds down to zero once a share is dear",
            [
                *steps,
                *([(issue.assets, "a gift raises this")] if issue.assets else []),
                (issue.mint, "shares are issued here"),
            ],
            lead=doubt(
                not_caller_controlled=not issue.assets,
                unknown_caller=not trace.is_entry,
                no_loss_shown=not _takes_deposit(trace),
            ),
            severity=Severity.HIGH if is_open(trace, ratio) else Severity.MEDIUM,
            within=[issue.mint, *([issue.assets] if issue.assets else [])],
            signals=signals(donatable=issue.assets),
            facts={"supply": wording.named(trace, issue.supply), "ratio": f"{ratio.node.start}:{ratio.node.end}"},
        )
        yield claim._replace(rejected=seeding(trace, issue))


@kind(
    "arithmetic_rounding/rounding_direction",
    "Rounding favours the user",
    Severity.MEDIUM,
    "round up what the user pays or gives up",
    Tier.LEAD,
    needs="computations",
)
def rounding_direction(trace: Trace) -> Iterator[Claim]:
    """A division that rounds down what the user has to pay or give up, or rounds up what the user gets."""
    charged = [transfer.amount for transfer in transfers(trace) if transfer.is_incoming]
    if any(transfer.is_outgoing and transfer.amount.op == "input" for transfer in transfers(trace)):
        charged += [write.taken for write in trace.writes if write.place.is_callers and write.taken]
    standard = trace.function.name in names.MUST_ROUND_UP
    amounts = {
        choice for amount in (*charged, *(trace.root.results if standard else ())) for choice in amount.choices()
    }
    for ratio in ratios(trace):
        if ratio.value in amounts and ratio.depends_on(ARGUMENT) and not _is_exact(trace, ratio, ratio.right):
            claim = Claim(
                ratio, "rounds down what the user has to give", "rounds in the user's favour", lead="no_loss_shown"
            )
            if standard:
                yield claim._replace(lead=None, frame=trace.root, signals=["standard"])
            elif payout := drained_by_rounding(trace, ratio):
                says = "pays out the amount that was asked for, and rounds down the shares that this costs"
                yield claim._replace(says=says, lead=None, steps=[(payout, "the exact amount leaves")], within=[payout])
            else:
                yield claim
    for ratio, gain in rounded_up_gains(trace):
        steps = [(gain, "the caller gets it")] if gain else []
        says = "rounds up what the user gets"
        yield Claim(ratio, says, "rounds in the user's favour", steps, frame=None if gain else trace.root)


@kind(
    "arithmetic_rounding/rounds_to_zero",
    "A quotient can round to zero",
    Severity.MEDIUM,
    "scale the dividend up first",
    Tier.LEAD,
    needs="computations",
)
def rounds_to_zero(trace: Trace) -> Iterator[Claim]:
    """An unscaled quotient that is booked, so that small amounts vanish."""
    if not ratios(trace):
        return
    terms = {term for write in trace.writes if write.value.op == "+" for term in write.value.args}
    for ratio in ratios(trace):
        stored = ratio.value.key in stored_keys(trace) or ratio.value in terms
        if stored and ratio.left.op != "*" and not ratio.left.is_constant and not ratio.left.comes_from(TIME, NUMBER):
            yield Claim(
                ratio,
                f"stores {wording.text(ratio)} with no scale",
                "is zero when the divisor is larger",
                lead=doubt(extreme_values=not is_streamed(trace, ratio)),
            )
        elif (
            trace.flows_to(ratio, "effect")
            and not _is_scaled(ratio.left)
            and not ratio.detail.rounds_up
            and ratio.left.comes_from(ARGUMENT, TIME)
        ):
            says = f"books {wording.text(ratio)}, which a small amount or a short time rounds to nothing"
            yield Claim(ratio, says, "many small calls lose it all", lead="extreme_values", signals=["share"])


@kind(
    "arithmetic_rounding/decimals_mismatch",
    "A token's decimals are assumed",
    Severity.MEDIUM,
    "scale by the token's decimals()",
    Tier.LEAD,
    needs="computations",
)
def decimals_mismatch(trace: Trace) -> Iterator[Claim]:
    """An amount that is scaled by `decimals()` itself, or taken to have 18 of them."""
    for compute in trace.computations:
        if compute.operator not in ("*", "/") or not _matters(trace, compute):
            continue
        for one, other in ((compute.left, compute.right), (compute.right, compute.left)):
            if (
                isinstance(one.event, Call)
                and one.op == "result"
                and one.event.name == "decimals"
                and not other.is_constant
            ):
                says = "scales by decimals() itself, not by ten to that power"
                yield Claim(compute, says, "this is 18, not 1e18", signals=["no_power"])
            elif compute.frame.function.in_library and compute.frame.function.node.mutability == "pure":
                continue  # a fixed-point product, whose other operand has the scale
            elif one.number == 10**18 and other.comes_from(RESULT) and not calls_named(trace, "decimals"):
                priced = other.depends_on(rate_reads(trace))
                if priced or other.depends_on(own_balances(trace)):
                    yield Claim(
                        compute,
                        "takes another contract's amount to have 18 decimals",
                        "a fixed scale",
                        lead="depends_on_token",
                        signals=signals(priced=priced),
                    )


@kind(
    "arithmetic_rounding/division_by_zero",
    "A divisor can be zero",
    Severity.MEDIUM,
    "handle the case where it is zero",
    Tier.LEAD,
    needs="computations",
)
def division_by_zero(trace: Trace) -> Iterator[Claim]:
    """A division by a total that withdrawals can empty, with no test for zero."""
    for ratio in ratios(trace) if trace.is_entry else ():
        if can_be_empty(trace, ratio.right) and not is_nonzero(trace, ratio, ratio.right):
            yield Claim(
                ratio,
                f"divides by {wording.quoted(trace, ratio.right)}, which can fall to zero",
                "reverts when it is empty",
                lead="extreme_values",
            )


def _is_deliberate(dividend: Value, divisor: Value) -> bool:
    """Fixed-point arithmetic, whole periods of time, halving or bit tricks: some loss is accepted."""
    unit = divisor.op == "**" or ((divisor.number or 0) >= _SCALE and str(divisor.number).strip("0") == "1")
    shaped = any(choice.op in ("*", "~", "&", "pure", "cast") for choice in dividend.choices()) or (
        dividend.op == "/" and not divisor.is_constant
    )
    fixed_point = dividend.op == "/" and (dividend.args[1].number or 0) >= _SCALE
    return unit or shaped or fixed_point or dividend.comes_from(TIME, NUMBER) or (divisor.number or 9) <= 4


@remembered
def _takes_deposit(trace: Trace) -> bool:
    """Shares that are minted as a fee come after the first deposit."""
    return (
        trace.flows_to(CALLVALUE, "anything")
        or any(not transfer.is_outgoing for transfer in transfers(trace))
        or (
            not trace.actions
            and any(
                holds(trace, write.value, given.value)
                for write in trace.writes
                for given in trace.inputs
                if is_open(trace, write)
            )
        )
    )


def _conversions(trace: Trace) -> Iterator[Claim]:
    """The same arithmetic in a view, whose caller is another contract."""
    for ratio in ratios(trace) if trace.is_entry and not trace.changes_state else ():
        supplies = [
            part for part in (*factors(ratio.left), ratio.right) if "supply" in wording.named(trace, part).lower()
        ]
        if trace.flows_to(ratio, "result") and any(_is_tested_for_zero(trace, part) for part in supplies):
            says = "prices a share by a ratio that the first depositor sets"
            yield Claim(ratio, says, "has no virtual shares", lead="unknown_caller", signals=["view"])


@per_expression
def _is_tested_for_zero(trace: Trace, value: Value) -> bool:
    return any(fact.right.number == 0 for fact in facts_about(trace, value))


@remembered
def _dividends(trace: Trace) -> set[Value]:
    return {compute.left for compute in trace.computations if compute.operator == "/"}
