"""A price feed's answer is used without the checks that it needs."""

from collections.abc import Iterator

from sentry.analysis.bounds import Fact, atoms, facts
from sentry.findings import Severity, Tier
from sentry.protocols import names
from sentry.protocols.tokens import name_of
from sentry.rules import wording
from sentry.rules.claims import Claim, kind
from sentry.trace.answers import remembered
from sentry.trace.contents import item_mark, items
from sentry.trace.events import Call
from sentry.trace.lookup import Lookup, by_deps
from sentry.trace.trace import Trace
from sentry.trace.uses import calls_named
from sentry.trace.values import TIME, Value

_ANSWER, _STARTED_AT, _UPDATED_AT = 1, 2, 3
_SHORTEST_TWAP_SECONDS = 600


@remembered
def _rounds(trace: Trace) -> list[Call]:
    """Feed readings that the function uses itself. A wrapper that hands the time on leaves checks to its caller."""
    return [
        call
        for call in trace.calls
        if call.name in names.FEED_ROUNDS
        and call.bit & trace.used
        and not _is_sequencer(trace, call)
        and not any(result.key == call.value.key for result in trace.root.results)
        and not items(trace).of_all(trace.root.results) & item_mark(trace, call, _UPDATED_AT)
    ]


def _is_sequencer(trace: Trace, call: Call) -> bool:
    flags = [fact for fact in _about(trace, call, _ANSWER) if fact.op in ("==", "!=") and fact.right.number in (0, 1)]
    return "sequencer" in name_of(call.target).lower() or bool(
        flags and not call.bit & (trace.returned | trace.acted_on)
    )


def _about(trace: Trace, call: Call, position: int) -> Iterator[Fact]:
    return _facts_by_items(trace).meeting(item_mark(trace, call, position))


@remembered
def _facts_by_items(trace: Trace) -> Lookup[Fact]:
    return Lookup((fact, items(trace).of_all((fact.left, fact.right)), fact.check.bit) for fact in facts(trace))


def _age_is_checked(trace: Trace, call: Call) -> bool:
    kept, timed = _uses_of_results(trace)
    return bool(item_mark(trace, call, _UPDATED_AT) & (kept | timed) or item_mark(trace, call, _STARTED_AT) & timed)


@remembered
def _uses_of_results(trace: Trace) -> tuple[int, int]:
    """The results that are stored or handed on, and those that meet the clock."""
    compared = [atom for check in trace.checks for atom, _ in atoms(check.condition) if not _is_only_ordering(atom)]
    arguments = [a for other in trace.opaque for a in other.arguments] + [a for c in trace.calls for a in c.arguments]
    timed = [value for value in (*compared, *trace.root.results) if value.deps & TIME]
    return items(trace).of_all([*(write.value for write in trace.writes), *arguments]), items(trace).of_all(timed)


@kind(
    "oracle_integrity/stale_price",
    "A feed's price is used whatever its age",
    Severity.MEDIUM,
    "require that block.timestamp - updatedAt is within the feed's heartbeat",
    needs="calls",
)
def stale_price(trace: Trace) -> Iterator[Claim]:
    unsafe = [
        call
        for call in trace.calls
        if call.name in names.UNCHECKED_AGE_CALLS and not (call.bit & trace.tested and trace.tested & TIME)
    ]
    for call in (*(call for call in _rounds(trace) if not _age_is_checked(trace, call)), *unsafe):
        yield Claim(
            call,
            f"uses the price from {wording.called(call)} without comparing its age with the clock",
            "may be hours or days old",
        )


@kind(
    "oracle_integrity/unchecked_answer",
    "A feed's price may be zero or negative",
    Severity.MEDIUM,
    "require that the answer is above zero",
    needs="calls",
)
def unchecked_answer(trace: Trace) -> Iterator[Claim]:
    for call in _rounds(trace):
        # Where the age is unchecked too, stale_price already points at this line.
        strict = [fact for fact in _about(trace, call, _ANSWER) if not (fact.op == "<=" and fact.left.number == 0)]
        if _age_is_checked(trace, call) and not any(
            fact.check.enforced or fact.op != "<" or fact.right.number != 0 for fact in strict
        ):
            yield Claim(
                call,
                f"accepts a price of zero from {wording.called(call)}",
                "the answer is never required to be positive",
            )


