"""Requests to GitHub that share one deadline."""

import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from itertools import count
from typing import Any

from github import Auth, Github, GithubException

from sentry import __version__
from sentry.github.endpoint import ApiError, Endpoint

PAGE_SIZE = 100
_ATTEMPTS = 3
_VERSION = {"X-GitHub-Api-Version": "2022-11-28"}  # the next one drops `merge_commit_sha`


class Step:
    """A path without a leading slash is within the repository."""

    def __init__(self, api: Endpoint, permission: str) -> None:
        self._api = api
        self._permission = permission
        self._deadline = time.monotonic() + api.seconds
        # PyGithub's own pauses and retries have no upper bound.
        self._requester = Github(
            auth=Auth.Token(api.token) if api.token else None,
            base_url=api.url,
            timeout=api.seconds + 1,
            user_agent=f"sol-sentry/{__version__}",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def wait(self, seconds: float) -> bool:
        """False, at once, if the deadline would pass."""
        if time.monotonic() + seconds >= self._deadline:
            return False
        time.sleep(seconds)
        return True

    def request(
        self, verb: str, path: str, query: Mapping[str, Any] | None = None, body: Any = None, repeatable: bool = True
    ) -> Any:
        """A request that is not `repeatable` is sent again only if GitHub said that it did not act on it."""
        if not self._api.token:
            raise ApiError("the input github-token is empty")
        url = path if path.startswith("/") else f"{self._api.repository}/{path}"
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._send(verb, url, dict(query or {}), body)
            except GithubException as error:
                pause = _rate_limit_pause(error)
                if pause is None and error.status >= 500 and repeatable:
                    pause = attempt / 2
                if pause is None or attempt == _ATTEMPTS or not self.wait(pause):
                    raise ApiError(self._explain(error), error.status) from None

    def pages(self, path: str, query: Mapping[str, Any] | None = None) -> Iterator[Any]:
        for page in count(1):
            items = self.request("GET", path, {**(query or {}), "per_page": PAGE_SIZE, "page": page})
            if not isinstance(items, list):
                raise ApiError("the answer is not GitHub's")
            yield from items
            if len(items) < PAGE_SIZE:
                return

    def _send(self, verb: str, url: str, query: dict[str, Any], body: Any) -> Any:
        """On a thread, because a socket's timeout never ends an answer that drips."""
        answer: Future[Any] = Future()

        def send() -> None:
            try:
                answer.set_result(self._requester.requestJsonAndCheck(verb, url, query, _VERSION.copy(), body)[1])
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=send, daemon=True).start()
        try:
            return answer.result(max(0, self._deadline - time.monotonic()))
        except TimeoutError:
            raise ApiError(f"GitHub did not answer within {self._api.seconds} seconds") from None
        except GithubException:
            raise
        except Exception as error:
            raise ApiError(f"the connection to GitHub failed ({type(error).__name__})") from None

    def _explain(self, error: GithubException) -> str:
        said = str(error.data.get("message") or "")[:200].rstrip(".") if isinstance(error.data, dict) else ""
        answer = f"GitHub answered {error.status}" + (f" ({said})" if said else "")
        if _rate_limit_pause(error) is not None:
            return f"{answer}. The rate limit is used up"
        if error.status == 401:
            return f"{answer}. The input github-token is not valid"
        if error.status == 403 and "enabled" in said.lower():
            return f"{answer}. Turn on code scanning for the repository, or set `upload: false`"
        if error.status in (403, 404):
            fork = "; a pull request from a fork gets a read-only token" if self._api.from_fork else ""
            return f"{answer}. The job needs the permission `{self._permission}`{fork}"
        return answer


def _rate_limit_pause(error: GithubException) -> float | None:
    if error.status not in (403, 429):
        return None
    headers = error.headers or {}
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(1, int(reset) - time.time())
    return 60 if error.status == 429 or "rate limit" in str(error.data).lower() else None
