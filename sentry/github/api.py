"""GitHub's REST API, one step at a time, each within a deadline."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from sentry.github.runner import Runner
from sentry.support.collector import collector_paused

if TYPE_CHECKING:
    from sentry.github.step import Step


class ApiError(Exception):
    """The message names the permission or the cause."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, runner: Runner, seconds: int, from_fork: bool) -> None:
        self.seconds = seconds
        self.from_fork = from_fork
        self.token = runner.token
        self.url = runner.required("GITHUB_API_URL").rstrip("/")
        self.repository = f"/repos/{runner.repository}"

    def step(self, permission: str) -> "Step":
        from sentry.github.step import Step

        return Step(self, permission)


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
