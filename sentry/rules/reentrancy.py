"""Someone else's code runs while this contract's books are unfinished."""

from collections.abc import Iterator
from itertools import islice

from sentry.findings import Severity
from sentry.flow.callers import is_open
from sentry.flow.events import Call, Write
from sentry.flow.handoffs import Handoff, handoffs, locked_siblings
from sentry.flow.initializers import runs_once
from sentry.flow.locks import locks_held, mutexes
from sentry.flow.markets import ratios
from sentry.flow.places import Place, per_slot
from sentry.flow.stale import Stale, late_writes, other_ways_in, stale_state
from sentry.flow.tokens import measured_around, own_balances, transfers
from sentry.flow.trace import Trace, bits, remembered
from sentry.flow.values import TIME
from sentry.program import behaviour
from sentry.rules import wording
from sentry.rules.claims import Claim, kind, signals

_UPDATE_FIRST = "update the state before the call, or lock every function that uses it"


@kind(
    "reentrancy/state_after_call",
    "State is updated after an external call",
    Severity.HIGH,
    _UPDATE_FIRST,
    needs="calls",
)
def state_after_call(trace: Trace) -> Iterator[Claim]:
    return (claim for name, claim in _verdicts(trace) if name == "state_after_call")


@kind(
    "reentrancy/cross_function",
    "An unlocked function can use state that is out of date",
    Severity.HIGH,
    _UPDATE_FIRST,
    needs="calls",
)
def cross_function(trace: Trace) -> Iterator[Claim]:
    return (claim for name, claim in _verdicts(trace) if name == "cross_function")


@kind(
    "reentrancy/token_hook",
    "A token's callback runs before state is updated",
    Severity.MEDIUM,
    _UPDATE_FIRST,
    needs="calls",
)
def token_hook(trace: Trace) -> Iterator[Claim]:
    return (claim for name, claim in _verdicts(trace) if name == "token_hook")


@kind(
    "reentrancy/read_only",
    "A view gives a wrong answer during an external call",
    Severity.MEDIUM,
    "update the state before the call, or make the view revert while the lock is held",
    needs="calls",
)
def read_only(trace: Trace) -> Iterator[Claim]:
    yield from (claim for name, claim in _verdicts(trace) if name == "read_only")
    for call in trace.calls:
        if call.name in behaviour.READ_ONLY_REENTRANT and call.bit & (trace.returned | trace.acted_on):
            says = f"relies on {wording.called(call)}, which is out of step while the pool pays Ether out"
            yield Claim(call, says, "can be read in the middle of a withdrawal", lead=True, signals=["pool"])


@kind(
    "reentrancy/balance_diff",
    "A balance difference can count one deposit twice",
    Severity.HIGH,
    "lock the function and every other one that changes this balance",
    needs="calls",
)
def balance_diff(trace: Trace) -> Iterator[Claim]:
    for handoff in _reachable(trace):
        call = handoff.call
        for before, after in islice(measured_around(trace, call), 1):
            both = before.event.bit | after.event.bit
            credits = [event for event in (*trace.writes, *trace.actions) if event.deps & both == both]
            if not credits or locks_held(trace, call) or not is_open(trace, call):
                continue
            # A token that the caller invents can report any balance anyway; the risk is a real one with hooks.
            direct = handoff.way in ("direct", "hook") and before.holder.op == "this"
            yield Claim(
                call,
                f"credits the change in a balance across {wording.called(call)} and holds no lock",
                "a nested call changes the same balance",
                [(before.event, "measured here"), (call, "control leaves here"), (after.event, "measured again")],
                lead=not (
                    handoff.way == "hook"
                    or (direct and call.target.key != (before.token or call.value).key)
                    or _is_pull(trace, handoff)
                ),
                severity=Severity.HIGH if direct else Severity.MEDIUM,
                within=[before.event, after.event],
                signals=[handoff.way],
            )


def _reachable(trace: Trace) -> list[Handoff]:
    return handoffs(trace) if trace.is_entry and trace.changes_state and not runs_once(trace) else []


