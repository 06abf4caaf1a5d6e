"""What code that is not on disk leaves open about a loss."""

from collections.abc import Iterable, Iterator

from sentry.changes.regressions.entries import ContractChange
from sentry.changes.regressions.losses import Loss
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.guards import guards
from sentry.findings import Severity
from sentry.flow.trace.trace import Trace


def as_far_as_read(losses: Iterable[Loss], change: EntryChange, contract: ContractChange) -> Iterator[Loss]:
    """A name that is applied in both versions is not lost, and new code that cannot be read may make up for a loss."""
    before, after = contract.before.trace(change.before), contract.after.trace(change.after)
    was_unread, is_unread = ({each.name for each in trace.opaque} for trace in (before, after))
    left_the_disk = is_unread - was_unread - {frame.function.name for frame in after.frames}
    came_to_disk = (was_unread - is_unread) & _checking(after)
    arrived = [each.name for each in after.opaque if each.name not in was_unread and each in guards(after)]
    arrived = [name for name in arrived if all(frame.function.name != name for frame in before.frames)]
    for loss in losses:
        if any(link.routine.name in left_the_disk for link in loss.site[1:]):
            continue
        if loss.site and loss.kind != "access_opened" and loss.site[-1].code.partition("(")[0].strip() in came_to_disk:
            continue
        if arrived and loss.kind != "access_widened":
            loss = loss._replace(says=f"{loss.says}, unless {arrived[0]}, which is not on disk, sees to that")
            loss = loss._replace(severity=Severity.MEDIUM)
        yield loss


def _checking(trace: Trace) -> set[str]:
    """The names of the functions and modifiers under which something is required."""
    return {frame.function.name for check in trace.requirements for frame in check.frame.stack()}
