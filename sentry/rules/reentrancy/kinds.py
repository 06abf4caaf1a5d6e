"""Someone else's code runs while this contract's books are unfinished."""

from collections.abc import Hashable, Iterator

from sentry.facts.assumptions import takes_any_token
from sentry.facts.custody import is_funded
from sentry.facts.guards import is_open
from sentry.facts.initializers import runs_once
from sentry.facts.locks import locks_held, mutexes
from sentry.facts.origins import users_choose
from sentry.facts.stale import Stale, bookings, is_written_back, other_ways_in, stale_state
from sentry.facts.tokens import Holding, measured_around, transfer_by_call, transfers
from sentry.facts.untrusted_calls import UntrustedCall, locked_siblings, untrusted_calls
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.events import Call, Event, Read, Write
from sentry.flow.trace.places import Place
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import ARGUMENT, TIME
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind, signals
from sentry.rules.reentrancy.out_of_step import (
    lent_during,
    mispriced_meanwhile,
    outdated_flag,
    priced_after,
    repaid_by_deposit,
    stale_elsewhere,
)
from sentry.rules.reentrancy.unfinished import feed_one_effect, work_after
from sentry.rules.reentrancy.views import exposed_view
from sentry.solidity.tables import names

_UPDATE_FIRST = "update the state before the call, or lock every function that uses it"


@kind(
    "reentrancy/state_after_call",
    "State is updated after an external call",
    Severity.HIGH,
    _UPDATE_FIRST,
    needs="calls",
)
def state_after_call(trace: Trace) -> Iterator[Claim]:
    """An untrusted call between reading state and updating it, with no lock held."""
    return (claim for name, claim in _verdicts(trace) if name == "state_after_call")


@kind(
    "reentrancy/cross_function",
    "An unlocked function can use state that is out of date",
    Severity.HIGH,
    _UPDATE_FIRST,
    needs="calls",
)
def cross_function(trace: Trace) -> Iterator[Claim]:
    """State that is stale during an untrusted call, and that a function without the lock uses."""
    return (claim for name, claim in _verdicts(trace) if name == "cross_function")


@kind(
    "reentrancy/token_hook",
    "A token's callback runs before state is updated",
    Severity.MEDIUM,
    _UPDATE_FIRST,
    needs="calls",
)
def token_hook(trace: Trace) -> Iterator[Claim]:
    """A token transfer that can call its sender or recipient while state is stale."""
    return (claim for name, claim in _verdicts(trace) if name == "token_hook")


@kind(
    "reentrancy/read_only",
    "A view gives a wrong answer during an external call",
    Severity.MEDIUM,
    "update the state before the call, or make the view revert while the lock is held",
    needs="calls",
)
def read_only(trace: Trace) -> Iterator[Claim]:
    """A view that reports half-updated state during a call, here or in a pool that is read."""
    yield from (claim for name, claim in _verdicts(trace) if name == "read_only")
    for call in trace.calls:
        if call.name in names.READ_ONLY_REENTRANT and trace.flows_to(call, "result", "effect"):
            says = f"relies on {wording.called(call)}, which is out of step while the pool pays Ether out"
            yield Claim(
                call,
                says,
                "can be read in the middle of a withdrawal",
                lead="depends_on_other_contract",
                signals=["pool"],
            )


@kind(
    "reentrancy/balance_diff",
    "A balance difference can count one deposit twice",
    Severity.HIGH,
    "lock the function and every other one that changes this balance",
    needs="calls",
)
def balance_diff(trace: Trace) -> Iterator[Claim]:
    """A balance that is measured around an untrusted call and credited, with no lock held."""
    for untrusted in _reachable(trace):
        call = untrusted.call
        if measured := measured_around(trace, call):
            before, after = measured
            credited = feed_one_effect(trace, before.event, after.event)
            if (
                not (credited or _proves_payment(trace, before, after))
                or locks_held(trace, call)
                or not is_open(trace, call)
            ):
                continue
            deed = "credits" if credited else "accepts as payment"
            # A token that the caller invents can report any balance anyway; the risk is a real one with hooks.
            direct = untrusted.way in ("direct", "hook") and not users_choose(trace, before.holder)
            yield Claim(
                call,
                f"{deed} the change in a balance across {wording.called(call)} and holds no lock",
                "a nested call changes the same balance",
                [(before.event, "measured here"), (call, "control leaves here"), (after.event, "measured again")],
                lead=doubt(
                    depends_on_token=not (
                        untrusted.way == "hook"
                        or (direct and call.target.key != (before.token or call.value).key)
                        or _is_pull(trace, untrusted)
                    ),
                    no_loss_shown=not bookings(trace) and not is_funded(trace.deployment),
                ),
                severity=Severity.HIGH if direct else Severity.MEDIUM,
                within=[before.event, after.event],
                signals=[untrusted.way],
            )


