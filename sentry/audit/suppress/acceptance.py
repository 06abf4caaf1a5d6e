"""Which ignore comments accept what a change does: only those that it adds, or gives a new reason."""

from collections.abc import Sequence

from sentry.audit.suppress.ignores import NO_REASON, declares_function, read_ignores
from sentry.findings import NOT_JUDGED, REGRESSION
from sentry.results import Ignore
from sentry.support.sources import Sources
from sentry.support.terminal import silent
from sentry.workspace.base import Base
from sentry.workspace.tree import is_contract


def names_regressions(ignore: Ignore) -> bool:
    return any(name.partition("/")[0] == REGRESSION for name in ignore.names)


def _may_accept_change(ignore: Ignore) -> bool:
    return any(name.partition("/")[0] in (REGRESSION, "upgrade_safety", NOT_JUDGED) for name in ignore.names)


def acceptances(base: Base, head: Sources, paths: Sequence[str]) -> set[tuple[str, int]]:
    """The file and line of each. An old comment stays old when its function is renamed or moved."""
    changed = sorted(filter(is_contract, base.changed))
    fresh = _comments(head, [path for path in changed if head.is_file(path)]) if base.changed & set(paths) else []
    old = _comments(base.tree, changed) if base.tree and fresh else []
    for alike in (
        lambda was, now: (was.path, was.owner) == (now.path, now.owner),
        lambda was, now: was.owner.partition(".")[2] == now.owner.partition(".")[2],
        lambda was, now: not declares_function(head, was.path, was.owner.partition(".")[2]),
    ):
        for was in list(old):
            if now := next((now for now in fresh if now.reason == was.reason and alike(was, now)), None):
                fresh.remove(now)
                old.remove(was)
    return {(ignore.path, ignore.line) for ignore in fresh if ignore.reason != NO_REASON}


def _comments(sources: Sources, paths: Sequence[str]) -> list[Ignore]:
    return [ignore for path in paths for ignore in read_ignores(sources, path, silent) if _may_accept_change(ignore)]
