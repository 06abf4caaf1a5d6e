"""tx.origin stands in for the caller, so any contract that the victim calls can act as the victim."""

from collections.abc import Iterator

from sentry.analysis.guards import Access, guards
from sentry.findings import Severity
from sentry.rules import wording
from sentry.rules.claims import Claim, kind
from sentry.trace.events import Check
from sentry.trace.trace import Trace, bits
from sentry.trace.values import ORIGIN, SENDER


@kind(
    "tx_origin/authorization", "tx.origin authorises an action", Severity.HIGH, "use msg.sender", needs="changes_state"
)
def authorization(trace: Trace) -> Iterator[Claim]:
    if not trace.changes_state or trace.is_constructor:
        return
    by_sender = [e for e, level in guards(trace).items() if level >= Access.UNSURE and not e.deps & ORIGIN]
    sender_checks = bits([event for event in by_sender if event.deps & SENDER])
    for event, level in guards(trace).items():
        if isinstance(event, Check) and event.deps & ORIGIN and level in (Access.HOLDER, Access.PRIVILEGED):
            says = "trusts tx.origin, so any contract that the authorised account calls can act for it"
            claim = Claim(event, says, "passes for a contract in between", lead=not event.enforced)
            also = trace.shares_path(event, sender_checks)
            yield claim._replace(rejected="msg.sender is checked as well") if also else claim
    for write in trace.writes:
        if write.value.op == "-" and any(key.op == "origin" for key in write.place.keys) and not by_sender:
            says = f"takes from tx.origin's {write.place.name}, so any contract that a holder calls can spend it"
            yield Claim(
                write, says, f"{wording.written(write)} belongs to whoever signed the transaction", frame=trace.root
            )
