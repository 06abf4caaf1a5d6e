"""What an entry point lets any caller do. The classes about callers differ in why it is open."""

from collections.abc import Iterator
from functools import partial

from sentry.analysis.guards import CALLER, Access, access, guards, is_guarded_by_proxy, partly_guarded
from sentry.analysis.initializers import in_setup, runs_once
from sentry.analysis.origins import is_input, payments_in
from sentry.findings import UNREAD, Severity
from sentry.protocols.funds import giveaways, is_kept
from sentry.protocols.impacts import Impact, borrowed_privileges, impact_of
from sentry.protocols.tokens import Token, token_of
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt
from sentry.trace.answers import remembered
from sentry.trace.events import Call, Write
from sentry.trace.trace import Trace
from sentry.trace.values import ARGUMENT, CHAIN, STORAGE

_DEEDS = {"mint": "raise any account's", "debit": "lower any account's", "ownership": "clear any holder in"}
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
        yield claim._replace(lead=claim.lead or doubt(partly_guarded=partly_guarded(trace, claim.at)))
    elif trace.is_entry and not claim.lead and level is Access.SIGNED:
        yield claim._replace(rejected="a signature or a proof authorises it")
    elif trace.is_entry and not claim.lead and level is Access.UNSURE:
        yield from undecided(trace, claim)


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
    return [verdict for claim in claims for verdict in unless_protected(trace, claim)]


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
        "no check on the caller comes with this",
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
    alone = (
        len(trace.calls) == 1
        and not trace.writes
        and not payments_in(trace)
        and (call.target.depends_on(STORAGE) or not call.depends_on(STORAGE))
    )
    return (
        alone
        and call.name == "mint"
        and len(call.arguments) == 2
        and is_input(call.arguments[1])
        and token_of(trace, call) is Token.OWN
        and not call.target.comes_from(ARGUMENT)
    )


def _given_away(trace: Trace) -> Iterator[Claim]:
    for transfer in giveaways(trace):
        says = f"pays {wording.named(trace, transfer.recipient)} out of the contract's funds for anyone who asks"
        claim = Claim(transfer.call, says, "no account is charged", signals=["giveaway"], facts={"impact": "funds"})
        yield claim._replace(lead=doubt(no_loss_shown=not is_kept(trace, transfer)))
    for call in filter(partial(_mints_freely, trace), trace.actions):
        says = f"lets anyone mint any amount of {wording.callee(call)}"
        yield Claim(call, says, "nothing is paid for it", signals=["mint"], facts={"impact": "mint"})
    for call in borrowed_privileges(trace):
        says = f"lets anyone use this contract's privilege to call {wording.called(call)}"
        conditional = trace.flows_to(STORAGE, "check")
        yield Claim(
            call, says, "trusts this contract, not its caller", signals=["deputy"], lead=doubt(conditional=conditional)
        )
