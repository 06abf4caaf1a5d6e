"""Someone else's code runs while this contract's books are unfinished."""

from collections.abc import Hashable, Iterator

from sentry.analysis.guards import is_open
from sentry.analysis.initializers import runs_once
from sentry.analysis.locks import locks_held, mutexes
from sentry.findings import Severity
from sentry.protocols import names
from sentry.protocols.handoffs import Handoff, handoffs, locked_siblings
from sentry.protocols.markets import ratios
from sentry.protocols.stale import Stale, bookings, other_ways_in, stale_state
from sentry.protocols.tokens import measured_around, own_balances, transfer_by_call, transfers
from sentry.protocols.views import exposed_view
from sentry.rules import wording
from sentry.rules.claims import Claim, kind, signals
from sentry.trace.answers import remembered, remembered_by
from sentry.trace.events import Event, Read, Write
from sentry.trace.lookup import Lookup, by_deps
from sentry.trace.places import Place, per_slot
from sentry.trace.trace import Trace, bits
from sentry.trace.uses import actions_fed, writes_over
from sentry.trace.values import TIME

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
        if call.name in names.READ_ONLY_REENTRANT and call.bit & (trace.returned | trace.acted_on):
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
        if measured := measured_around(trace, call):
            before, after = measured
            credited = any(map(before.event.feeds, _effects_fed(trace).meeting(after.event.bit)))
            if not credited or locks_held(trace, call) or not is_open(trace, call):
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


@remembered
def _effects_fed(trace: Trace) -> Lookup[Event]:
    return by_deps([*trace.writes, *trace.actions])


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
        if way_in := _way_in(trace, held, state.write.place):
            other, read, writes = way_in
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
    if view := exposed_view(trace, call):
        says = f"{claim.says}, and {wording.function(view)} reports the half-updated state meanwhile"
        return "read_only", claim._replace(
            says=says, lead=handoff.way != "direct" or not call.sends_ether, severity=Severity.MEDIUM
        )
    if claim.lead:
        return "read_only", claim._replace(severity=Severity.MEDIUM, signals=[*claim.signals, "locked"])
    return own_kind, claim._replace(rejected=f"every function that uses {stale[0].write.place.name} holds the lock")


@remembered_by(lambda held, place: (frozenset(held), place.slot))
def _way_in(trace: Trace, held: set[Hashable], place: Place) -> tuple[Trace, Read, bool] | None:
    """The first function that can use the place while these locks are held, its read, and whether it books there."""
    if not (way_in := next(other_ways_in(trace, held, place), None)):
        return None
    other, read = way_in
    changes = list(other.among(writes_over(other, place), Write))
    counts = any(write.value.op in ("+", "-") and not write.value.origins & TIME for write in changes)
    return other, read, bool(changes and (counts or transfers(other)))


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


def _unfinished(trace: Trace, handoff: Handoff) -> tuple[str, Claim] | None:
    """No one variable is shown to be stale, but work remains after the call."""
    call = handoff.call
    if mutexes(trace):
        return None
    late, later_calls = bookings(trace) & trace.following(call), trace.action_bits & trace.following(call)
    if not (late or later_calls or handoff.way == "hook" or own_balances(trace)):
        return None
    measured = own_balances(trace) & call.past
    priced = measured and _effects_fed(trace).first(measured, late | later_calls)
    unbooked = trace.first(late & _relied_on(trace), Write) if late and handoff.way == "hook" else None
    prices = _prices(trace)[call.index] if priced and is_open(trace, call) else 0
    mispriced = _effects_fed(trace).first(prices, late) if prices else None
    unfinished = f"before it updates {wording.written(unbooked)}" if unbooked else "before it has finished"
    if isinstance(mispriced, Write):
        unfinished = f"between pricing by its balance and updating {wording.written(mispriced)}"
    siblings = locked_siblings(trace) if late and is_open(trace, call) else []
    habit = f" as {wording.function(siblings[0])} does" if siblings else ""
    remaining = unbooked or mispriced or trace.first(late or later_calls, Event)
    rest = [remaining] if remaining else []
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


@remembered
def _prices(trace: Trace) -> list[int]:
    """By event, the bits of the ratios that use a balance which can have been read by then."""
    by_reading: dict[Event, int] = {}
    for ratio in ratios(trace):
        pending = ratio.deps & own_balances(trace)
        while reading := trace.first(pending, Event):
            by_reading[reading] = by_reading.get(reading, 0) | ratio.bit
            pending &= ~(reading.bit | trace.following(reading))  # these come too late to add anything
    return trace.gathered(by_reading)


def _is_pull(trace: Trace, handoff: Handoff) -> bool:
    """A deposit of any token that the caller names, so one with hooks too."""
    transfer = transfer_by_call(trace).get(handoff.call)
    return handoff.way == "token" and transfer is not None and transfer.is_incoming


@remembered
def _relied_on(trace: Trace) -> int:
    """The bits of the writes to a total or a list that another open function decides by, unlike a token's URI."""
    counted = (write for write in trace.writes if write.value.op in ("+", "-") or write.how == "push")
    return bits(write for write in counted if _decides_elsewhere(trace, write.place))


@per_slot
def _decides_elsewhere(trace: Trace, place: Place) -> bool:
    return any(
        read.bit & other.tested or actions_fed(other).first(read.bit)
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
    transfer = transfer_by_call(trace).get(call)
    return own_market and not (state.pays and transfer and transfer.recipient.op == "sender")
