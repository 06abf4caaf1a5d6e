"""What is out of step during an untrusted call, where no late write to it shows that."""

from __future__ import annotations

from sentry.facts.guards import is_chosen, is_open
from sentry.facts.initializers import runs_once
from sentry.facts.ledgers import credits_to_caller
from sentry.facts.locks import locks_held, locks_tested, required_reads, writes_by_place
from sentry.facts.markets import ratios
from sentry.facts.origins import from_caller, payments_in
from sentry.facts.stale import late_writes, other_ways_in
from sentry.facts.tokens import holdings, own_balances, transfer_bits, transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Compute, Event, Read, Write
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.uses import calls_to, writes_computed_by, writes_fed, writes_over
from sentry.flow.trace.values import CALLVALUE, Value


def lent_during(trace: Trace, call: Call) -> Call | None:
    """A payment before the call that has to come back after it."""
    for paid, back in _loans(trace):
        if trace.following(call, back) and (loan := trace.first(paid & (call.past | call.bit), Call)):
            return loan
    return None


@remembered
def _loans(trace: Trace) -> list[tuple[int, int]]:
    """For each asset, the bits of its payments, and of the pulls and required balances that can bring it back."""
    paid = masks_by((t.call.target.key, t.call.bit) for t in transfers(trace) if t.is_outgoing)
    pulled = masks_by((t.call.target.key, t.call.bit) for t in transfers(trace) if t.is_incoming)
    checked = own_balances(trace) & trace.required
    return [(mask, back) for asset, mask in paid.items() if (back := pulled.get(asset, 0) | checked)]


def mispriced_meanwhile(trace: Trace, call: Call) -> tuple[Trace, Compute] | None:
    """A function that these locks do not stop, and that issues shares by the contract's balance."""
    held = locks_held(trace, call)
    issuers = (pair for pair in _issuers(trace.deployment) if pair[0] is not trace)
    return next(((other, ratio) for other, ratio in issuers if not locks_tested(other) & held), None)


def repaid_by_deposit(trace: Trace, call: Call) -> tuple[Trace, Write] | None:
    """Only a balance shows that the loan is back, and a function that these locks do not stop takes deposits."""
    checked = [h for h in holdings(trace) if h.event.bit & trace.following(call, own_balances(trace) & trace.required)]
    held = locks_held(trace, call)
    for other, credit in _depositors(trace.deployment) if checked else ():
        pulled = [t.call.target for t in transfers(other) if t.is_incoming]
        same = (
            any(token.key == h.token.key or from_caller(trace, h.token) for token in pulled)
            if h.token
            else credit.value.deps & CALLVALUE
            for h in checked
        )
        if other is not trace and not locks_tested(other) & held and any(same):
            return other, credit
    return None


@remembered
def _depositors(deployment: Deployment) -> list[tuple[Trace, Write]]:
    paid = (trace for trace in deployment.transactions if payments_in(trace))
    return [(trace, credit) for trace in paid for credit in credits_to_caller(trace)[:1] if is_open(trace, credit)]


@remembered
def _issuers(deployment: Deployment) -> list[tuple[Trace, Compute]]:
    return [
        (trace, ratio)
        for trace in deployment.transactions
        if own_balances(trace) and not runs_once(trace)
        for ratio in ratios(trace)
        if ratio.right.deps & own_balances(trace) and _credits(trace, ratio) and is_open(trace, ratio)
    ]


def _credits(trace: Trace, ratio: Compute) -> Event | None:
    credited = (w for w in writes_fed(trace).meeting(ratio.bit, writes_computed_by(trace, "+")) if w.place.keys)
    return next(credited, None)


def priced_after(trace: Trace, call: Call) -> Event | None:
    """A credit for the Ether that came with this call, priced by a balance that is read only after the other call."""
    later = bits(
        h.event for h in holdings(trace) if h.token is None and h.holder.op == "this" and call.precedes(h.event)
    )
    priced = (
        (ratio for ratio in ratios(trace) if ratio.right.deps & later and ratio.left.deps & CALLVALUE) if later else ()
    )
    return next(filter(None, (_credits(trace, ratio) for ratio in priced)), None)


def outdated_flag(trace: Trace, call: Call) -> tuple[Read, Trace] | None:
    """A record's flag is required only before the call, and a function that pays that record out can flip it."""
    late = {write.place.slot[0] for write in late_writes(trace, call) if write.place.keys}
    for read in trace.among(trace.required & call.dominators, Read) if late else ():
        again = required_reads(trace).get(read.place.key, 0) & trace.following(call)
        if (
            read.type.kind != "bool"
            or read.place.slot[0] not in late
            or again
            or read.place.key in writes_by_place(trace)
        ):
            continue
        for other, _ in other_ways_in(trace, locks_held(trace, call), read.place):
            if writes_over(other, read.place) and any(transfer.is_outgoing for transfer in transfers(other)):
                return read, other
    return None


def stale_elsewhere(trace: Trace, call: Call) -> tuple[Call, Call] | None:
    """A question to another contract that decides the call, and the later call that changes its answer."""
    later = trace.following(call, trace.action_bits & ~transfer_bits(trace))
    if not later:
        return None
    deciding = call.deps | depended_on(check for check in trace.requirements if call.always_follows(check))
    for question in trace.among(deciding & call.past & ~trace.action_bits, Call):
        if is_chosen(trace, question.target):
            continue  # what the caller's own contract keeps is the caller's to spoil
        for update in trace.among(later & calls_to(trace, question.target), Call):
            if _about_same(question.arguments, update.arguments) and _changes_answer(trace, question, update):
                return question, update
    return None


def _about_same(asked: tuple[Value, ...], told: tuple[Value, ...]) -> bool:
    return not {value.key for value in asked}.isdisjoint(value.key for value in told)


def _changes_answer(trace: Trace, question: Call, update: Call) -> bool:
    """It sets what the answer is read from. A debit that reverts when too little is left checks it again."""
    deployment = trace.deployment
    views = deployment.targets(question)
    variables = {read.place.name for view in views for read in view.among(view.returned, Read)} or {question.name}
    updates = deployment.targets(update)
    return bool(updates) and all(
        any(w.place.name in variables and not w.taken and not _is_required(callee, w) for w in callee.writes)
        for callee in updates
    )


def _is_required(trace: Trace, write: Write) -> bool:
    return any(read.place.key == write.place.key for read in trace.among(trace.required, Read))
