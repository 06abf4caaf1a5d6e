"""What started the workflow."""

import json
import re
from typing import Any, NamedTuple

from sentry.github.api import Api
from sentry.github.endpoint import ApiError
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
    proposer: str | None = None  # `owner:branch`, when a run for a pull request started this one
    labels: tuple[str, ...] = ()  # a pull request's
    review: str = ""  # the state of the review that started the run, which is otherwise a `pull_request`'s

    @property
    def is_proposal(self) -> bool:
        """A change that is not merged yet, and so is judged by the base's settings."""
        return self.number is not None or self.name == "merge_group"

    @property
    def queued_number(self) -> int | None:
        """A merge queue names its branch after the pull request."""
        found = re.search(r"/pr-(\d+)-[0-9a-f]+$", self.ref) if self.name == "merge_group" else None
        return int(found[1]) if found else None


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


def with_pull_request(event: Event, api: Api) -> Event | None:
    """For `workflow_run`, whose payload lists no pull request from a fork. None if it has moved on or is closed."""
    try:
        pulls = list(api.step("pull-requests: read").pages("pulls", {"head": event.proposer, "state": "open"}))
        current = [pull for pull in pulls if pull["head"]["sha"] == event.head]
        current.sort(key=lambda pull: f"refs/heads/{pull['base']['ref']}" != event.ref)
        return _with_pull(event, current[0]) if current else None
    except (ApiError, LookupError, TypeError) as error:
        raise UsageError(f"cannot find the run's pull request, so nothing was audited: {error}") from error


def merges_pull_request(event: Event, api: Api) -> bool:
    """For a push. Raises `ApiError` where GitHub does not say."""
    try:
        pulls = api.step("pull-requests: read").pages(f"commits/{event.sha}/pulls")
        return any(pull["merged_at"] and pull["merge_commit_sha"] == event.sha for pull in pulls)
    except (LookupError, TypeError) as error:
        raise ApiError(f"the answer has an unexpected shape ({error!r})") from error


def as_commit(value: object) -> str | None:
    """Anything else could be read by git as an option. GitHub writes zeros for no commit."""
    return value if isinstance(value, str) and _COMMIT.fullmatch(value) and value.strip("0") else None


def _with_payload(event: Event, payload: Any) -> Event:
    if event.name in ("pull_request", "pull_request_target"):
        return _with_pull(event, payload["pull_request"])
    if event.name == "pull_request_review":
        reviewed = event._replace(name="pull_request", review=payload["review"]["state"].lower())
        return _with_pull(reviewed, payload["pull_request"])
    if event.name == "workflow_run" and (run := payload["workflow_run"])["event"].startswith("pull_request"):
        owner = run["head_repository"]["owner"]["login"]
        return event._replace(head=as_commit(run["head_sha"]), proposer=f"{owner}:{run['head_branch']}")
    if event.name == "merge_group":
        return event._replace(base=as_commit(payload["merge_group"]["base_sha"]))
    if event.name == "push" and not payload.get("deleted"):
        return event._replace(base=as_commit(payload.get("before")))
    return event


def _with_pull(event: Event, pull: Any) -> Event:
    base, head = pull["base"], pull["head"]
    return event._replace(
        base=as_commit(base["sha"]),
        head=as_commit(head["sha"]),
        number=int(pull["number"]),
        labels=tuple(str(label["name"]) for label in pull.get("labels") or ()),
        from_fork=(head.get("repo") or {}).get("id") != (base.get("repo") or {}).get("id"),
    )
