"""A caller with no privilege can do what only some should."""

from collections.abc import Iterator

from sentry.facts.conditions import facts
from sentry.facts.custody import holds_approvals, is_funded, is_kept, right_elsewhere
from sentry.facts.funds import overdrafts, repeatable_payouts
from sentry.facts.guards import CALLER, Access, access, consents, guards, is_caller, partly_guarded
from sentry.facts.impacts import controls_destruction, open_upgrade
from sentry.facts.initializers import runs_once
from sentry.facts.locks import mutexes
from sentry.facts.origins import from_caller, is_assigned_to_caller, is_free_at, is_input, named_by_caller, payments_in
from sentry.facts.tokens import transfers
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Event
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, SENDER
from sentry.rules import wording
from sentry.rules.access_control.callbacks import was_started_here
from sentry.rules.access_control.named_contracts import dangling_approvals, misplaced_trust
from sentry.rules.access_control.repeats import inexhaustible_payouts
from sentry.rules.claims import Claim, doubt, kind, signals
from sentry.rules.exposures import exposures, undecided, unless_protected
from sentry.solidity.tables import names


@kind(
    "access_control/missing_check",
    "Anyone can call a privileged function",
    Severity.HIGH,
    "restrict who may call it",
    needs="changes_state",
)
def missing_check(trace: Trace) -> Iterator[Claim]:
    """A write or a payout with an impact on others, which no guard covers."""
    if not trace.is_entry or runs_once(trace) or _broken_check(trace) or _meant_to_run_once(trace):
        return
    if upgrade := open_upgrade(trace):
        says = "lets anyone replace the contract's code"
        claim = Claim(upgrade[1], says, "checks nothing about the caller", frame=upgrade[0], signals=["upgrade"])
        yield from unless_protected(trace, claim)
        return
    yield from exposures(trace)


@kind(
    "access_control/wrong_check",
    "A check on the caller stops nobody",
    Severity.HIGH,
    "revert unless the caller is the privileged account",
    needs="changes_state",
)
def wrong_check(trace: Trace) -> Iterator[Claim]:
    """A check on the caller that is dropped, turned round, or left off some paths."""
    for check, debit in overdrafts(trace):
        says = f"demands that the amount is at least the caller's {debit.place.name}, not at most"
        yield Claim(check, says, "turned round", [(debit, "taken here, with no other limit")], frame=trace.root)
    if broken := _broken_check(trace):
        event, fault = broken
        for claim in exposures(trace) or _any_effect(trace):
            yield claim._replace(
                says=f"{claim.says}: its check {fault}", steps=[(event, fault), *claim.steps], lead=None
            )
    elif trace.is_entry:
        skippable = [
            e for e, level in guards(trace).items() if level is Access.PRIVILEGED and getattr(e, "enforced", False)
        ]
        for claim in _any_effect(trace) if skippable and not payments_in(trace) else ():
            says = "checks its caller on only some of its paths"
            yield claim._replace(says=says, steps=[(skippable[0], "not always reached")], lead="partly_guarded")


@kind(
    "access_control/unprotected_initializer",
    "Anyone can run the set-up again",
    Severity.HIGH,
    "make it the constructor, or let it run only once",
    needs="changes_state",
)
def unprotected_initializer(trace: Trace) -> Iterator[Claim]:
    """A set-up function that can run again, or whose first caller can destroy the contract."""
    if trace.is_entry and runs_once(trace) and (write := controls_destruction(trace)):
        says = f"lets the first caller set {write.place.name} and then destroy the contract"
        claim = Claim(
            write, says, "no constructor closes this", facts={"variable": write.place.name, "impact": "guard"}
        )
        yield from unless_protected(trace, claim._replace(frame=trace.root))
    if _meant_to_run_once(trace) and not _broken_check(trace):
        for claim in exposures(trace):
            yield claim._replace(says=f"is no constructor and can run again, so it {claim.says}")


