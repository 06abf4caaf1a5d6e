"""Vault arithmetic: how a deposit becomes shares."""

from collections.abc import Iterator

from sentry.flow.bounds import Fact, facts, facts_about
from sentry.flow.events import Call, Compute, Event, Read
from sentry.flow.markets import factors, ratios
from sentry.flow.places import loaded_from
from sentry.flow.tokens import own_balances
from sentry.flow.trace import Trace
from sentry.flow.values import RESULT, Value
from sentry.records import Record


class Issue(Record):
    """shares = amount * supply / assets, with a special case for the first deposit."""

    ratio: Compute
    supply: Value
    first_deposit: Fact
    mint: Event
    assets: Event | None  # the reading that a gift can raise


def share_issues(trace: Trace) -> Iterator[Issue]:
    for ratio in ratios(trace):
        inverted = [part for part in ratio.right.choices() if part.op == "/"]  # amount / (assets / supply)
        candidates = [*factors(ratio.left)] if ratio.left.op == "*" else []
        for supply in (*candidates, *(part.args[1] for part in inverted)):
            empty = next(
                (f for total in (supply, ratio.right) for f in facts_about(trace, total) if _is_empty(f, total)), None
            )
            if empty and (mint := _mint_of(trace, ratio, supply)):
                yield Issue(ratio, supply, empty, mint, _donatable(trace, ratio.right, supply))
                break


def _is_empty(fact: Fact, supply: Value) -> bool:
    return fact.op in ("==", "<=") and fact.left.key == supply.key and fact.right.number == 0


def _mint_of(trace: Trace, ratio: Compute, supply: Value) -> Event | None:
    if place := loaded_from(supply):
        return next(
            (w for w in trace.writes if ratio.feeds(w.value) and w.place.overlaps(place) and w.value.op == "+"), None
        )
    if isinstance(supply.event, Call) and "supply" in supply.event.name.lower():
        return next((c for c in trace.actions if ratio.feeds(c) and "mint" in c.name.lower()), None)
    return None


def _donatable(trace: Trace, assets: Value, supply: Value) -> Event | None:
    readings = list(trace.among(assets.deps & own_balances(trace), Event))
    if readings or not assets.origins & RESULT:
        return readings[0] if readings else None
    for call in trace.among(assets.deps & ~supply.deps, Call):
        followed = trace.deployment.follow(call)
        if call.name == "balanceOf" or (followed and followed[1].returned & own_balances(followed[1])):
            return call
    return None


def seeding(trace: Trace, issue: Issue) -> str | None:
    """What makes the first deposit too costly to abuse."""
    first = issue.first_deposit.check
    for compute in trace.computations:
        if compute.operator == "-" and (compute.right.number or 0) >= 100 and compute.dominators & first.bit:
            return "the first deposit locks dead shares"
    for write in trace.writes:
        if write.dominators & first.bit and write.value.op == "+" and (write.value.args[1].number or 0) >= 100:
            return "the first deposit locks dead shares"
    for fact in facts(trace):
        if fact.check.enforced and fact.check.dominators & first.bit and (fact.left.number or 0) >= 1000:
            return "the first deposit has a minimum size"
    place = loaded_from(issue.supply)
    if place and any(t.is_constructor and w.value.number != 0 for t, w in trace.deployment.writes_to(place)):
        return "shares are minted at deployment"
    return None


def can_be_empty(trace: Trace, divisor: Value) -> bool:
    """A total that users' withdrawals can take to zero."""
    source = divisor.event
    if isinstance(source, Call):
        return source.name in ("totalSupply", "balanceOf")
    if isinstance(source, Read):
        return any(write.value.op == "-" for _, write in trace.deployment.writes_to(source.place))
    return divisor.op == "balance"
