"""Upload to code scanning, and learn what was dismissed there."""

import base64
import gzip
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import quote

from sentry.github.api import Api
from sentry.github.endpoint import ApiError
from sentry.reports.sarif import HASHED_ELSEWHERE, TOOL, message_of
from sentry.results import Report, Result, Suppression

MAX_GZIPPED_BYTES = 10_000_000
MAX_RESULTS = 25_000
_MAX_PAUSE = 5


class CodeScanning:
    def __init__(self, api: Api, category: str, ref: str, commit: str) -> None:
        self._api = api
        self._category = category
        self._ref = ref
        self._commit = commit

    def upload(self, sarif: str, results: int) -> bool:
        """Whether GitHub was seen to finish processing it in time. Raises `ApiError` if it was refused."""
        packed = gzip.compress(sarif.encode(), mtime=0)
        if len(packed) > MAX_GZIPPED_BYTES or results > MAX_RESULTS:
            raise ApiError("the report is larger than code scanning accepts; split it with `paths`")
        step = self._api.step("security-events: write")
        body = {"commit_sha": self._commit, "ref": self._ref, "tool_name": TOOL}
        receipt = step.request("POST", "code-scanning/sarifs", body=body | {"sarif": base64.b64encode(packed).decode()})
        path, pause = f"code-scanning/sarifs/{quote(str(receipt['id']), safe='')}", 0.25
        while True:
            try:
                status = step.request("GET", path)
            except ApiError as error:
                if error.status != 404:  # which a new upload answers for a moment
                    return False
                status = {}
            if status.get("processing_status") == "complete":
                return True
            if status.get("processing_status") == "failed":
                raise ApiError(f"processing failed: {'; '.join(status.get('errors') or ['no reason given'])}")
            if not step.wait(pause):
                return False
            pause = min(_MAX_PAUSE, pause * 2)

    def dismissed_by_our_hash(self) -> set[tuple[str, str]]:
        """The rule and path of each such alert. Under another hash it would open again."""
        try:
            alerts = [*self._alerts("dismissed"), *self._alerts("dismissed", on_default_branch=True)]
        except ApiError as error:
            if error.status in (401, 403, 404):
                return set()
            raise
        texts = ((alert, alert["most_recent_instance"].get("message", {}).get("text", "")) for alert in alerts)
        return {(alert["rule"]["id"], _path(alert)) for alert, text in texts if HASHED_ELSEWHERE not in text}

    def would_close(self, report: Report, unseen: Collection[str]) -> list[str]:
        """Files that were not audited in full, and have an open alert that this report lacks."""
        alerts = [alert for alert in self._alerts("open") if _path(alert) in unseen]
        return sorted({_path(alert) for alert in alerts if not any(self._is(alert, r) for r in report.alerts)})

    def with_dismissals(self, report: Report, queued: int | None, is_approved: Callable[[str], bool]) -> Report:
        """`queued` is the pull request that a merge queue is testing. Its regressions were dismissed there."""
        dismissed = self._alerts("dismissed")
        if queued is not None and any(result.finding.is_regression for result in report.new_alerts):
            dismissed += self._alerts("dismissed", ref=f"refs/pull/{queued}/merge")
        results = []
        for result in report.results:
            if alert := next((a for a in dismissed if result.is_alert and self._is(a, result)), None):
                dismissed.remove(alert)
                why = ": ".join(filter(None, (alert.get("dismissed_reason"), alert.get("dismissed_comment"))))
                if result.state == "new" and not is_approved(result.path):
                    result = result._replace(awaits_approval=True)
                else:
                    result = result._replace(suppression=Suppression("dismissed", f"in code scanning, as {why}"))
            results.append(result)
        return report._replace(results=results)

    def _alerts(self, state: str, on_default_branch: bool = False, ref: str = "") -> list[Any]:
        query = {"tool_name": TOOL, "state": state} | ({} if on_default_branch else {"ref": ref or self._ref})
        try:
            alerts = list(self._api.step("security-events: read").pages("code-scanning/alerts", query))
        except ApiError as error:
            if error.status == 404 and "no analysis found" in str(error).lower():
                return []
            raise
        return [
            a for a in alerts if a["most_recent_instance"].get("category", self._category).rstrip("/") == self._category
        ]

    def _is(self, alert: Any, result: Result) -> bool:
        """The API gives no fingerprint. On this commit the line is exact; on an older one only the sentence is."""
        instance = alert["most_recent_instance"]
        if (alert["rule"]["id"], _path(alert)) != (result.finding.rule, result.path):
            return False
        if instance.get("commit_sha") == self._commit:
            return bool(instance["location"]["start_line"] == result.finding.location.line)
        sentence = instance.get("message", {}).get("text", "").partition("\n")[0].replace("\\", "")
        return bool(sentence == message_of(result).replace("\\", ""))


def _path(alert: Any) -> str:
    return str(alert["most_recent_instance"]["location"]["path"])
