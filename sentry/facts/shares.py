"""Vault arithmetic: how a deposit becomes shares."""

from collections.abc import Iterator

from sentry.facts.bounds import facts_about
from sentry.facts.conditions import Fact, facts
from sentry.facts.initializers import runs_once
from sentry.facts.markets import factors, ratios
from sentry.facts.tokens import own_balances
from sentry.flow.trace.answers import per_expression, remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Compute, Event, Read, Write
from sentry.flow.trace.places import Place, loaded_from, per_slot
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.uses import actions_fed, calls_to, writes_computed_by, writes_fed, writes_over
from sentry.flow.trace.values import RESULT, Value
from sentry.solidity.tables import names
from sentry.support.records import Record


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
            empty = _test_for_empty(trace, supply) or _test_for_empty(trace, ratio.right)
            if empty and (mint := _mint_of(trace, ratio, supply)):
                yield Issue(ratio, supply, empty, mint, _donatable(trace, ratio.right, supply))
                break


@per_expression
def _test_for_empty(trace: Trace, total: Value) -> Fact | None:
    about = facts_about(trace, total)
    return next((f for f in about if f.op in ("==", "<=") and f.left.key == total.key and f.right.number == 0), None)


def _mint_of(trace: Trace, ratio: Compute, supply: Value) -> Event | None:
    if place := loaded_from(supply):
        return writes_fed(trace).first(ratio.bit, writes_over(trace, place) & writes_computed_by(trace, "+"))
    if isinstance(supply.event, Call) and "supply" in supply.event.name.lower():
        return actions_fed(trace).first(ratio.bit, _mints(trace))
    return None


@remembered
def _mints(trace: Trace) -> int:
    return bits(call for call in trace.actions if "mint" in call.name.lower())


def _donatable(trace: Trace, assets: Value, supply: Value) -> Event | None:
    reading = trace.first(assets.deps & own_balances(trace), Event)
    if reading or not assets.origins & RESULT:
        return reading
    for call in trace.among(assets.deps & ~supply.deps, Call):
        targets = trace.deployment.targets(call)
        if call.name == "balanceOf" or (targets and all(each.returned & own_balances(each) for each in targets)):
            return call
    return None


def seeding(trace: Trace, issue: Issue) -> str | None:
    """What makes the first deposit too costly to abuse."""
    locks_shares, has_minimum = _seeded_branches(trace)
    test = issue.first_deposit.check
    on_first = bits(check for check in trace.checks if check.condition.key == test.condition.key)
    if on_first & locks_shares:
        return "the first deposit locks dead shares"
    if on_first & has_minimum:
        return "the first deposit has a minimum size"
    if _is_seeded_by_creator(trace):
        return "the contract that creates it makes the first deposit"
    place = loaded_from(issue.supply)
    return "shares are minted at deployment" if place and _starts_filled(trace.deployment, place) else None


def _is_seeded_by_creator(trace: Trace) -> bool:
    """Wherever the project creates the vault, it deposits in the same call."""
    deployment, contract = trace.deployment, trace.deployment.contract
    creators = deployment.flow.program.creators(contract) if contract else []
    seeded = [
        any(call.name in names.VAULT_DEPOSITS for call in entry.among(calls_to(entry, creation.value), Call))
        for creator in creators
        for entry in deployment.other(creator).transactions
        for creation in entry.calls
        if creation.how == "create" and creation.message.receiver.contract is contract
    ]
    return bool(seeded) and all(seeded)


@remembered
def _seeded_branches(trace: Trace) -> tuple[int, int]:
    """The bits of the events on the way to setting shares aside, and to demanding a large amount."""
    locks_shares = has_minimum = 0
    for compute in trace.computations:
        if compute.operator == "-" and (compute.right.number or 0) >= 100:
            locks_shares |= compute.dominators
    for write in trace.writes:
        if write.value.op == "+" and ((write.value.args[1].number or 0) >= 100 or _is_for_nobody(write)):
            locks_shares |= write.dominators
    for fact in facts(trace):
        if fact.check.enforced and (fact.left.number or 0) >= 1000:
            has_minimum |= fact.check.dominators
    return locks_shares, has_minimum


def _is_for_nobody(write: Write) -> bool:
    """It credits the contract itself, or a fixed address such as 0xdead."""
    keys = write.place.keys
    return len(keys) == 1 and (keys[0].op == "this" or keys[0].is_constant)


@per_slot
def _starts_filled(deployment: Deployment, place: Place) -> bool:
    writers = (trace for trace, write in deployment.writes_to(place) if write.value.number != 0)
    return any(trace.is_constructor or runs_once(trace) for trace in writers)


def can_be_empty(trace: Trace, divisor: Value) -> bool:
    """A total that users' withdrawals can take to zero."""
    source = divisor.event
    if isinstance(source, Call):
        return source.name in names.TOTAL_CALLS
    if isinstance(source, Read):
        return _is_lowered(trace.deployment, source.place)
    return divisor.op == "balance"


@per_slot
def _is_lowered(deployment: Deployment, place: Place) -> bool:
    return any(write.value.op == "-" for _, write in deployment.writes_to(place))
