"""GitHub shows a review's run beside the pull request's own, and the older verdict still counts."""

from sentry.github.api import Api
from sentry.github.event import Event


def bring_in_line(event: Event, run_id: str, passes: bool, api: Api) -> None:
    """Start the pull request's last run again if it ended otherwise than this one. Raises `ApiError`."""
    step = api.step("actions: write")
    workflow = int(step.request("GET", f"actions/runs/{int(run_id)}")["workflow_id"])
    runs = step.request("GET", f"actions/workflows/{workflow}/runs", {"head_sha": event.head, "per_page": 100})
    own = [run for run in runs["workflow_runs"] if run["event"] in ("pull_request", "pull_request_target")]
    last = max(own, key=lambda run: int(run["id"]), default=None)
    if last and last["conclusion"] == ("failure" if passes else "success"):
        which = "rerun-failed-jobs" if passes else "rerun"
        step.request("POST", f"actions/runs/{int(last['id'])}/{which}", body={}, repeatable=False)
