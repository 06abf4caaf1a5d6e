"""The model's findings on their lines of a pull request: each is posted once, and marked when it is gone.

A static alert gets there through code scanning or an annotation.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import quote

from sentry.github.api import Api
from sentry.github.comment import ours_among
from sentry.reports.remarks import outdated, remark
from sentry.results import Report, Result

_MOST_NEW = 25  # in one push; the summary has them all
_HUNK = re.compile(r"(?m)^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@")


def from_model(report: Report) -> list[Result]:
    return [each for each in (*report.new_alerts, *report.open_claims) if each.finding.origin != "static"]


class Remarks:
    def __init__(self, api: Api, number: int, category: str, author: str, redact: Callable[[str], str]) -> None:
        self._step, self._pull, self._author = api.step("pull-requests: write"), f"pulls/{number}", author
        self._marker, self._redact = f"<!-- sol-sentry:1:{quote(category, safe='/')}:", redact

    def post(self, report: Report, commit: str, suggested: Mapping[str, list[str]]) -> list[Result]:
        """`report` has the lines of `commit`, and `suggested` is by `key`. Returns the results that have a comment."""
        comments = (each for each in self._step.pages(f"{self._pull}/comments") if not each.get("in_reply_to_id"))
        marked = [each for each in comments if self._last_line(each).startswith(self._marker)]
        ours = {self._last_line(each): each for each in ours_among(marked, self._author, self._step)}
        wanted = {f"{self._marker}{key(each)} -->": each for each in from_model(report)}
        for marker, comment in ours.items():
            if marker not in wanted and _is_settled(report, comment["path"]):
                body = outdated(comment["body"])  # it has no marker, so a fault that comes back is posted anew
                self._step.request("PATCH", f"pulls/comments/{int(comment['id'])}", body={"body": body})
        fresh = [marker for marker in wanted if marker not in ours][:_MOST_NEW]
        files = self._step.pages(f"{self._pull}/files") if fresh else ()
        hunks = {file["filename"]: _hunks(file.get("patch") or "") for file in files}
        drafts = {m: draft for m in fresh if (draft := _draft(wanted[m], hunks, suggested[key(wanted[m])]))}
        if drafts:
            listed = [draft | {"body": f"{self._redact(draft['body'])}\n{marker}"} for marker, draft in drafts.items()]
            review = {"commit_id": commit, "event": "COMMENT", "body": "From sol-sentry's review.", "comments": listed}
            self._step.request("POST", f"{self._pull}/reviews", body=review, repeatable=False)
        return [result for marker, result in wanted.items() if marker in ours or marker in drafts]

    @staticmethod
    def _last_line(comment: Mapping[str, Any]) -> str:
        return str(comment.get("body") or "").rstrip().rpartition("\n")[2]


def key(result: Result) -> str:
    """An open question that is settled later is news."""
    return quote(f"{result.path}:{result.finding.fingerprint}:{result.finding.tier}", safe="/:")


def _is_settled(report: Report, path: str) -> bool:
    """A finding that is absent because nothing looked for it is not gone."""
    unreviewed = report.review.unreviewed if report.review else ()
    left = {each.path for each in report.problems} | {each.path for each in unreviewed}
    return path not in left and not report.not_judged


def _hunks(patch: str) -> list[range]:
    """The lines of the head that a comment can go on."""
    return [range(int(first), int(first) + int(count or 1)) for first, count in _HUNK.findall(patch)]


def _draft(result: Result, hunks: Mapping[str, Iterable[range]], suggested: list[str]) -> dict[str, Any] | None:
    """On its own lines or else, if the diff does not show those, on other evidence or the nearest line that it does."""
    own = result.finding.location
    if any(own.line in hunk and own.end_line in hunk for hunk in hunks.get(own.path, ())):
        start = {"start_line": own.line, "start_side": "RIGHT"} if own.line < own.end_line else {}
        return {
            "path": own.path,
            "line": own.end_line,
            "side": "RIGHT",
            "body": remark(result, suggested, False),
        } | start
    places = (own, *(step.location for step in result.finding.evidence))
    lines = [(abs(n - at.line), at.path, n) for at in places for hunk in hunks.get(at.path, ()) for n in hunk]
    if not lines:
        return None
    _, path, line = min(lines, key=lambda each: each[0])
    return {"path": path, "line": line, "side": "RIGHT", "body": remark(result, [], (path, line) != own[:2])}
