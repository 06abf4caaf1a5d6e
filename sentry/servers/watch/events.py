"""Batches of changed paths, from the operating system."""

import os
from collections.abc import Iterator

from sentry.support.errors import UsageError
from sentry.support.extras import missing_extra
from sentry.workspace.locate import relative

_QUIET_MS = 25  # a save by rename, or a branch switch, is over when nothing more happens for this long
_LONGEST_BATCH_MS = 2_000
_WAKE_MS = 250


def saves(root: str) -> Iterator[set[str]]:
    """Paths from `root`. A batch is empty when nothing happened for a moment; the first shows that watching began."""
    try:
        from watchfiles import watch
    except ImportError:
        raise UsageError(missing_extra("watch", "watch")) from None
    batches = watch(
        root,
        watch_filter=lambda _, path: ".git" not in os.path.relpath(path, root).split(os.sep),
        debounce=_LONGEST_BATCH_MS,
        step=_QUIET_MS,
        rust_timeout=_WAKE_MS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    try:
        for batch in batches:
            yield {relative(path, root) for _, path in batch}
    except (OSError, RuntimeError) as error:
        raise UsageError(f"cannot watch {root}: {error}; WATCHFILES_FORCE_POLLING=1 polls instead") from None
