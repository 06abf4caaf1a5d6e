"""What an entry point lets any caller do. The classes about callers differ in why it is open."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from sentry.facts.custody import is_kept, is_mint
from sentry.facts.funds import diversions, giveaways, is_anothers_due, redirections, unowned_claims
from sentry.facts.guards import (
    CALLER,
    Access,
    access,
    guards,
    is_guarded_by_proxy,
    leaves_guard_to_dispatcher,
    partly_guarded,
)
from sentry.facts.impacts import Impact, impact_of
from sentry.facts.initializers import in_setup, runs_once
from sentry.facts.ledgers import granted_allowances, handouts
from sentry.facts.origins import inputs_of, is_input, payments_in
from sentry.facts.privileges import (
    borrowed_privileges,
    dictated_calls,
    dictated_writes,
    is_toolbox,
    sign_of_guarded_record,
    sign_of_own_record,
    sign_of_privilege,
)
from sentry.facts.tokens import Token, token_of
from sentry.findings import UNREAD, Severity
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Call, Event, Write
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, CHAIN, STORAGE
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt

_UNCHECKED = "no check on the caller comes with this"
_SIGNS = {
    "siblings": ("its siblings, such as {function}, check their caller", "guarded here"),
    "idle_guard": ("the guard {function} is there and nothing uses it", "never applied"),
    "idle_owner": ("the contract has an owner or roles, and nothing of its own uses them", "only used here"),
    "idle_account": ("`{variable}` is set and nothing compares the caller with it", "never used"),
    "own_record": ("{function} lets each account set only its own", "kept to the caller here"),
    "guarded_record": ("{function} changes it only after checking its caller", "guarded here"),
    "one_caller": ("{contract}.{function} calls it only after its own checks", "called here"),
}
_DEEDS = {
    "mint": "raise any account's",
    "debit": "lower any account's",
    "ownership": "clear any holder in",
    "holder": "name who may act for any record in",
}
_WHY = {
    "guard": "which decides who may call {}",
    "destination": "which decides where {} sends value or calls",
    "guarded_elsewhere": "which {} changes only for a privileged caller",
    "setting": "which {} relies on",
    "habit": "although the contract keeps {} for a privileged caller",
}


def unless_protected(trace: Trace, claim: Claim) -> Iterator[Claim]:
    """The claim when anyone gets there; a near miss when only a signature or unread code may stop them."""
    level = access(trace, claim.at)
    if level is Access.ANYONE and is_guarded_by_proxy(trace, claim.at):
        yield claim._replace(rejected="its proxy lets only a privileged caller through")
    elif level is Access.ANYONE:
        yield claim._replace(lead=claim.lead or doubt_about_caller(trace, claim.at))
    elif trace.is_entry and not claim.lead and level is Access.SIGNED:
        yield claim._replace(rejected="a signature or a proof authorises it")
    elif trace.is_entry and not claim.lead and level is Access.UNSURE:
        yield from undecided(trace, claim)


def doubt_about_caller(trace: Trace, event: Event) -> str | None:
    return doubt(
        partly_guarded=partly_guarded(trace, event), depends_on_deployment=leaves_guard_to_dispatcher(trace.deployment)
    )


def undecided(trace: Trace, claim: Claim) -> Iterator[Claim]:
    """A near miss, if code that is not on disk is a guard or gives the answer that a guard tests."""
    unsure = [guard for guard, level in guards(trace).items() if level is Access.UNSURE]
    for opaque in trace.opaque:
        if any(guard is opaque or opaque.feeds(guard) for guard in unsure):
            yield claim._replace(rejected=f"{opaque.name} {UNREAD} and may check the caller")
            return


@remembered
def exposures(trace: Trace) -> list[Claim]:
    if not trace.is_entry or not trace.changes_state or runs_once(trace):
        return []
    doubtful = [write for write in trace.writes if access(trace, write) not in (Access.PRIVILEGED, Access.HOLDER)]
    claims = [_changed(trace, write, impact) for write in doubtful if (impact := impact_of(trace, write))]
    claims += [claim._replace(frame=trace.root) for claim in _given_away(trace)]
    verdicts = [verdict for claim in claims for verdict in unless_protected(trace, claim)]
    if any(not verdict.lead and verdict.severity is not Severity.MEDIUM for verdict in verdicts):
        return verdicts
    habitual = [verdict for claim in _against_habit(trace) for verdict in unless_protected(trace, claim)]
    return [*habitual, *verdicts]


def _against_habit(trace: Trace) -> Iterator[Claim]:
    """Effects that some contracts leave open on purpose, where this project shows that it does not."""
    for call, stored in borrowed_privileges(trace):
        says = f"lets anyone use this contract's privilege to call {wording.called(call)}"
        claim = Claim(call, says, "trusts this contract, not its caller", signals=["deputy"], frame=trace.root)
        yield claim if stored and _only_forwards(trace) else _with_sign(trace, claim)
        return
    for transfer in islice((each for each in redirections(trace) if is_kept(trace, each)), 1):
        says = f"lets anyone have the contract's funds sent to {wording.quoted(trace, transfer.recipient)}"
        claim = Claim(transfer.call, says, _UNCHECKED, signals=["diverted"], frame=trace.root)
        yield claim if is_anothers_due(trace, transfer) else _with_sign(trace, claim, Severity.HIGH)
    for write in sorted(dictated_writes(trace), key=lambda write: (not is_input(write.value), bool(write.place.keys)))[
        :1
    ]:
        says = f"lets anyone {_verb(write)} {write.place.name}"
        claim = Claim(write, says, _UNCHECKED, signals=["dictated"], frame=trace.root)
        claim = claim._replace(facts={"variable": write.place.name, "impact": "setting"})
        yield _with_sign(trace, claim)
    for call in islice(dictated_calls(trace), 1):
        says = f"passes any caller's arguments to {wording.called(call)}"
        claim = Claim(call, says, _UNCHECKED, signals=["relayed"], frame=trace.root)
        yield _with_sign(trace, claim)


def _verb(write: Write) -> str:
    return "add to" if write.how == "push" else "raise" if write.added else "lower" if write.taken else "set"


def _only_forwards(trace: Trace) -> bool:
    plain = len(trace.actions) == 1 and not trace.writes and not trace.flows_to(STORAGE, "requirement")
    return plain and not is_toolbox(trace.deployment)


def _with_sign(trace: Trace, claim: Claim, severity: Severity = Severity.MEDIUM) -> Claim:
    """A habit shows what was meant, not what is lost, so alone it does not block."""
    sign = (sign_of_own_record(trace, claim.at) if isinstance(claim.at, Write) else None) or sign_of_privilege(trace)
    sign = sign or (sign_of_guarded_record(trace, claim.at) if isinstance(claim.at, Write) else None)
    if not sign or in_setup(trace) or trace.flows_to(CHAIN, "requirement"):
        return claim._replace(lead="may_be_intended", severity=Severity.MEDIUM)
    contract = sign.where.deployment.contract
    reason, label = _SIGNS[sign.what]
    variable = sign.witness.place.name if isinstance(sign.witness, Write) else ""
    reason = reason.format(
        variable=variable, function=wording.function(sign.where), contract=contract.name if contract else ""
    )
    return claim._replace(
        says=f"{claim.says}, although {reason}",
        steps=[(sign.witness, label)],
        severity=severity,
        signals=[*claim.signals, sign.what],
    )


def _changed(trace: Trace, write: Write, impact: Impact) -> Claim:
    name = write.place.name
    if impact.where:
        says = f"lets anyone change {name}, {_WHY[impact.what].format(wording.function(impact.where))}"
    elif impact.what == "any_slot":
        says = "lets anyone write to a storage slot of their choice"
    else:
        says = f"lets anyone {_DEEDS[impact.what]} {name}"
    only_sets, conditional = _only_sets(trace), _is_conditional(trace)
    weak = impact.what in ("setting", "guarded_elsewhere", "destination") and (not only_sets or conditional)
    return Claim(
        write,
        says,
        _UNCHECKED,
        [(impact.witness, "guarded here" if impact.what in ("guarded_elsewhere", "habit") else "relied on here")]
        if impact.witness
        else [],
        lead=doubt(
            may_be_intended=weak,
            set_up_only=in_setup(trace),
            depends_on_deployment=trace.flows_to(CHAIN, "check"),
            conditional=impact.what == "mint" and conditional,
        ),
        severity=Severity.MEDIUM if impact.what in ("setting", "habit") else Severity.HIGH,
        frame=trace.root,
        signals=[impact.what],
        facts={
            "variable": name,
            "impact": impact.what,
            "relied_on_by": impact.where.function.signature if impact.where else "",
        },
    )


@remembered
def _only_sets(trace: Trace) -> bool:
    return not trace.actions and len({write.place.slot[0] for write in trace.writes}) <= 2


@remembered
def _is_conditional(trace: Trace) -> bool:
    return any(check.depends_on(STORAGE) and check.depends_on(ARGUMENT, CALLER) for check in trace.requirements)


def _mints_freely(trace: Trace, call: Call) -> bool:
    """No other call or write has a part in the amount."""
    if not is_mint(call) or not is_input(amount := call.arguments[1]) or call.target.comes_from(ARGUMENT):
        return False
    others = (event for event in (*trace.calls, *trace.writes, *trace.opaque) if event is not call)
    involved = any(given.feeds(event) for event in others for given in inputs_of(trace, amount))
    return not involved and not payments_in(trace) and token_of(trace, call) is Token.OWN


def _given_away(trace: Trace) -> Iterator[Claim]:
    for transfer in giveaways(trace):
        asset = "Ether" if transfer.standard == "ether" else wording.quoted(trace, transfer.call.target)
        deed = "approve" if transfer.standard == "approval" else "send"
        says = f"lets anyone {deed} the contract's {asset} to {wording.quoted(trace, transfer.recipient)}"
        claim = Claim(transfer.call, says, "no account is charged", signals=["giveaway"], facts={"impact": "funds"})
        yield claim._replace(lead=doubt(no_loss_shown=not is_kept(trace, transfer)))
    for transfer in diversions(trace):
        says = f"lets anyone have what another is owed sent to {wording.quoted(trace, transfer.recipient)}"
        claim = Claim(transfer.call, says, "the record's holder has no say", signals=["diverted"])
        yield claim._replace(lead=doubt(no_loss_shown=not is_kept(trace, transfer)))
    for transfer in unowned_claims(trace):
        says = "pays whoever calls what the record that they name is owed"
        yield Claim(transfer.call, says, "nothing ties the caller to that record", signals=["diverted"])
    for write in handouts(trace):
        says = f"lets anyone raise {wording.written(write)} by any amount, at a fixed account's cost"
        yield Claim(write, says, "the caller gives nothing for it", signals=["giveaway"])
    for write in granted_allowances(trace):
        says = f"lets anyone give an allowance over the tokens of {wording.quoted(trace, write.place.keys[0])}"
        yield Claim(write, says, "that account has no say", signals=["allowance"])
    for call in filter(partial(_mints_freely, trace), trace.actions):
        says = f"lets anyone mint any amount of {wording.callee(call)}"
        yield Claim(call, says, "nothing is paid for it", signals=["mint"], facts={"impact": "mint"})