@kind(
    "access_control/arbitrary_from",
    "Anyone can spend another account's approval",
    Severity.HIGH,
    "take the tokens from msg.sender, or require the owner's signature",
    needs="actions",
)
def arbitrary_from(trace: Trace) -> Iterator[Claim]:
    """A pull of tokens from an account that the caller names and that has not consented."""
    pulls = [(t.call, t.source, t.recipient) for t in transfers(trace) if t.recipient.key != t.source.key]
    pulls += [(c, c.arguments[0], c.target) for c in trace.actions if c.name == "burnFrom" and len(c.arguments) == 2]
    for call, payer, recipient in pulls if trace.is_entry else ():
        if (
            not (source := named_by_caller(payer))
            or not from_caller(trace, source)
            or call.name.startswith("safeBatch")
            or is_assigned_to_caller(trace, call.target)
        ):
            continue
        says = f"takes tokens from {wording.quoted(trace, source)}, whom the caller names freely"
        claim = Claim(
            call,
            says,
            "spends whatever that account has approved",
            frame=trace.root,
            facts={"from": wording.named(trace, source)},
        )
        if access(trace, call) <= Access.HOLDER and not consents(trace, call, payer):
            credited = payer.key in _written_keys(trace)
            forced = credited and recipient.op == "this"
            yield claim._replace(
                severity=Severity.MEDIUM if forced else Severity.HIGH,
                lead=doubt(partly_guarded=partly_guarded(trace, call), set_up_only=runs_once(trace)),
            )
        elif access(trace, call) in (Access.SIGNED, Access.UNSURE):
            yield from unless_protected(trace, claim)


@remembered
def _written_keys(trace: Trace) -> set[int]:
    return {key.key for write in trace.writes for key in write.place.keys}


@kind(
    "access_control/arbitrary_call",
    "Anyone can make the contract call anything",
    Severity.HIGH,
    "allow only listed targets and functions",
    needs="actions",
)
def arbitrary_call(trace: Trace) -> Iterator[Claim]:
    """A low-level call whose data, and perhaps whose target, the caller writes."""
    for call in trace.actions:
        if (
            call.how != "call"
            or call.name
            or not call.payload
            or not (is_input(call.payload) or call.payload.op == "calldata")
        ):
            continue
        if call.target.op in ("this", "sender") or access(trace, call) > Access.HOLDER:
            continue
        anywhere = is_free_at(trace, call.target, call)
        valuable = holds_approvals(trace.deployment) or is_funded(trace.deployment) or right_elsewhere(trace.deployment)
        says = f"sends data that the caller writes to {wording.quoted(trace, call.target)}"
        yield Claim(
            call,
            says + (", which the caller also picks" if anywhere else ""),
            "runs with this contract's balances, approvals and rights",
            lead=doubt(
                not_caller_controlled=not anywhere,
                no_loss_shown=not valuable,
                partly_guarded=partly_guarded(trace, call),
            ),
            signals=signals(anywhere=anywhere, valuable=valuable),
        )


@kind(
    "access_control/unverified_callback",
    "A callback acts without checking who started it",
    Severity.HIGH,
    "require that msg.sender is the pool and that this contract started the operation",
    needs="changes_state",
)
def unverified_callback(trace: Trace) -> Iterator[Claim]:
    """A callback that acts for any caller, or on a loan that a stranger started."""
    name = trace.function.name
    known = name in names.CALLBACKS
    yield from _trusting_receiver(trace)
    if not trace.is_entry or not trace.actions or not (known or name.endswith(names.CALLBACK_SUFFIXES)):
        return
    action = next((transfer.call for transfer in transfers(trace)), trace.actions[0])
    level = access(trace, action)
    if level is Access.HOLDER and not guards(trace):
        level = Access.ANYONE  # it compares the caller with what the caller sends
    if level in (Access.ANYONE, Access.UNSURE) and not was_started_here(trace):
        says = "is a callback that anyone can call, and it acts on what it is told"
        at_stake = any(is_kept(trace, t) if t.is_outgoing else t.source.op != "sender" for t in transfers(trace))
        claim = Claim(action, says, "runs for any caller", frame=trace.root, lead=doubt(no_loss_shown=not at_stake))
        yield from [claim] if level is Access.ANYONE else undecided(trace, claim)
        return
    position = names.CALLBACKS.get(name)
    initiator = next((given for given in trace.inputs if given.position == position and given.type.is_account), None)
    if (
        initiator
        and not trace.flows_to(initiator, "check")
        and not was_started_here(trace)
        and level is not Access.UNSURE
    ):
        says = "never checks who started the loan, so anyone can have the lender call it with their own data"
        yield Claim(action, says, "runs for a stranger's loan", [(initiator, "never checked")], frame=trace.root)


