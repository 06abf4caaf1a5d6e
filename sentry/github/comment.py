"""The one comment on a pull request, edited in place."""

from typing import TYPE_CHECKING
from urllib.parse import quote

from sentry.github.api import Api
from sentry.github.endpoint import ApiError

if TYPE_CHECKING:
    from sentry.github.step import Step

MAX_BYTES = 60_000  # GitHub's limit is 65,536 characters
JOB_TOKEN_AUTHOR = "github-actions[bot]"


def post_comment(api: Api, number: int, category: str, author: str, summary: str, has_news: bool) -> None:
    """Without news, only a comment that is already there is brought up to date. Raises `ApiError`."""
    step = api.step("pull-requests: write")
    # Last, so that the verdict is the first line, and so that quoted source cannot stand in for it.
    marker = f"<!-- sol-sentry:1:{quote(category, safe='/')} -->"
    body = f"{summary}\n{marker}"
    marked = [c for c in step.pages(f"issues/{number}/comments") if (c.get("body") or "").rstrip().endswith(marker)]
    if marked:
        author = author or _own_login(step)
    ours = next((comment for comment in marked if (comment.get("user") or {}).get("login") == author), None)
    if ours and ours["body"] == body:
        return
    if ours:
        try:
            step.request("PATCH", f"issues/comments/{int(ours['id'])}", body={"body": body})
            return
        except ApiError as error:
            if error.status != 404:  # deleted since it was listed
                raise
    if has_news:
        step.request("POST", f"issues/{number}/comments", body={"body": body}, repeatable=False)


def _own_login(step: "Step") -> str:
    try:
        return str(step.request("GET", "/user")["login"])
    except ApiError as error:
        if error.status not in (403, 404):
            raise
        return JOB_TOKEN_AUTHOR  # only a person's token may ask who it is
