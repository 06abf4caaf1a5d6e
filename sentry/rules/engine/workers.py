"""Share a list of jobs among forked processes."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
Ties = Callable[[str], Iterable[str]]
SECONDS_FOR_A_WORKER = 1.0
_MOST_WORKERS = 8
_BATCHES_FOR_A_WORKER = 40


def spare_cores() -> int:
    """Only where forking is safe. Elsewhere a new interpreter would cost more than most audits take."""
    if sys.platform != "linux":
        return 1
    threading = sys.modules.get("threading")
    return 1 if threading and threading.active_count() > 1 else len(os.sched_getaffinity(0))


def spread(work: Callable[[str], T], jobs: Sequence[str], ties: Ties | None = None) -> Iterator[tuple[str, T]]:
    """Each job with its result, in any order. What a worker drops is done here.

    Workers repeat some of each other's parsing and tracing, so they start only once the work has proved long.
    `ties` gives the jobs that share work with one, which then go to the same worker where that can be.
    """
    done: set[str] = set()
    started, has_forked = time.process_time(), False
    for job in jobs:
        if not has_forked and (spent := time.process_time() - started) >= SECONDS_FOR_A_WORKER:
            left = len(jobs) - len(done)
            worthwhile = spent * left / (len(done) * SECONDS_FOR_A_WORKER) if done else left
            if has_forked := (count := int(min(worthwhile, left, spare_cores(), _MOST_WORKERS))) > 1:
                for other, result in _forked(work, [each for each in jobs if each not in done], count, ties):
                    done.add(other)
                    yield other, result
        if job not in done:
            done.add(job)
            yield job, work(job)


def _forked(work: Callable[[str], T], jobs: Sequence[str], count: int, ties: Ties | None) -> Iterator[tuple[str, T]]:
    from multiprocessing import get_context
    from multiprocessing.connection import wait

    size = max(1, len(jobs) // (count * _BATCHES_FOR_A_WORKER))
    waiting = [[group[at : at + size] for at in range(0, len(group), size)] for group in _neighbourhoods(jobs, ties)]
    # The last tenth of a share is done sooner by the worker that has already parsed and traced its neighbours.
    tail = len(jobs) // (size * count * 10)
    stretches: list[list[Sequence[str]]] = [[] for _ in range(count)]

    def next_batch(stretch: list[Sequence[str]]) -> Sequence[str]:
        """From the worker's own folder, else a new one, else the far half of another's. `IndexError` ends it."""
        if not stretch and waiting:
            stretch += waiting.pop()
        elif not stretch:
            longest = max(stretches, key=len)
            if len(longest) > tail:
                stretch += longest[len(longest) // 2 :]
                del longest[len(longest) // 2 :]
        return stretch.pop(0)

    context = get_context("fork")
    processes = []
    busy: dict[Connection, list[Sequence[str]]] = {}
    try:
        for stretch in stretches:
            ours, theirs = context.Pipe()
            processes.append(context.Process(target=_serve, args=(work, theirs, [ours, *busy])))
            processes[-1].start()
            theirs.close()
            ours.send(next_batch(stretch))
            busy[ours] = stretch
        while busy:
            ready = wait(list(busy))
            for pipe in [pipe for pipe in busy if pipe in ready]:
                try:
                    results = pipe.recv()
                    pipe.send(next_batch(busy[pipe]))
                except (EOFError, OSError):
                    del busy[pipe]
                    continue
                except IndexError:
                    del busy[pipe]
                yield from results
    finally:
        for process in processes:
            process.kill()
        for process in processes:
            process.join()


def _neighbourhoods(paths: Sequence[str], ties: Ties | None) -> list[list[str]]:
    """By the first folder in which they differ, the largest last. Neighbours share imports, and so work."""
    folders = [tuple(path.split("/")[:-1]) for path in paths]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
    groups: dict[tuple[str, ...], list[str]] = {}
    for path, folder in zip(paths, folders, strict=True):
        groups.setdefault(folder[: shared + 1], []).append(path)
    return sorted(_joined(list(groups.values()), ties) if ties else groups.values(), key=len)


def _joined(groups: list[list[str]], ties: Ties) -> list[list[str]]:
    group_of = {path: group for group in groups for path in group}
    for path in list(group_of):
        for other in ties(path):
            if (ours := group_of[path]) is not (theirs := group_of.get(other, ours)):
                group_of |= dict.fromkeys(theirs, ours)
                ours += theirs
                theirs.clear()
    return [group for group in groups if group]


def _serve(work: Callable[[str], T], pipe: "Connection", parents_ends: "list[Connection]") -> None:
    import signal

    # Ctrl-C reaches the parent, which ends the workers. If the parent is killed, the pipe closes.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for end in parents_ends:
        end.close()
    with suppress(Exception):
        while True:
            pipe.send([(job, work(job)) for job in pipe.recv()])