def _proves_payment(trace: Trace, before: Holding, after: Holding) -> bool:
    """The contract's balance must have grown, and something is given for that. A loan only has to come back."""
    tests = (each.condition for each in trace.requirements if before.event.feeds(each) and each.depends_on(ARGUMENT))
    larger = (test if test.op == "==" else test.args[1] for test in tests if test.op in ("<", "<=", "=="))
    paid = {None if each.standard == "ether" else each.call.target.key for each in transfers(trace) if each.is_outgoing}
    is_loan = (before.token.key if before.token else None) in paid
    is_own = before.holder.op == "this"
    return is_own and not is_loan and bool(bookings(trace) or paid) and any(map(after.event.feeds, larger))


def _reachable(trace: Trace) -> list[UntrustedCall]:
    return untrusted_calls(trace) if trace.is_entry and trace.changes_state and not runs_once(trace) else []


@remembered
def _verdicts(trace: Trace) -> list[tuple[str, Claim]]:
    found = []
    for untrusted in _reachable(trace):
        stale = sorted(
            stale_state(trace, untrusted.call), key=lambda state: (state.checked_again, not state.pays, not state.gates)
        )
        verdict = _stale_verdict(trace, untrusted, stale) if stale else _unfinished(trace, untrusted)
        if not verdict or verdict[1].lead:
            verdict = _out_of_step(trace, untrusted) or verdict
        if verdict:
            found.append(verdict)
            if verdict[1].rejected:  # no lock covers a view
                found.append(("read_only", verdict[1]._replace(rejected=None, lead="locked", severity=Severity.MEDIUM)))
    return found


def _out_of_step(trace: Trace, untrusted: UntrustedCall) -> tuple[str, Claim] | None:
    """What is out of date is a balance, a flag that others set, or another contract's state."""
    call, who = untrusted.call, wording.quoted(trace, untrusted.account)
    if untrusted.way == "erc777" or not is_open(trace, call):
        return None
    leaves = f"{who} takes control here"
    if untrusted.way == "direct" and (claim := _during_loan(trace, call, who)):
        return "cross_function", claim
    if untrusted.way == "direct" and (flag := outdated_flag(trace, call)):
        other = wording.function(flag[1])
        says = f"tests {flag[0].place.name} only before it calls {who}, and {other} can pay that record out meanwhile"
        return "cross_function", Claim(call, says, leaves, [(flag[0], "tested here")], within=[flag[0]])
    if locks_held(trace, call):
        return None
    if credit := priced_after(trace, call):
        says = f"lets {who} take control after the Ether has come in, and before it is priced by the contract's balance"
        return "state_after_call", Claim(call, says, leaves, [(credit, "credited here")], within=[credit])
    if untrusted.way != "token" and (elsewhere := stale_elsewhere(trace, call)):
        question, update = elsewhere
        says = (
            f"lets {who} take control before {wording.called(update)} changes what {wording.called(question)} answers"
        )
        steps = [(question, "read here"), (call, leaves), (update, "updated too late")]
        claim = Claim(call, says, leaves, steps, within=[update], signals=["elsewhere"], severity=Severity.MEDIUM)
        return "state_after_call", claim
    return None


def _during_loan(trace: Trace, call: Call, who: str) -> Claim | None:
    if not (loan := lent_during(trace, call)):
        return None
    if mispriced := mispriced_meanwhile(trace, call):
        harm = f"{wording.function(mispriced[0])} can issue shares by the lowered balance meanwhile"
        step: tuple[Event, str] = (mispriced[1], "divides by the balance")
    elif deposit := repaid_by_deposit(trace, call):
        harm = f"a deposit through {wording.function(deposit[0])} counts as the repayment"
        step = (deposit[1], "credits the borrower")
    else:
        return None
    says = f"calls {who} while funds are lent out, and {harm}"
    return Claim(call, says, f"{who} takes control here", [(loan, "lent here"), step], within=[loan], signals=["loan"])


