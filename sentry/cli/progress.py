"""A progress bar that appears only on a terminal, and only once a run has taken a while."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sentry.audit import Progress

DELAY_SECONDS = 2.0
_REDRAW_SECONDS = 0.25
_WIDTH = 30


class _Line:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._due, self._drawn = self._started + DELAY_SECONDS, 0
        self._state = "reading"

    def count(self, done: int, total: int) -> None:
        bar = f"[{'=' * (_WIDTH * done // max(total, 1)):{_WIDTH}}] {done}/{total} files"
        self._state = bar if done < total else "comparing and reporting"
        self.draw()

    def draw(self, *_: object) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _REDRAW_SECONDS / 2
            self.show(f"{self._state}, {now - self._started:.0f} s")

    def show(self, text: str) -> None:
        """The cursor goes back to the start, so that a warning takes the line's place."""
        width, self._drawn = self._drawn, len(text)
        with suppress(RuntimeError):  # the timer has interrupted another write
            print(f"{text:{width}}\r" if text or width else "", end="", file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A timer keeps it moving through one long file or comparison. A thread would rule out forked workers."""
    if not sys.stderr.isatty():
        yield None
        return
    line = _Line()
    if sys.platform != "win32":
        handler = signal.signal(signal.SIGALRM, line.draw)
        signal.setitimer(signal.ITIMER_REAL, DELAY_SECONDS, _REDRAW_SECONDS)
    try:
        yield line.count
    finally:
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)
        line.show("")
