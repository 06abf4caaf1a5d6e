"""What surrounds an approval or a deposit of tokens."""

from collections.abc import Iterable

from sentry.facts.conditions import facts
from sentry.facts.tokens import (
    Transfer,
    is_measured,
    is_nft,
    own_balances,
)
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Call, Check, Event
from sentry.flow.trace.lookup import Lookup, by_deps
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.uses import (
    calls_given,
    calls_named,
    calls_to,
    first_action_holding,
    first_write_holding,
    raw_results,
    stored_keys,
    writes_computed_by,
    writes_over,
)
from sentry.flow.trace.values import CALLVALUE


@remembered
def approvals(trace: Trace) -> list[Call]:
    return [call for call in trace.actions if call.name == "approve" and len(call.arguments) == 2 and not is_nft(call)]


def credit_for(trace: Trace, pull: Transfer) -> Event | None:
    """Where the amount that was asked for is booked or passed on."""
    booked = first_write_holding(trace, pull.amount, trace.on_paths_of(pull.call) & ~writes_computed_by(trace, "-"))
    return booked or first_action_holding(trace, pull.amount, trace.following(pull.call))


@remembered
def _exact_demands(trace: Trace) -> Lookup[Check]:
    return by_deps(dict.fromkeys(fact.check for fact in facts(trace) if fact.op == "==" and fact.check.enforced))


def reads_raw_result(trace: Trace, call: Call) -> bool:
    """The code means to accept a token that returns nothing, but the typed call has reverted by then."""
    notes = trace.following(call, raw_results(trace))
    while note := trace.first(notes, Event):
        between = trace.first(note.past & trace.following(call), Call)
        if not between:
            return True
        notes &= ~trace.following(between)
    return False


def is_reset(trace: Trace, approval: Call) -> bool:
    """An approval of zero goes to the same token on one of its paths."""
    return trace.shares_path(approval, _resets(trace) & calls_to(trace, approval.target))


@remembered
def _resets(trace: Trace) -> int:
    return bits(call for call in approvals(trace) if call.arguments[1].number == 0)


def consults_allowance(trace: Trace, approval: Call) -> bool:
    return trace.flows_to(calls_to(trace, approval.target) & calls_named(trace, "allowance"), "check")


def is_first_approval(trace: Trace, approval: Call) -> bool:
    """The same call takes the token or the spender on: it stores it, on its own or in a new record."""
    return any(
        party.key in _stored(trace) or ((place := loaded_from(party)) and writes_over(trace, place) & approval.past)
        for party in (approval.target, approval.arguments[0])
    )


@remembered
def _stored(trace: Trace) -> set[int]:
    records = (write.value for write in trace.writes if write.value.op == "struct")
    return stored_keys(trace) | {field.key for record in records for field in record.args}


def is_handed_on(trace: Trace, approval: Call) -> bool:
    """A later call to another contract is given the very amount that was approved."""
    given = calls_given(trace, approval.arguments[1]) & ~calls_to(trace, approval.target)
    return bool(trace.following(approval, given))


def is_measured_on_other_arm(trace: Trace, pull: Transfer) -> bool:
    """A flag picks between this deposit and the same one with the balance measured, so tokens with a fee go there."""
    branch = trace.last(pull.call.dominators & trace.of_kind(Check) or trace.events[0].bit)
    other = branch.other if isinstance(branch, Check) and not branch.enforced else None
    alike = calls_to(trace, pull.call.target) & calls_given(trace, pull.amount) & ~pull.call.bit
    return other is not None and any(
        call.name == pull.call.name and call.always_follows(other) and is_measured(trace, call)
        for call in trace.among(trace.following(other, alike), Call)
    )


def uses_of_callvalue(trace: Trace) -> int:
    """Code that looks at the contract's whole balance sees the Ether too."""
    whole = own_balances(trace) & bits(trace.noted("balance"))
    return whole | bits(e for e in (*trace.checks, *trace.writes, *trace.calls, *trace.opaque) if e.deps & CALLVALUE)


def balances_read_after(trace: Trace, call: Call) -> int:
    return trace.following(call, own_balances(trace) & calls_named(trace, "balanceOf"))


def exact_demands_on(trace: Trace, readings: int, known: Iterable[Check]) -> list[Check]:
    """The requirements, other than the `known` ones, that set one of these readings equal to something."""
    return list(_exact_demands(trace).meeting(readings, ~bits(known)))
