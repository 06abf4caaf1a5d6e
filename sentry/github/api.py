"""GitHub's REST API, one step at a time, each within a deadline."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from sentry.github.endpoint import Endpoint
from sentry.github.runner import Runner
from sentry.support.collector import collector_paused

if TYPE_CHECKING:
    from sentry.github.step import Step


class Api:
    def __init__(self, runner: Runner, seconds: int, from_fork: bool) -> None:
        url = runner.required("GITHUB_API_URL").rstrip("/")
        self._endpoint = Endpoint(url, f"/repos/{runner.repository}", runner.token, seconds, from_fork)

    def step(self, permission: str) -> "Step":
        from sentry.github.step import Step

        return Step(self._endpoint, permission)


@contextmanager
def loading_client() -> Iterator[None]:
    """Import PyGithub, which is slow, while the block waits for something else."""

    def load() -> None:
        with suppress(Exception):  # the first step meets the same error, and reports it
            import_module("sentry.github.step")

    thread = threading.Thread(target=load, daemon=True)
    with collector_paused():
        thread.start()
        yield
        thread.join()  # workers are forked only from a process with one thread