@kind(
    "access_control/repeated_payout",
    "The same payout can be collected again and again",
    Severity.HIGH,
    "clear the account before paying it",
    needs="changes_state",
)
def repeated_payout(trace: Trace) -> Iterator[Claim]:
    """A payout that changes nothing which its amount or its conditions rest on."""
    for transfer in repeatable_payouts(trace):
        if access(trace, transfer.call) <= Access.HOLDER:
            says = f"pays out the caller's {wording.quoted(trace, transfer.amount)} and leaves it as it was"
            yield Claim(transfer.call, says, "can be called until the funds are gone", frame=trace.root)
            return
    for payout, amount in inexhaustible_payouts(trace) if trace.is_entry else ():
        if access(trace, payout) <= Access.HOLDER and not runs_once(trace):
            what = "a fixed amount" if amount.is_constant else f"an amount from {wording.quoted(trace, amount)}"
            says = f"pays out {what}, and changes nothing that would stop the same call from paying it again"
            lead = doubt(partly_guarded=partly_guarded(trace, payout))
            yield Claim(payout, says, "uses nothing up", frame=trace.root, lead=lead, signals=["inexhaustible"])
            return


@kind(
    "access_control/untrusted_contract",
    "A contract that the caller names is trusted",
    Severity.HIGH,
    "accept only contracts that are on a list which users cannot extend",
    needs="actions",
)
def untrusted_contract(trace: Trace) -> Iterator[Claim]:
    """A payout, a mint or a credit that rests on a contract which the caller can have written."""
    for call, gain, how in misplaced_trust(trace) if trace.is_entry else ():
        if access(trace, gain) <= Access.HOLDER and not runs_once(trace):
            deed = "pays out by the answer of {}" if how == "answer" else "takes {} for a payment"
            says = f"{deed.format(wording.called(call))}, though the caller picks that contract and no list vets it"
            steps = [(call, "the caller's own code can answer this"), (gain, "real value is given here")]
            yield Claim(call, says, steps[0][1], steps, within=[gain], signals=[how])
            return


@kind(
    "access_control/dangling_approval",
    "An address that the caller names keeps an allowance",
    Severity.HIGH,
    "transfer instead of approving, or set the allowance back to zero in the same call",
    needs="actions",
)
def dangling_approval(trace: Trace) -> Iterator[Claim]:
    """An allowance over pooled funds that outlives the call, with no limit or for an amount that is also paid."""
    for approval, again in dangling_approvals(trace) if trace.is_entry else ():
        if access(trace, approval.call) <= Access.HOLDER:
            spender = wording.quoted(trace, approval.recipient)
            what = "with no limit" if again is approval.call else "for an amount that it also pays or books"
            says = f"leaves {spender}, whom the caller picks, an allowance {what}"
            yield Claim(
                approval.call, says, "can be spent later", [(again, "more than the caller is owed")], within=[again]
            )


def _any_effect(trace: Trace) -> list[Claim]:
    effects: list[Event] = [write for write in trace.writes if write.place.slot not in mutexes(trace)]
    effects = [event for event in (*effects, *trace.actions) if access(trace, event) is Access.ANYONE]
    return [Claim(event, "is open to anyone", "runs for any caller", frame=trace.root) for event in effects[:1]]


@remembered
def _broken_check(trace: Trace) -> tuple[Event, str] | None:
    if not trace.is_entry or Access.PRIVILEGED in guards(trace).values():
        return None
    for note in trace.noted("unused_comparison"):
        if note.depends_on(CALLER):
            return note, "compares the caller and drops the result"
    if not any(claim.facts.get("impact") == "guard" and not claim.lead for claim in exposures(trace)):
        return None
    for fact in facts(trace):
        for one, other in ((fact.left, fact.right), (fact.right, fact.left)):
            place = loaded_from(other)
            if fact.check.enforced and fact.op == "!=" and is_caller(one) and place and not place.keys:
                return fact.check, "lets in everyone but the privileged account"
    return None


def _meant_to_run_once(trace: Trace) -> bool:
    function = trace.function
    if not trace.is_entry or not function.contract:
        return False
    if names.SET_UP_NAME.match(function.name):
        return True
    # Before 0.5 a constructor was a function with the contract's name, and a rename left it public.
    takes_over = any(write.value.op == "sender" for write in trace.writes) and function.name[:1].isupper()
    misspelt = function.name.lower() == function.contract.name.lower()
    return function.file.version < (0, 5) and not function.contract.constructor and (takes_over or misspelt)


def _trusting_receiver(trace: Trace) -> Iterator[Claim]:
    """An NFT's receiver hook books a deposit without noting or checking which token is calling."""
    if trace.is_entry and trace.function.name.startswith("onERC") and not (trace.flows_to(SENDER, "anything")):
        for write in [write for write in trace.writes if write.depends_on(ARGUMENT) and write.place.keys][:1]:
            says = f"updates {write.place.name} for any caller, though no token may have arrived"
            yield from unless_protected(trace, Claim(write, says, "msg.sender is never looked at", frame=trace.root))