def _stale_verdict(trace: Trace, untrusted: UntrustedCall, stale: list[Stale]) -> tuple[str, Claim]:
    call = untrusted.call
    held, open_to_all = locks_held(trace, call), is_open(trace, call)
    claim = _describe(trace, untrusted, stale[0])
    own_kind = "state_after_call" if untrusted.way == "direct" else "token_hook"
    if open_to_all and not held:
        return own_kind, claim
    first_of_each: dict[object, Stale] = {}
    for state in stale:
        first_of_each.setdefault(state.write.place.slot, state)
    for state in first_of_each.values():
        if way_in := _way_in(trace, held, state.write.place):
            other, read, writes = way_in
            claim = _describe(trace, untrusted, state)
            return "cross_function", claim._replace(
                says=f"{claim.says}, and {wording.function(other)} can use it meanwhile",
                steps=[*claim.steps, (read, f"{wording.function(other)} holds no lock")],
                lead=claim.lead
                or doubt(
                    no_loss_shown=not writes,
                    privileged_caller=not open_to_all,
                    depends_on_token=untrusted.way == "erc777",
                ),
                signals=[*claim.signals, *signals(writes=writes)],
                facts={**claim.facts, "other": other.function.signature},
            )
    if not open_to_all:
        # A minter or a router passes its own users' addresses on.
        return own_kind, claim._replace(
            lead=claim.lead or doubt(privileged_caller=untrusted.way != "hook", locked=held), severity=Severity.MEDIUM
        )
    if view := exposed_view(trace, call):
        says = f"{claim.says}, and {wording.function(view)} reports the half-updated state meanwhile"
        return "read_only", claim._replace(
            says=says, lead=doubt(locked=untrusted.way != "direct" or not call.sends_ether), severity=Severity.MEDIUM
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
    counts = any(write.value.op in ("+", "-") and not write.value.comes_from(TIME) for write in changes)
    return other, read, bool(changes and (counts or transfers(other)))


def _describe(trace: Trace, untrusted: UntrustedCall, state: Stale) -> Claim:
    call, write = untrusted.call, state.write
    who, variable = wording.quoted(trace, untrusted.account), wording.written(write)
    action = (
        f"pays {who}"
        if call.sends_ether
        else f"calls {who}"
        if untrusted.way == "direct"
        else f"lets {who} take control"
    )
    update = "clears" if write.value.number == 0 else "updates"
    decides = state.pays or state.gates or (untrusted.way == "direct" and is_written_back(trace, call, state))
    if untrusted.way == "erc777":
        decides = bool(write.place.keys) and (state.pays or (state.gates and write.value.op not in ("+", "-")))
    takes_control = "the caller" if untrusted.account.op == "sender" else who
    label = (
        "a token with hooks hands over control here"
        if untrusted.way == "erc777"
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
        lead=doubt(
            no_loss_shown=not decides or _is_doubtful(trace, untrusted, state),
            outcome_checked=state.checked_again,
            depends_on_token=_needs_odd_token(trace, untrusted),
        ),
        severity=Severity.HIGH if untrusted.way in ("direct", "hook") else Severity.MEDIUM,
        within=[write],
        signals=[untrusted.way, *signals(pays=state.pays, gates=state.gates, own_account=write.place.is_callers)],
        facts={
            "variable": write.place.name,
            "late_write": f"{write.node.start}:{write.node.end}",
            "way": untrusted.way,
        },
    )


def _unfinished(trace: Trace, untrusted: UntrustedCall) -> tuple[str, Claim] | None:
    """No one variable is shown to be stale, but the books are written after the call."""
    call = untrusted.call
    if mutexes(trace) or not (work := work_after(trace, untrusted)):
        return None
    priced, unbooked, mispriced, remaining = work
    siblings = locked_siblings(trace) if is_open(trace, call) else []
    if not (unbooked or mispriced or siblings):
        return None
    unfinished = f"before it updates {wording.written(unbooked)}" if unbooked else "before it has finished"
    if isinstance(mispriced, Write):
        unfinished = f"between pricing by its balance and updating {wording.written(mispriced)}"
    habit = f" as {wording.function(siblings[0])} does" if siblings else ""
    claim = Claim(
        call,
        f"lets {wording.quoted(trace, untrusted.account)} take control {unfinished}, and holds no lock{habit}",
        "control leaves here",
        [(call, "control leaves here"), (remaining, "this comes after")],
        lead=doubt(depends_on_token=not siblings and _needs_odd_token(trace, untrusted)),
        severity=Severity.MEDIUM,
        within=[remaining],
        signals=[untrusted.way, *signals(unfinished=True, late_write=True, priced=priced, siblings=siblings)],
    )
    return "state_after_call" if untrusted.way == "direct" else "token_hook", claim


def _needs_odd_token(trace: Trace, untrusted: UntrustedCall) -> bool:
    """Few tokens call the sender or the recipient, and a team knows whether it admits one."""
    return untrusted.way == "erc777" and not takes_any_token(trace)


def _is_pull(trace: Trace, untrusted: UntrustedCall) -> bool:
    """A deposit of any token that the caller names, so one with hooks too."""
    transfer = transfer_by_call(trace).get(untrusted.call)
    return untrusted.way == "token" and transfer is not None and transfer.is_incoming


def _is_doubtful(trace: Trace, untrusted: UntrustedCall, state: Stale) -> bool:
    call, write = untrusted.call, state.write
    if not state.pays and (
        write.frame.function.file.is_dependency or (untrusted.way == "erc777" and not write.place.variable)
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