@remembered
def _verdicts(trace: Trace) -> list[tuple[str, Claim]]:
    found = []
    for handoff in _reachable(trace):
        stale = sorted(
            stale_state(trace, handoff.call), key=lambda state: (state.checked_again, not state.pays, not state.gates)
        )
        if verdict := _stale_verdict(trace, handoff, stale) if stale else _unfinished(trace, handoff):
            found.append(verdict)
            if verdict[1].rejected:  # no lock covers a view
                found.append(("read_only", verdict[1]._replace(rejected=None, lead=True, severity=Severity.MEDIUM)))
    return found


def _stale_verdict(trace: Trace, handoff: Handoff, stale: list[Stale]) -> tuple[str, Claim]:
    call = handoff.call
    held, open_to_all = locks_held(trace, call), is_open(trace, call)
    claim = _describe(trace, handoff, stale[0])
    own_kind = "state_after_call" if handoff.way == "direct" else "token_hook"
    if open_to_all and not held:
        return own_kind, claim
    first_of_each: dict[object, Stale] = {}
    for state in stale:
        first_of_each.setdefault(state.write.place.slot, state)
    for state in first_of_each.values():
        for other, read in other_ways_in(trace, held, state.write.place):
            changes = [write for write in other.writes if write.place.overlaps(state.write.place)]
            writes = bool(changes) and (
                bool(transfers(other)) or any(w.value.op in ("+", "-") and not w.value.origins & TIME for w in changes)
            )
            claim = _describe(trace, handoff, state)
            return "cross_function", claim._replace(
                says=f"{claim.says}, and {wording.function(other)} can use it meanwhile",
                steps=[*claim.steps, (read, f"{wording.function(other)} holds no lock")],
                lead=claim.lead or not writes or not open_to_all or handoff.way == "erc777",
                signals=[*claim.signals, *signals(writes=writes)],
                facts={**claim.facts, "other": other.function.signature},
            )
    if not open_to_all:
        # A minter or a router passes its own users' addresses on.
        return own_kind, claim._replace(
            lead=claim.lead or handoff.way != "hook" or bool(held), severity=Severity.MEDIUM
        )
    if view := _exposed_view(trace, call):
        says = f"{claim.says}, and {wording.function(view)} reports the half-updated state meanwhile"
        return "read_only", claim._replace(
            says=says, lead=handoff.way != "direct" or not call.sends_ether, severity=Severity.MEDIUM
        )
    if claim.lead:
        return "read_only", claim._replace(severity=Severity.MEDIUM, signals=[*claim.signals, "locked"])
    return own_kind, claim._replace(rejected=f"every function that uses {stale[0].write.place.name} holds the lock")


def _describe(trace: Trace, handoff: Handoff, state: Stale) -> Claim:
    call, write = handoff.call, state.write
    who, variable = wording.named(trace, handoff.account), wording.written(write)
    action = (
        f"pays {who}" if call.sends_ether else f"calls {who}" if handoff.way == "direct" else f"lets {who} take control"
    )
    update = "clears" if write.value.number == 0 else "updates"
    decides = state.pays or state.gates
    if handoff.way == "erc777":
        decides = bool(write.place.keys) and (state.pays or (state.gates and write.value.op not in ("+", "-")))
    takes_control = "the caller" if handoff.account.op == "sender" else who
    label = (
        "a token with hooks hands over control here"
        if handoff.way == "erc777"
        else f"{takes_control} takes control here"
    )
    return Claim(
        call,
        f"{action} before it {update} {variable}",
        label,
        [
            (state.read, "read here"),
            (call, label),
            (write, f"{'cleared' if update == 'clears' else 'updated'} too late"),
        ],
        lead=not decides or state.checked_again or _is_doubtful(trace, handoff, state),
        severity=Severity.HIGH if handoff.way in ("direct", "hook") else Severity.MEDIUM,
        within=[write],
        signals=[handoff.way, *signals(pays=state.pays, gates=state.gates, own_account=write.place.is_callers)],
        facts={"variable": write.place.name, "late_write": f"{write.node.start}:{write.node.end}", "way": handoff.way},
    )


