"""Do one piece of work in a second process while this one does another."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def in_background(work: Callable[[], T], worthwhile: bool) -> Iterator[Callable[[], T]]:
    """Yields a function that gives the result. Without a spare core, or if the child dies, it does the work itself."""
    if not worthwhile or sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        yield work
        return
    from multiprocessing import get_context

    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child() -> None:
        # Ctrl-C reaches the parent, which ends the child. An error shows when the parent repeats the work.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        receiver.close()
        with suppress(Exception):
            sender.send(work())

    def result() -> T:
        try:
            value: T = receiver.recv()
        except (EOFError, OSError):
            return work()
        return value

    process = context.Process(target=child)
    process.start()
    try:
        sender.close()
        yield result
    finally:
        process.kill()
        process.join()
        receiver.close()
