"""What started the workflow."""

import json
import re
from typing import Any, NamedTuple

from sentry.github.runner import Runner
from sentry.support.errors import UsageError

_COMMIT = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")


class Event(NamedTuple):
    name: str
    ref: str
    sha: str
    base: str | None = None  # the commit to compare with, as the event names it
    head: str | None = None  # a pull request's own last commit
    number: int | None = None
    from_fork: bool = False

    @property
    def is_proposal(self) -> bool:
        """A change that is not merged yet, and so is judged by the base's settings."""
        return self.number is not None or self.name == "merge_group"


def read_event(runner: Runner) -> Event:
    event = Event(
        runner.required("GITHUB_EVENT_NAME"), runner.env.get("GITHUB_REF", ""), runner.env.get("GITHUB_SHA", "")
    )
    path = runner.required("GITHUB_EVENT_PATH")
    try:
        with open(path, "rb") as stream:
            return _with_payload(event, json.load(stream))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"cannot read the {event.name} event in {path}: {error!r}") from error


def as_commit(value: object) -> str | None:
    """Anything else could be read by git as an option. GitHub writes zeros for no commit."""
    return value if isinstance(value, str) and _COMMIT.fullmatch(value) and value.strip("0") else None


def _with_payload(event: Event, payload: Any) -> Event:
    if event.name in ("pull_request", "pull_request_target"):
        pull = payload["pull_request"]
        base, head = pull["base"], pull["head"]
        return event._replace(
            base=as_commit(base["sha"]),
            head=as_commit(head["sha"]),
            number=int(pull["number"]),
            from_fork=(head.get("repo") or {}).get("id") != (base.get("repo") or {}).get("id"),
        )
    if event.name == "merge_group":
        return event._replace(base=as_commit(payload["merge_group"]["base_sha"]))
    if event.name == "push" and not payload.get("deleted"):
        return event._replace(base=as_commit(payload.get("before")))
    return event
