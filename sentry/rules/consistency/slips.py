"""Constructs that compile, and do something other than they say."""

from collections.abc import Iterator

from sentry.findings import Severity
from sentry.rules.claims import Claim, doubt, written_kind
from sentry.rules.consistency.sides import code
from sentry.rules.consistency.written import slips
from sentry.rules.source import Source
from sentry.solidity.syntax import nodes


@written_kind("consistency/xor_for_power", "^ is used for a power", Severity.MEDIUM, "use **")
def xor_for_power(source: Source) -> Iterator[Claim]:
    """`2 ^ n` or `10 ^ n`, in the function or in a constant that it uses."""
    for at, scope, binary in slips.xors_for_powers(source):
        steps = [] if at is binary else [(source.declaration(scope, binary), "^ is exclusive or")]
        yield Claim(
            source.at(at), f"uses {code(source, at)}, where ^ is exclusive or and no power", "not a power", steps
        )


@written_kind(
    "consistency/reversed_shift",
    "A shift in assembly has its operands reversed",
    Severity.MEDIUM,
    "put the distance first",
    reads=(nodes.Assembly,),
)
def reversed_shift(source: Source) -> Iterator[Claim]:
    """`shr(value, 8)` for `shr(8, value)`."""
    for shift in slips.reversed_shifts(source):
        distance, shifted = (code(source, argument) for argument in shift.arguments)
        yield Claim(
            source.at(shift), f"shifts the number {shifted} by {distance} bits", "the distance comes first in Yul"
        )


@written_kind(
    "consistency/assembly_return",
    "return in assembly ends the caller too",
    Severity.MEDIUM,
    "assign the result and let the function end, or use leave",
    reads=(nodes.Call,),
)
def assembly_return(source: Source) -> Iterator[Claim]:
    """A call of an internal function that always ends the whole call, with more to do after it."""
    for call, callee, halt in slips.calls_that_never_return(source):
        says = f"never gets past {callee.function.name}(), whose return in assembly ends the whole call"
        yield Claim(source.at(call), says, "what follows never runs", [(callee.at(halt), "ends the call")])


@written_kind(
    "consistency/shadowed_state", "A variable hides a state variable", Severity.MEDIUM, "remove the second declaration"
)
def shadowed_state(source: Source) -> Iterator[Claim]:
    """A state variable that is declared again in an heir, or as a local that was meant as an assignment."""
    for use, own, hidden in slips.hidden_state(source):
        yield Claim(
            source.at(use),
            f"uses its own {own.name}, while {slips.owner_name(hidden)} goes on using another of that name",
            "not the base's variable",
            [(source.declaration(each.scope, each.node), "declared here") for each in (hidden, own)],
            doubt(no_loss_shown=not slips.is_used_by_base(source, hidden)),
        )
    for local, hidden in slips.hiding_locals(source):
        says = f"declares a local {hidden.name} and never reads it, so the state variable stays as it was"
        steps = [(source.declaration(hidden.scope, hidden.node), "the state variable")]
        yield Claim(source.at(local.stores[0]), says, "a new variable", steps)


@written_kind(
    "consistency/passed_by_value",
    "A function changes a copy of storage",
    Severity.MEDIUM,
    "declare the parameter storage",
    reads=(nodes.Call,),
)
def passed_by_value(source: Source) -> Iterator[Claim]:
    """An array or a struct in storage that is passed as a copy to a function that changes it and gives nothing back."""
    for argument, callee, change in slips.lost_changes(source):
        says = f"passes a copy of {code(source, argument)} to {callee.function.name}(), whose change is lost"
        yield Claim(source.at(argument), says, "copied to memory", [(callee.at(change), "changes only the copy")])


@written_kind(
    "consistency/direction_mark", "A character reverses how the code is shown", Severity.MEDIUM, "remove the character"
)
def direction_mark(source: Source) -> Iterator[Claim]:
    """One of Unicode's direction overrides, embeddings or isolates."""
    for mark in slips.direction_marks(source):
        says = "has a Unicode direction mark in or near it, so it can be shown otherwise than it compiles"
        yield Claim(source.at(mark), says, "an invisible character")
