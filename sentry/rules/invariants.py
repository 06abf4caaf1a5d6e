"""Holzmann's Power of 10, for Solidity: habits that keep code simple enough to check. Off by default."""

from collections.abc import Iterator

from sentry.facts.growth import has_provable_bound
from sentry.facts.guards import guards
from sentry.findings import Severity
from sentry.flow.trace.events import Event
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import first_to_use
from sentry.flow.trace.values import ORIGIN
from sentry.rules.claims import Claim, kind


@kind("invariants/long_function", "A function is too long", Severity.LOW, "split it", on=False)
def long_function(trace: Trace) -> Iterator[Claim]:
    """A function with more lines of code than the settings allow."""
    limit = trace.deployment.flow.thresholds.max_function_lines
    for frame in trace.frames:
        function = frame.function
        if not function.file.is_dependency and not function.is_synthetic and function.lines_of_code > limit:
            says = f"has {function.lines_of_code} lines of code, and the limit is {limit}"
            yield Claim(trace.events[0], says, "too long to read as one unit", frame=frame)


@kind(
    "invariants/unbounded_while",
    "A loop has no provable bound",
    Severity.LOW,
    "count up to a constant, or require a maximum first",
    needs="loops",
    on=False,
)
def unbounded_while(trace: Trace) -> Iterator[Claim]:
    """A loop whose rounds no constant is shown to limit."""
    for loop in trace.loops:
        if not has_provable_bound(trace, loop):
            yield Claim(loop, "has a loop that no constant bounds", "the number of rounds is open", frame=loop.frame)


@kind("invariants/recursion", "A function calls itself", Severity.LOW, "use a bounded loop", needs="notes", on=False)
def recursion(trace: Trace) -> Iterator[Claim]:
    """A call to a function that is already running."""
    for note in trace.noted("recursion"):
        yield Claim(note, "is part of a cycle of calls", "calls a function that is already running", frame=note.frame)


@kind(
    "invariants/few_assertions",
    "An entry point checks too little",
    Severity.LOW,
    "check its arguments, its caller or its result",
    needs="changes_state",
    on=False,
)
def few_assertions(trace: Trace) -> Iterator[Claim]:
    """A transaction with fewer checks than the settings ask for."""
    wanted = trace.deployment.flow.thresholds.min_checks
    checks: set[Event] = {*trace.requirements, *(event for event in guards(trace) if event not in trace.checks)}
    count = len({check.node for check in checks})
    if trace.is_entry and count < wanted:
        says = f"changes state with {count} of the {wanted} checks that it should have"
        yield Claim(trace.events[0], says, "modifiers and callees included", frame=trace.root)


@kind(
    "invariants/banned_call",
    "A banned call is used",
    Severity.LOW,
    "do without it, or ignore this line with a reason",
    on=False,
)
def banned_call(trace: Trace) -> Iterator[Claim]:
    """A use of a call or a global that the settings ban."""
    banned = trace.deployment.flow.thresholds.banned_calls
    uses: list[tuple[Event, str]] = [
        (c, name) for c in trace.calls for name in (c.how, c.message.name, c.message.wrapper)
    ]
    uses += [(opaque, opaque.name) for opaque in trace.opaque] + [(note, note.name) for note in trace.notes]
    uses += [(event, "tx.origin") for event in trace.events if first_to_use(trace, event, ORIGIN)]
    for event, name in uses:
        if name in banned:
            yield Claim(event, f"uses {name}, which is banned", "on the banned list")
    for frame in trace.frames:
        if frame.parent and frame.function.name in banned:
            yield Claim(trace.entry_to(frame), f"uses {frame.function.name}, which is banned", "on the banned list")