def _exposed_view(trace: Trace, call: Call) -> Trace | None:
    """A view that divides something already changed by something not yet changed."""
    late = late_writes(trace, call)
    early = [write for write in trace.writes if write.precedes(call) and write.place.slot not in mutexes(trace)]
    for view in trace.deployment.entries:
        if view.changes_state or view.requirements:
            continue
        for ratio in view.computations:
            reads = [read for read in view.reads if read.feeds(ratio)] if ratio.operator == "/" else []
            behind = any(read.place.overlaps(write.place) for read in reads for write in late)
            ahead = any(read.place.overlaps(write.place) for read in reads for write in early)
            if behind and (ahead or ratio.deps & own_balances(view)):
                return view
    return None


def _unfinished(trace: Trace, handoff: Handoff) -> tuple[str, Claim] | None:
    """No one variable is shown to be stale, but work remains after the call."""
    call = handoff.call
    if mutexes(trace):
        return None
    late = late_writes(trace, call)
    later_calls = [other for other in trace.actions if other.past & call.bit]
    measured = own_balances(trace) & call.past
    priced = bool(measured) and any(event.deps & measured for event in (*late, *later_calls))
    if not (late or later_calls or handoff.way == "hook" or own_balances(trace)):
        return None
    unbooked = list(islice((w for w in late if _is_relied_on(trace, w)), 1)) if handoff.way == "hook" else []
    prices = bits(ratio for ratio in ratios(trace) if ratio.deps & measured) if measured else 0
    mispriced = [w for w in late if w.deps & prices] if prices and is_open(trace, call) else []
    unfinished = f"before it updates {wording.written(unbooked[0])}" if unbooked else "before it has finished"
    if mispriced:
        unfinished = f"between pricing by its balance and updating {wording.written(mispriced[0])}"
    siblings = locked_siblings(trace) if late and is_open(trace, call) else []
    habit = f" as {wording.function(siblings[0])} does" if siblings else ""
    rest = [*unbooked, *mispriced, *late, *later_calls][:1]
    claim = Claim(
        call,
        f"lets {wording.named(trace, handoff.account)} take control {unfinished}, and holds no lock{habit}",
        "control leaves here",
        [(call, "control leaves here"), *((event, "this comes after") for event in rest)],
        lead=not (unbooked or mispriced or siblings),
        severity=Severity.MEDIUM,
        within=rest,
        frame=None if rest else trace.root,  # what is unfinished then lies with whoever called
        signals=[handoff.way, *signals(unfinished=True, late_write=late, priced=priced, siblings=siblings)],
    )
    return "state_after_call" if handoff.way == "direct" else "token_hook", claim


def _is_pull(trace: Trace, handoff: Handoff) -> bool:
    """A deposit of any token that the caller names, so one with hooks too."""
    return handoff.way == "token" and any(t.call is handoff.call and t.is_incoming for t in transfers(trace))


def _is_relied_on(trace: Trace, write: Write) -> bool:
    """A total or a list that another open function decides by, unlike a token's URI."""
    counted = write.value.op in ("+", "-") or write.how == "push"
    return counted and _decides_elsewhere(trace, write.place)


@per_slot
def _decides_elsewhere(trace: Trace, place: Place) -> bool:
    return any(
        read.bit & other.tested or any(map(read.feeds, other.actions))
        for other, read in other_ways_in(trace, set(), place)
    )


def _is_doubtful(trace: Trace, handoff: Handoff, state: Stale) -> bool:
    call, write = handoff.call, state.write
    if not state.pays and (
        write.frame.function.file.is_dependency or (handoff.way == "erc777" and not write.place.variable)
    ):
        return True
    # An entry that is kept under the stranger's own contract is the only one that the stranger can spoil.
    own_market = (
        call.target.op != "sender"
        and not call.sends_ether
        and any(key.key == call.target.key for key in write.place.keys)
    )
    return own_market and not (
        state.pays and any(t.call is call and t.recipient.op == "sender" for t in transfers(trace))
    )
