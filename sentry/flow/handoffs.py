"""Where a stranger's code gets to run in the middle of a function, and what it finds unfinished."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from sentry.flow.callers import is_open, runs_once
from sentry.flow.events import Call, Event, Read, Write
from sentry.flow.places import Place
from sentry.flow.tokens import Token, token_of, transfers
from sentry.flow.trace import Trace, remembered
from sentry.flow.trust import from_caller, inputs_of, users_choose
from sentry.flow.values import ARGUMENT, SENDER, Value
from sentry.program import behaviour

_TOKEN_CALLS = {"transfer", "transferFrom", "approve", "forceApprove", "increaseAllowance", "decreaseAllowance"}


class Handoff(NamedTuple):
    call: Call
    way: str  # direct, hook (an NFT's receiver), token (a user's token) or erc777 (only if the token has hooks)
    account: Value  # who takes control


class Stale(NamedTuple):
    """Storage that is relied on before a call and brought up to date only after it."""

    read: Read
    write: Write
    pays: bool  # the call's amount comes from it
    gates: bool  # a condition before the call comes from it


@remembered
def handoffs(trace: Trace) -> list[Handoff]:
    return [handoff for call in trace.calls if (handoff := _handoff(trace, call) or _through_project(trace, call))]


def _handoff(trace: Trace, call: Call) -> Handoff | None:
    # Before 0.5 a view was called like any other function.
    static = call.message.is_view and (call.frame.function.file.version >= (0, 5) or call.name == "balanceOf")
    if static or call.message.gas_limited or call.how in ("delegatecall", "selfdestruct", "create"):
        return None
    if call.name in behaviour.RECEIVER_HOOKS:
        return Handoff(call, "hook", call.target) if users_choose(trace, call.target) else None
    transfer = next((t for t in transfers(trace) if t.call is call and t.standard != "ether"), None)
    if (
        transfer
        and transfer.standard == "nft"
        and call.name.startswith("safe")
        and users_choose(trace, transfer.recipient)
    ):
        return Handoff(call, "hook", transfer.recipient)
    if call.name in _TOKEN_CALLS or transfer:
        token = token_of(trace, call)
        if token is Token.ANY:
            return Handoff(call, "token", call.target)
        parties = (transfer.recipient, transfer.source) if transfer and token >= Token.FIXED else ()
        return next((Handoff(call, "erc777", party) for party in parties if users_choose(trace, party)), None)
    return Handoff(call, "direct", call.target) if users_choose(trace, call.target) else None


def _through_project(trace: Trace, call: Call) -> Handoff | None:
    """A call to one of the project's contracts that passes control on to an address that it is given."""
    suspects = [argument for argument in call.arguments if argument.origins & (ARGUMENT | SENDER)]
    followed = trace.deployment.flow.follow(call) if suspects and not call.message.is_view else None
    if not followed:
        return None
    _, callee = followed
    for inner in callee.actions:
        if inner.message.gas_limited or inner.name in _TOKEN_CALLS or inner.target.op != "input":
            continue
        for given in inputs_of(callee, inner.target):
            account = call.arguments[given.position]
            if from_caller(trace, account) and from_caller(callee, inner.target):
                return Handoff(call, "hook" if inner.name in behaviour.RECEIVER_HOOKS else "direct", account)
    return None


def locks_held(trace: Trace, event: Event) -> set[Hashable]:
    """The flags that the function has tested and then set by the time of the event."""
    held: set[Hashable] = {name for name, opaque in _unseen_locks(trace) if event.dominators & opaque.bit}
    for write in trace.writes:
        if write.value.is_constant and event.dominators & write.bit:
            later = [
                w for w in trace.writes if w.place.key == write.place.key and write.precedes(w) and w.precedes(event)
            ]
            if not later and any(read.place.key == write.place.key and read.precedes(write) for read in _gates(trace)):
                held.add(write.place.slot)
    return held


def _unseen_locks(trace: Trace) -> list[tuple[str, Event]]:
    return [(o.name, o) for o in trace.opaque if o.is_modifier and behaviour.LOCK_NAME.search(o.name)]


@remembered
def _gates(trace: Trace) -> list[Read]:
    required = 0
    for check in trace.requirements:
        required |= check.deps
    return list(trace.among(required, Read))


@remembered
def locks_tested(trace: Trace) -> set[Hashable]:
    return {read.place.slot for read in _gates(trace)} | {name for name, _ in _unseen_locks(trace)}


@remembered
def mutexes(trace: Trace) -> set[Hashable]:
    """Locks proper: tested, set, and set back."""
    found: set[Hashable] = {name for name, _ in _unseen_locks(trace)}
    for read in _gates(trace):
        settings = {w.value.key for w in trace.writes if w.place.key == read.place.key and w.value.is_constant}
        if len(settings) > 1 and not read.place.keys:
            found.add(read.place.slot)
    return found


def late_writes(trace: Trace, call: Call) -> list[Write]:
    return [w for w in trace.writes if call.precedes(w) and w.place.slot not in mutexes(trace)]


def stale_state(trace: Trace, call: Call) -> Iterator[Stale]:
    gating = 0
    for check in trace.checks:
        if call.dominators & check.bit:
            gating |= check.deps
    amount = call.sent.deps
    for argument in call.arguments:
        amount |= argument.deps
    for write in late_writes(trace, call):
        earlier = [w for w in trace.writes if w.place.key == write.place.key and w.precedes(call)]
        for read in trace.among(gating | amount | write.value.deps, Read):
            if read.precedes(call) and read.place.same_entry(write.place) and not any(map(read.precedes, earlier)):
                yield Stale(read, write, bool(read.bit & amount), bool(read.bit & gating))
                break


def other_ways_in(trace: Trace, held: set[Hashable], place: Place) -> Iterator[tuple[Trace, Read]]:
    """Entry points that anyone can call while these locks are held, and that act on the place."""
    for other, read in trace.deployment.reads_of(place):
        if other is trace or not other.changes_state or locks_tested(other) & held or runs_once(other):
            continue
        if read.bit & (other.tested | other.acted_on) and is_open(other, read):
            yield other, read
