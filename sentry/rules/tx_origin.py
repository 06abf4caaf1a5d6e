"""tx.origin stands in for the caller, so any contract that the victim calls can act as the victim."""

from collections.abc import Iterator

from sentry.facts.bounds import is_called_directly
from sentry.facts.conditions import facts
from sentry.facts.guards import Access, guards
from sentry.facts.initializers import only_before_launch
from sentry.findings import Severity
from sentry.flow.trace.events import Check
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import shares_path_with
from sentry.flow.trace.values import ORIGIN, SENDER
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind


@kind(
    "tx_origin/authorization", "tx.origin authorises an action", Severity.HIGH, "use msg.sender", needs="changes_state"
)
def authorization(trace: Trace) -> Iterator[Claim]:
    """A guard or a debit that goes by `tx.origin`."""
    if not trace.changes_state or trace.is_constructor:
        return
    by_sender = [e for e, level in guards(trace).items() if level >= Access.UNSURE and not e.depends_on(ORIGIN)]
    sender_checks = [event for event in by_sender if event.depends_on(SENDER)]
    for event, level in guards(trace).items():
        if isinstance(event, Check) and event.depends_on(ORIGIN) and level in (Access.HOLDER, Access.PRIVILEGED):
            if not _names_account(trace, event):
                continue
            says = "trusts tx.origin, so any contract that the authorised account calls can act for it"
            lead = doubt(conditional=not event.enforced, set_up_only=only_before_launch(trace, event))
            claim = Claim(event, says, "passes for a contract in between", lead=lead)
            also = shares_path_with(trace, event, sender_checks) or is_called_directly(trace, event)
            yield claim._replace(rejected="msg.sender is checked as well") if also else claim
    for write in trace.writes:
        if write.value.op == "-" and any(key.op == "origin" for key in write.place.keys) and not by_sender:
            says = f"takes from tx.origin's {write.place.name}, so any contract that a holder calls can spend it"
            yield Claim(
                write, says, f"{wording.written(write)} belongs to whoever signed the transaction", frame=trace.root
            )


def _names_account(trace: Trace, check: Check) -> bool:
    """No transaction comes from zero or from a precompile, so such a test only tells a simulation."""
    tests = [fact for fact in facts(trace) if fact.check is check and fact.left.op == "origin"]
    return not tests or not all(fact.right.number is not None and fact.right.number < 2**16 for fact in tests)
