"""A price feed's answer is used without the checks that it needs."""

from collections.abc import Iterator

from sentry.facts.assumptions import runs_on_rollup
from sentry.findings import Severity, Tier
from sentry.flow.trace.events import Call
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import calls_named
from sentry.flow.trace.values import TIME
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, in_project, kind
from sentry.rules.oracle_integrity.feeds import (
    age_is_checked,
    facts_about_answer,
    feed_readings,
    is_only_probed,
    is_sequencer,
    scalings_of,
)
from sentry.solidity.tables import names


@kind(
    "oracle_integrity/stale_price",
    "A feed's price is used whatever its age",
    Severity.MEDIUM,
    "require that block.timestamp - updatedAt is within the feed's heartbeat",
    needs="calls",
)
def stale_price(trace: Trace) -> Iterator[Claim]:
    """A feed's answer whose time never meets the clock."""
    unsafe = [
        call
        for call in trace.calls
        if call.name in names.UNCHECKED_AGE_CALLS
        and not (trace.flows_to(call, "check") and trace.flows_to(TIME, "check"))
    ]
    for call in (*(call for call in feed_readings(trace) if not age_is_checked(trace, call)), *unsafe):
        yield Claim(
            call,
            f"uses the price from {wording.called(call)} without comparing its age with the clock",
            "may be hours or days old",
            choice=in_project("age"),
        )


@kind(
    "oracle_integrity/unchecked_answer",
    "A feed's price may be zero or negative",
    Severity.MEDIUM,
    "require that the answer is above zero",
    needs="calls",
)
def unchecked_answer(trace: Trace) -> Iterator[Claim]:
    """A feed's answer that is checked for age but not for being positive."""
    for call in feed_readings(trace):
        # Where the age is unchecked too, stale_price already points at this line.
        strict = [fact for fact in facts_about_answer(trace, call) if not (fact.op == "<=" and fact.left.number == 0)]
        if age_is_checked(trace, call) and not any(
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
    """A feed that is read through a call which returns no time."""
    timed = any(call.name in names.FEED_TIME_CALLS for call in trace.calls)
    for call in trace.calls:
        if (
            call.name in names.DEPRECATED_FEED_CALLS
            and trace.flows_to(call, "anything")
            and not is_only_probed(trace, call)
        ):
            claim = Claim(
                call,
                f"reads {wording.called(call)}, which is deprecated and cannot show a stale price",
                "comes with no time",
                choice=in_project("age"),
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
    """A feed that is trusted with no look at the rollup's uptime feed."""
    if any(call.name in names.FEED_ROUNDS and is_sequencer(trace, call) for call in trace.calls):
        return
    for call in feed_readings(trace):
        if age_is_checked(trace, call):
            says = "does not check that the sequencer is up before it trusts the feed"
            yield Claim(
                call,
                says,
                "stops updating during an outage",
                lead=doubt(depends_on_deployment=not runs_on_rollup(trace)),
                choice=in_project("sequencer"),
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
    """A feed's answer that is compared with no floor or ceiling."""
    for call in feed_readings(trace):
        bounded = any(
            fact.left.number not in (0, 1) and fact.right.number not in (0, 1)
            for fact in facts_about_answer(trace, call)
        )
        if age_is_checked(trace, call) and not bounded:
            yield Claim(
                call,
                "accepts a price that is stuck at the feed's floor or ceiling",
                "no upper or lower bound",
                lead="depends_on_other_contract",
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
    """A feed's answer that is scaled by a constant, with no call of `decimals()`."""
    feeds = [call for call in trace.calls if call.name in (*names.FEED_ROUNDS, *names.DEPRECATED_FEED_CALLS)]
    if not feeds or calls_named(trace, "decimals"):
        return
    for call in feeds:
        for compute in scalings_of(trace, call) if not call.target.is_constant else ():
            says = f"takes {wording.callee(call)} to have 8 decimals"
            yield Claim(compute, says, "a fixed scale", lead="depends_on_other_contract", within=[call])


def _is_projects_own(trace: Trace, call: Call) -> bool:
    """An interface of the project's own making, with its own implementations, only shares the name."""
    declared, returns = call.message.receiver.contract, call.message.returns
    heirs = trace.deployment.flow.program.heirs(declared) if declared and not declared.file.is_dependency else []
    return any(heir.is_deployable for heir in heirs) and bool(returns and returns[0].kind == "uint")
