"""A progress bar that appears only on a terminal, and only once a run has taken a while."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sentry.audit import Progress

DELAY_SECONDS = 0.7
_REDRAW_SECONDS = 0.1
_WIDTH = 30


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    due = time.monotonic() + DELAY_SECONDS
    drawn = 0

    def erase() -> None:
        nonlocal drawn
        if drawn:
            print(f"\r{'':{drawn}}\r", end="", file=sys.stderr, flush=True)
        drawn = 0

    def draw(done: int, total: int) -> None:
        nonlocal due, drawn
        if done >= total:
            erase()
        elif time.monotonic() >= due:
            bar = f"[{'=' * (_WIDTH * done // total):{_WIDTH}}] {done}/{total} files"
            print(f"\r{bar}", end="", file=sys.stderr, flush=True)
            due, drawn = time.monotonic() + _REDRAW_SECONDS, len(bar)

    try:
        yield draw if sys.stderr.isatty() else None
    finally:
        erase()
