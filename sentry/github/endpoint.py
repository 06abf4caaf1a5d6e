"""Where GitHub's API is, and how a request to it fails."""

from typing import NamedTuple


class Endpoint(NamedTuple):
    url: str
    repository: str  # the start of its paths
    token: str
    seconds: int  # for each step
    from_fork: bool


class ApiError(Exception):
    """The message names the permission or the cause."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
