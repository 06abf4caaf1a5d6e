"""Where a stranger's code gets to run in the middle of a function, and what it finds unfinished."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from sentry.flow.callers import is_open
from sentry.flow.events import Call, Check, Compute, Event, Read, Write
from sentry.flow.initializers import runs_once
from sentry.flow.places import Place, loads_in
from sentry.flow.tokens import Token, token_of, transfers
from sentry.flow.trace import Trace, bits, remembered
from sentry.flow.trust import from_caller, inputs_of, users_choose
from sentry.flow.values import ARGUMENT, CARRIED, SENDER, THIS, Value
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
    checked_again: bool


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
    followed = trace.deployment.follow(call) if suspects and not call.message.is_view else None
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
        if _is_flag(write.value) and event.dominators & write.bit:
            same = [other for other in trace.writes if other.place.key == write.place.key]
            undone = any(write.precedes(other) and other.precedes(event) for other in same)
            if not undone and any(
                r.place.key == write.place.key and c.precedes(event) and r.precedes(write) for c, r in _gates(trace)
            ):
                held.add(write.place.slot)
    return held


def _unseen_locks(trace: Trace) -> list[tuple[str, Event]]:
    return [(o.name, o) for o in trace.opaque if o.is_modifier and behaviour.LOCK_NAME.search(o.name)]


@remembered
def _gates(trace: Trace) -> list[tuple[Check, Read]]:
    return [(check, load.event) for check in trace.requirements for load in loads_in(check.condition)]


@remembered
def locks_tested(trace: Trace) -> set[Hashable]:
    return {read.place.slot for _, read in _gates(trace)} | {name for name, _ in _unseen_locks(trace)}


@remembered
def mutexes(trace: Trace) -> set[Hashable]:
    """Locks proper: tested, set, and set back."""
    found: set[Hashable] = {name for name, _ in _unseen_locks(trace)}
    for _, read in _gates(trace):
        settings = {w.value.key for w in trace.writes if w.place.key == read.place.key and _is_flag(w.value)}
        if len(settings) > 1 and not read.place.keys:
            found.add(read.place.slot)
    return found


def late_writes(trace: Trace, call: Call) -> list[Write]:
    return [w for w in trace.writes if call.precedes(w) and w.place.slot not in mutexes(trace)]


def stale_state(trace: Trace, call: Call) -> Iterator[Stale]:
    gating = bits(
        load.event for check in trace.checks if call.dominators & check.bit for load in loads_in(check.condition)
    )
    paid = call.sent.deps
    for transfer in transfers(trace):
        if transfer.is_outgoing and (transfer.call is call or transfer.call.precedes(call)):
            paid |= transfer.amount.deps
    for write in trace.writes if call.loop else ():
        # A limit that is checked once, before a loop, sees only the rounds that are done when it is entered again.
        if (
            write.precedes(call)
            and call.can_precede(write)
            and write.value.op == "+"
            and not any(k.deps & CARRIED for k in write.place.keys)
        ):
            for read in trace.among(gating, Read):
                if not read.loop and read.place.key == write.place.key:
                    yield Stale(read, write, False, True, False)
    for write in late_writes(trace, call):
        earlier = [w for w in trace.writes if w.place.key == write.place.key and w.precedes(call)]
        for read in trace.among(gating | paid | write.value.deps, Read):
            if read.precedes(call) and read.place.same_entry(write.place) and not any(map(read.precedes, earlier)):
                pays, gates = bool(read.bit & paid), bool(read.bit & gating) and _closes(write)
                yield Stale(read, write, pays, gates, _is_checked_again(trace, call, read, write))
                break


def other_ways_in(trace: Trace, held: set[Hashable], place: Place) -> Iterator[tuple[Trace, Read]]:
    """Entry points that anyone can call while these locks are held, and that act on the place."""
    for other, read in trace.deployment.reads_of(place):
        if other is trace or not other.changes_state or locks_tested(other) & held or runs_once(other):
            continue
        if read.bit & (other.tested | other.acted_on) and is_open(other, read):
            yield other, read


def _closes(write: Write) -> bool:
    """The write is of a sort that stops a second call: a flag, a count, a balance or a time."""
    value = write.value
    return write.how != "push" and (
        value.op in ("constant", "+", "-", "struct", "with", "timestamp", "number") or value.is_constant
    )


def _is_checked_again(trace: Trace, call: Call, read: Read, write: Write) -> bool:
    """After the call the variable must still allow it, by a requirement or a subtraction that reverts."""
    if any(
        call.precedes(again) and again.precedes(write) and again.place.key == write.place.key
        for _, again in _gates(trace)
    ):
        return True
    debit = write.value.event
    if not (isinstance(debit, Compute) and debit.operator == "-" and debit.detail.checked):
        return False
    priced = any(ratio.operator == "/" and read.feeds(ratio.right) for ratio in trace.computations)
    return debit.left.op == "load" and call.precedes(debit.left.event) and not priced


def _is_flag(value: Value) -> bool:
    """The same in every call. Assembly saves gas by using the contract's address for "set"."""
    return value.is_constant or value.origins == THIS


def locked_siblings(trace: Trace) -> list[Trace]:
    """The other functions that write what this one writes and hand over control, if every one of them holds a lock."""
    siblings = {
        other: None
        for write in trace.writes
        for other, _ in trace.deployment.writes_to(write.place)
        if other is not trace
    }
    exposed = [other for other in siblings if other.is_entry and handoffs(other) and not runs_once(other)]
    return exposed if len(exposed) > 1 and all(map(mutexes, exposed)) else []