@kind(
    "oracle_integrity/deprecated_api",
    "A feed is read through a call that gives no age",
    Severity.MEDIUM,
    "use latestRoundData() and check its age",
    needs="calls",
)
def deprecated_api(trace: Trace) -> Iterator[Claim]:
    timed = any(call.name in ("latestTimestamp", "getTimestamp") for call in trace.calls)
    for call in trace.calls:
        if call.name in names.DEPRECATED_FEED_CALLS and call.bit & trace.used:
            claim = Claim(
                call,
                f"reads {wording.called(call)}, which is deprecated and cannot show a stale price",
                "comes with no time",
            )
            if call.frame.function.name != call.name and not _is_projects_own(trace, call):
                yield claim._replace(rejected="the round's time is read separately") if timed else claim


@kind(
    "oracle_integrity/sequencer",
    "A feed on a rollup is read while the sequencer may be down",
    Severity.MEDIUM,
    "check the sequencer uptime feed and its grace period first",
    Tier.LEAD,
    needs="calls",
)
def sequencer(trace: Trace) -> Iterator[Claim]:
    if any(call.name in names.FEED_ROUNDS and _is_sequencer(trace, call) for call in trace.calls):
        return
    for call in _rounds(trace):
        if _age_is_checked(trace, call):
            says = "does not check that the sequencer is up before it trusts the feed"
            yield Claim(
                call,
                says,
                "stops updating during an outage",
                lead=not trace.deployment.flow.program.deploys_to_rollup(trace.function.file),
            )


@kind(
    "oracle_integrity/price_bounds",
    "A feed's circuit breaker goes unnoticed",
    Severity.LOW,
    "require that the answer lies between the feed's minAnswer and maxAnswer",
    Tier.LEAD,
    needs="calls",
)
def price_bounds(trace: Trace) -> Iterator[Claim]:
    for call in _rounds(trace):
        bounded = any(
            fact.left.number not in (0, 1) and fact.right.number not in (0, 1) for fact in _about(trace, call, _ANSWER)
        )
        if _age_is_checked(trace, call) and not bounded:
            yield Claim(
                call,
                "accepts a price that is stuck at the feed's floor or ceiling",
                "no upper or lower bound",
                lead=True,
            )


@kind(
    "oracle_integrity/assumed_decimals",
    "A feed's decimals are assumed",
    Severity.LOW,
    "scale by the feed's decimals()",
    Tier.LEAD,
    needs="calls",
)
def assumed_decimals(trace: Trace) -> Iterator[Claim]:
    feeds = [call for call in trace.calls if call.name in names.FEED_ROUNDS | names.DEPRECATED_FEED_CALLS]
    if not feeds or calls_named(trace, "decimals"):
        return
    scalings = by_deps(compute for compute in trace.computations if compute.right.number in (10**8, 10**10))
    for call in feeds:
        for compute in scalings.meeting(call.bit) if not call.target.is_constant else ():
            says = f"takes {wording.callee(call)} to have 8 decimals"
            yield Claim(compute, says, "a fixed scale", lead=True, within=[call])


@kind(
    "oracle_integrity/assumed_peg",
    "A pegged token is priced as a constant",
    Severity.LOW,
    "read the token's own feed",
    Tier.LEAD,
    needs="calls",
)
def assumed_peg(trace: Trace) -> Iterator[Claim]:
    feeds = [call for call in trace.calls if call.name in names.INDEPENDENT_PRICES and call.bit & trace.returned]
    for result in trace.root.results if feeds else ():
        if any(choice.number in (10**6, 10**8, 10**18) for choice in result.choices()):
            yield Claim(
                feeds[0],
                "gives a fixed price for some tokens and reads a feed for the others",
                "skipped for a pegged token",
                lead=True,
                frame=trace.root,
            )


@kind(
    "oracle_integrity/short_twap",
    "An average price covers too short a time",
    Severity.MEDIUM,
    "average over 30 minutes or more",
    Tier.LEAD,
    needs="calls",
)
def short_twap(trace: Trace) -> Iterator[Claim]:
    for call in trace.calls:
        windows = (
            [part.number for a in call.arguments for part in a.parts() if part.number] if call.name == "observe" else []
        )
        longest = max(windows, default=0)
        if 2 < longest < _SHORTEST_TWAP_SECONDS:
            yield Claim(
                call, f"averages the price over only {longest} seconds", "a few blocks can move this", lead=True
            )


def _is_projects_own(trace: Trace, call: Call) -> bool:
    """An interface of the project's own making, with its own implementations, only shares the name."""
    declared, returns = call.message.receiver.contract, call.message.returns
    heirs = trace.deployment.flow.program.heirs(declared) if declared and not declared.file.is_dependency else []
    return any(heir.is_deployable for heir in heirs) and bool(returns and returns[0].kind == "uint")


def _is_only_ordering(atom: Value) -> bool:
    """`updatedAt <= block.timestamp` says that the round is in the past, not how far."""
    return sorted(side.op for side in atom.args) == ["item", "timestamp"]
