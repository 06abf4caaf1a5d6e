"""The one comment on a pull request, edited in place. Out of sight, it carries the model's answers to the next push."""

import json
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from sentry.github.api import Api
from sentry.github.endpoint import ApiError

if TYPE_CHECKING:
    from sentry.github.step import Step

MAX_BYTES = 60_000  # GitHub's limit is 65,536 characters
JOB_TOKEN_AUTHOR = "github-actions[bot]"
_MOST_PACKED, _MOST_UNPACKED = 30_000, 2**23  # bytes
_ANSWERS = re.compile(r"\n<!-- answers ([\w+/=]+) -->\n[^\n]+$")


def post_comment(api: Api, number: int, category: str, author: str, summary: str, has_news: bool) -> None:
    """Without news, only a comment that is already there is brought up to date. Raises `ApiError`."""
    step = api.step("pull-requests: write")
    # Last, so that the verdict is the first line, and so that quoted source cannot stand in for it.
    body = f"{summary}\n{_marker(category)}"
    ours = _find(step, number, category, author)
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


def carried_answers(api: Api, number: int, category: str, author: str) -> dict[str, str]:
    """Empty if they cannot be had, which costs only tokens. Their reader checks each one's seal."""
    with suppress(ApiError, LookupError, TypeError, AttributeError, ValueError, RecursionError, zlib.error):
        ours = _find(api.step("pull-requests: read"), number, category, author)
        if found := ours and _ANSWERS.search(ours["body"].replace("\r", "").rstrip()):
            entries = json.loads(zlib.decompressobj().decompress(b64decode(found[1]), _MOST_UNPACKED))
            return {name: entry for name, entry in entries.items() if isinstance(entry, str)}
    return {}


def packed_answers(answers: Mapping[str, str]) -> str:
    """As many as fit, to end a summary with."""
    entries = list(answers.items())
    while len(packed := b64encode(zlib.compress(json.dumps(dict(entries)).encode(), 9))) > _MOST_PACKED:
        del entries[len(entries) * 4 // 5 :]
    return f"\n<!-- answers {packed.decode()} -->" if entries else ""


def ours_among(marked: Sequence[Any], author: str, step: "Step") -> list[Any]:
    """Anyone can write our marker."""
    author = author or (_own_login(step) if marked else "")
    return [comment for comment in marked if (comment.get("user") or {}).get("login") == author]


def _marker(category: str) -> str:
    return f"<!-- sol-sentry:1:{quote(category, safe='/')} -->"


def _find(step: "Step", number: int, category: str, author: str) -> Any:
    comments = step.pages(f"issues/{number}/comments")
    marked = [each for each in comments if (each.get("body") or "").rstrip().endswith(_marker(category))]
    return next(iter(ours_among(marked, author, step)), None)


def _own_login(step: "Step") -> str:
    try:
        return str(step.request("GET", "/user")["login"])
    except ApiError as error:
        if error.status not in (403, 404):
            raise
        return JOB_TOKEN_AUTHOR  # only a person's token may ask who it is
