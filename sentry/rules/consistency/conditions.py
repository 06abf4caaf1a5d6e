"""Conditions that decide nothing, and loops that miss by one."""

from collections.abc import Iterator

from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, also_written, doubt, kind, written_kind
from sentry.rules.consistency.sides import code
from sentry.rules.consistency.traced import contradictions, phases
from sentry.rules.consistency.traced.amounts import exact_allowances
from sentry.rules.consistency.written import loops, slips
from sentry.rules.source import Source
from sentry.solidity.syntax import nodes


def _outcome(holds: bool) -> str:
    return "always holds" if holds else "can never hold"


@kind(
    "consistency/fixed_condition",
    "A condition can never hold, or always does",
    Severity.MEDIUM,
    "test what was meant",
    needs="checks",
)
def fixed_condition(trace: Trace) -> Iterator[Claim]:
    """Parts that exclude each other, a lock that is taken twice, or an allowance that must be spent to the last."""
    for check, holds in contradictions.clashes(trace):
        yield Claim(check, f"tests {wording.text(check)}, which {_outcome(holds)}", "one value cannot be both")
    for check, write in contradictions.refuted_requirements(trace):
        says = f"requires {write.place.name} to be as it was, after it has changed that itself"
        yield Claim(check, says, "always reverts here", [(write, "changed here")], frame=trace.root)
    for first, second in contradictions.opposed_requirements(trace):
        says = "requires one thing and then its opposite, so it always reverts"
        yield Claim(second, says, "the opposite", [(first, "required first")], within=[first], frame=trace.root)
    for wide, narrow in contradictions.shut_out_callers(trace):
        says = "admits two callers in one check, and only one of them in another"
        yield Claim(narrow, says, "shuts the other out", [(wide, "admits both")], frame=trace.root)
    for check, use in exact_allowances(trace):
        says = f"reverts unless {wording.called(use)} has spent its whole allowance"
        yield Claim(check, says, "a remainder stops it", [(use, "may spend less")], "depends_on_other_contract")


@also_written("consistency/fixed_condition", reads=(nodes.Binary, nodes.Boolean))
def fixed_condition_in_text(source: Source) -> Iterator[Claim]:
    """A value that is compared with itself or with the end of its type's range, or a literal that decides."""
    for binary in slips.self_comparisons(source):
        yield Claim(source.at(binary), f"compares {code(source, binary.left)} with itself", "the same on both sides")
    for binary, holds, declared in slips.range_tests(source):
        says = f"tests {code(source, binary)}, which {_outcome(holds)} for a {declared.name}"
        yield Claim(source.at(binary), says, "the type decides", lead="no_loss_shown", severity=Severity.LOW)
    for node, holds in slips.fixed_operands(source):
        says = f"tests {code(source, node)}, which {_outcome(holds)}"
        yield Claim(
            source.at(node),
            says,
            "the literal decides",
            lead=doubt(may_be_intended=not slips.is_operation(node)),
            severity=Severity.LOW,
        )


@written_kind(
    "consistency/off_by_one",
    "A loop's counter misses by one",
    Severity.MEDIUM,
    "mend the loop's bounds or its step",
    reads=(nodes.Loop,),
)
def off_by_one(source: Source) -> Iterator[Claim]:
    """A counter that passes an array's end, falls below zero or is not moved on."""
    for counted in loops.counted_loops(source).values():
        head = [(source.at(counted.loop), "the loop's bounds")]
        if use := loops.element_past_end(source, counted):
            yield Claim(source.at(use), f"reads {code(source, use)} at the array's length", "one past the end", head)
        elif loops.counts_below_zero(source, counted):
            says = f"loops while {code(source, counted.test)}, which always holds for an unsigned counter"
            yield Claim(
                source.at(counted.test),
                says,
                "it underflows after zero",
                lead=doubt(may_be_intended=loops.can_leave(source, counted)),
            )
        elif found := loops.skipped_step(source, counted):
            says = "continues without moving its counter, so the loop never ends"
            yield Claim(source.at(found[0]), says, "the same round again", [(source.at(found[1]), "this is skipped")])


@kind(
    "consistency/phase_overlap",
    "Two phases share their boundary second",
    Severity.LOW,
    "make one of the two comparisons strict",
    needs="checks",
)
def phase_overlap(trace: Trace) -> Iterator[Claim]:
    """`now >= end` for a settlement, and `now <= end` for a function that changes what is settled."""
    for opening, other, closing in phases.overlaps(trace):
        says = f"can settle in the very second in which {wording.function(other)} can still follow it"
        yield Claim(opening.check, says, "holds at the boundary", [(closing.check, "and so does this")])
