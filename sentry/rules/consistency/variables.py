"""The right operation, on the wrong variable."""

from collections.abc import Iterator

from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, also_written, doubt, kind, written_kind
from sentry.rules.consistency.sides import code
from sentry.rules.consistency.traced import amounts, records
from sentry.rules.consistency.written import arguments, loops
from sentry.rules.source import Source
from sentry.solidity.syntax import nodes


@kind(
    "consistency/wrong_account",
    "One step is taken for another account than the rest",
    Severity.MEDIUM,
    "use the same account throughout",
    needs="writes",
)
def wrong_account(trace: Trace) -> Iterator[Claim]:
    """One account's entry changes on the strength of another's."""
    for write, read in records.crossed_entries(trace):
        says = f"changes {wording.written(write)} on the strength of {wording.text(read)}, another account's entry"
        yield Claim(write, says, "this entry is changed", [(read, "and this one is read")], within=[read])


@also_written("consistency/wrong_account", reads=(nodes.Call, nodes.Index))
def wrong_account_in_text(source: Source) -> Iterator[Claim]:
    """`msg.sender` or `address(this)`, where the function or its sibling overrides use a parameter."""
    for deviation in arguments.deviations(source):
        sibling, theirs = deviation.siblings[0]
        yield Claim(
            source.at(deviation.argument),
            f"passes {code(source, deviation.argument)} to {code(source, deviation.call.callee)}(), "
            f"where its other overrides pass {code(sibling, theirs)}",
            "not what it was given",
            [(each.at(argument), "a sibling passes this") for each, argument in deviation.siblings[:3]],
        )
    for stored, given in arguments.stale_namesakes(source):
        says = f"hands on the stored {stored.name}, and not the {given.variable.name} that it was given"
        yield Claim(source.at(stored), says, "the old value", [(source.at(given.variable), "the new one")])


@kind(
    "consistency/wrong_spender",
    "Tokens are pulled with an allowance that nobody gave",
    Severity.MEDIUM,
    "use transfer for the contract's own tokens",
    needs="calls",
)
def wrong_spender(trace: Trace) -> Iterator[Claim]:
    """`transferFrom` out of the contract itself."""
    for transfer in amounts.pulls_from_itself(trace):
        yield Claim(
            transfer.call,
            "moves its own tokens with transferFrom, and never approves itself",
            "most tokens want an allowance even from the holder",
            lead=doubt(depends_on_token=amounts.is_own_token(trace, transfer)),
        )


@written_kind(
    "consistency/wrong_index",
    "A loop uses another loop's counter or array",
    Severity.MEDIUM,
    "use this loop's own",
    reads=(nodes.Loop,),
)
def wrong_index(source: Source) -> Iterator[Claim]:
    """A nested loop with the outer counter in place of its own, a fixed index, or another loop's array."""
    for counted in loops.counted_loops(source).values():
        if found := loops.outer_counter(source, counted):
            node, outer = found
            own, theirs = counted.counter.variable.name, outer.counter.variable.name
            says = f"uses {theirs} in {code(source, node)}, inside the loop over {own}"
            yield Claim(
                source.at(node),
                says,
                "the outer loop's counter",
                [(source.at(counted.loop), f"this loop counts {own}")],
            )
        if fixed := loops.fixed_element(source, counted):
            says = f"uses {code(source, fixed)} in every round, and never {counted.counter.variable.name}"
            yield Claim(
                source.at(fixed), says, "always the same element", [(source.at(counted.loop), "counts them all")]
            )
        if strayed := loops.stray_array(source, counted):
            stray, usual, home = strayed
            yield Claim(
                source.at(stray),
                f"uses {code(source, stray)} once, in a loop that otherwise uses {code(source, usual)}",
                "another loop's array",
                [(source.at(home), "it belongs to this loop"), (source.at(usual), "the rest of the loop uses this")],
            )


@written_kind(
    "consistency/swapped_arguments",
    "Two values are in each other's place",
    Severity.MEDIUM,
    "put them in the declared order",
    reads=(nodes.Call, nodes.Tuple),
)
def swapped_arguments(source: Source) -> Iterator[Claim]:
    """Two arguments or results of one type, each named as the other is declared."""
    for swap in arguments.swaps(source):
        declaration = swap.declaration
        if not (swap.is_mirrored or swap.is_symmetric):
            yield Claim(
                source.at(swap.node),
                f"has {swap.first} and {swap.second} in each other's place for {declaration.name}()",
                f"{swap.second} comes first",
                [(source.declaration(declaration.scope, declaration.node), f"declared with {swap.first} first")],
            )
