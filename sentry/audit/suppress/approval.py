"""Where a team has named approvers, what a change accepts counts only with their consent."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sentry.audit.suppress.baseline import Entry, apply_baseline
from sentry.results import Result
from sentry.support.sources import Sources


class Approval(NamedTuple):
    is_given: Callable[[str], bool]  # for a file; asked only where something hangs on the answer
    proposed: Sequence[Entry] = ()  # the baseline as the change has it


NOT_NEEDED = Approval(lambda _: True)


def with_baseline(
    results: Sequence[Result], baseline: Sequence[Entry], approval: Approval, head: Sources
) -> list[Result]:
    """An entry needs approval if the change adds it, or brings the alert that it covers."""
    by_old = apply_baseline(results, baseline, head) if baseline else results
    by_any = apply_baseline(by_old, approval.proposed, head) if approval.proposed else by_old
    settled = []
    for result, old, final in zip(results, by_old, by_any, strict=True):
        is_acceptance = final is not old or (final is not result and result.state == "new")
        is_withheld = is_acceptance and not approval.is_given(result.path)
        settled.append(result._replace(awaits_approval=True) if is_withheld else final)
    return settled
