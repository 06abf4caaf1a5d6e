"""Hand a report to GitHub. The files come first, and each later step can fail by itself."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from sentry.audit.suppress.approval import NOT_NEEDED
from sentry.github import comment
from sentry.github.api import Api
from sentry.github.approvers import Approvers
from sentry.github.change import Change
from sentry.github.code_scanning import CodeScanning
from sentry.github.endpoint import ApiError
from sentry.github.event import Event
from sentry.github.inputs import DEFAULT_CATEGORY, Inputs
from sentry.github.lines import with_lines_of
from sentry.github.remarks import Remarks, from_model, key
from sentry.github.rerun import bring_in_line
from sentry.github.runner import Runner
from sentry.reports.annotations import finding_annotations, problem_annotations
from sentry.reports.markdown import Page, has_news, render_markdown
from sentry.reports.remarks import suggested_lines
from sentry.reports.sarif import for_code_scanning, render_sarif, render_upload
from sentry.reports.text import render_text
from sentry.results import Report
from sentry.review.plan import render_transcript
from sentry.support.git import GitError
from sentry.support.output import write_file

_MAX_STEP_SUMMARY_BYTES = 1_000_000


class Publisher:
    def __init__(
        self, runner: Runner, inputs: Inputs, event: Event, change: Change, api: Api, approvers: Approvers | None
    ) -> None:
        self._runner = runner
        self._inputs = inputs
        self._event = event
        self._change = change
        self._api = api
        self._approvers = approvers
        self._scanning = CodeScanning(api, inputs.category, change.ref, change.commit)

    def publish(self, whole: Report, absent: Sequence[str], notes: Sequence[str], answers: Mapping[str, str]) -> int:
        """`absent` are tracked contracts that are not on disk, and `answers` the model's. Returns the exit status."""
        runner, inputs, approvers = self._runner, self._inputs, self._approvers
        report = whole.narrowed() if self._event.is_proposal else whole
        self._write_sarif(inputs.sarif_file, report)
        if report.review and report.mode == "explore":
            self._write(inputs.transcript_file, render_transcript(report.review))
            runner.set_outputs({"transcript-file": inputs.transcript_file})
        uploaded = self._upload(whole, absent)
        if self._change.ref and report.new_alerts and (inputs.upload or report.failing):
            # Where uploading was refused or is switched off, this may well be refused too.
            with self._attempt("Could not read dismissed alerts", quiet=not uploaded):
                is_approved = approvers.approve if approvers else NOT_NEEDED.is_given
                report = self._scanning.with_dismissals(report, self._event.queued_number, is_approved)
                self._write_sarif(inputs.sarif_file, report)
        if approvers and approvers.were_asked:
            self._write_sarif(inputs.sarif_file, report := approvers.told(report))
            if self._event.review not in ("", "commented"):
                with self._attempt("Could not run the pull request's earlier check again, so do that by hand"):
                    bring_in_line(self._event, runner.required("GITHUB_RUN_ID"), not report.exit_status, self._api)
        runner.log(render_text(report))
        remarked = self._remark(report)
        rest = report._replace(results=[result for result in report.results if key(result) not in remarked])
        runner.log(problem_annotations(report) + ("" if uploaded else finding_annotations(self._in_head(rest))))
        if inputs.comment and self._event.number is not None:
            with self._attempt("Could not comment on the pull request"):
                packed = comment.packed_answers(answers)
                summary = self._summary(report, notes, comment.MAX_BYTES - len(packed)) + packed
                author = inputs.comment_author
                comment.post_comment(self._api, self._event.number, inputs.category, author, summary, has_news(report))
        runner.add_summary(self._summary(report, notes, _MAX_STEP_SUMMARY_BYTES))
        runner.set_outputs(
            {
                "sarif-file": inputs.sarif_file,
                "alerts": len(report.alerts),
                "new-alerts": len(report.new_alerts) if report.base else 0,
                "mode": report.mode,
            }
        )
        return report.exit_status

    def _upload(self, whole: Report, absent: Sequence[str]) -> bool:
        inputs, copy = self._inputs, for_code_scanning(whole, of_pull_request=self._event.number is not None)
        render = partial(render_upload, copy, inputs.category, pull=self._event.number)
        sarif = self._write(inputs.code_scanning_file, render())
        with self._attempt("Did not upload to code scanning"):
            if not self._change.is_events_own and not (self._change.ref and inputs.upload):
                commit, ref = self._change.commit[:7], self._event.ref
                raise ApiError(f"the checkout is at {commit}, which is not the event's commit on {ref}")
            if paths := self._would_close(copy, {*absent, *(problem.path for problem in whole.problems)}):
                raise ApiError(f"it would close alerts in files that were not audited in full: {', '.join(paths[:5])}")
            if not inputs.upload:
                # upload-sarif warns of each hash that is not its own, so ours stays only where a dismissal hangs on it.
                kept = self._scanning.dismissed_by_our_hash() if copy.results and self._runner.token else set()
                sarif = render(lambda r: (r.finding.rule, r.path) not in kept)
                self._write(inputs.code_scanning_file, sarif)
            if self._change.is_events_own:
                self._runner.set_outputs({"code-scanning-file": inputs.code_scanning_file})
            if inputs.upload and not self._scanning.upload(sarif, len(copy.results)):
                self._runner.warn("Uploaded to code scanning, where it was still being processed when this step ended.")
            return inputs.upload
        return False

    def _would_close(self, copy: Report, unseen: set[str]) -> list[str]:
        try:
            return self._scanning.would_close(copy, unseen) if unseen else []
        except ApiError:
            if self._event.number is None:
                raise
            return []  # a fork may not list alerts, and a pull request's upload closes none on a branch

    def _remark(self, report: Report) -> set[str]:
        """The keys of the findings that have a comment on their line."""
        inputs, event = self._inputs, self._event
        if inputs.comment and report.review and event.number is not None and event.head:
            with self._attempt("Could not comment on the lines of the pull request"):
                suggested = {key(result): suggested_lines(result, report) for result in from_model(report)}
                remarks = Remarks(self._api, event.number, inputs.category, inputs.comment_author, self._runner.redact)
                return set(map(key, remarks.post(self._in_head(report), event.head, suggested)))
        return set()

    def _in_head(self, report: Report) -> Report:
        fetch_head, base = self._change.fetch_head, self._change.base
        # Where the base could not be fetched, the head cannot either.
        if fetch_head and base and base.tree and (report.new_alerts or from_model(report)):
            with suppress(GitError):
                return with_lines_of(fetch_head(), report)
        return report

    def _write_sarif(self, name: str, report: Report) -> None:
        self._write(name, render_sarif(report, self._inputs.category))

    def _write(self, name: str, text: str) -> str:
        write_file(self._inputs.output_path(name), text := self._runner.redact(text))
        return text

    def _summary(self, report: Report, notes: Sequence[str], max_bytes: int) -> str:
        runner, change, category = self._runner, self._change, self._inputs.category
        blob = f"{runner.server_url}/{runner.repository}/blob"
        scope = "" if category == DEFAULT_CATEGORY else category.removeprefix(f"{DEFAULT_CATEGORY}/")
        urls = f"{blob}/{change.commit}/", f"{blob}/{change.base_commit}/"
        page = Page(*urls, scope, [*notes, *runner.warnings], max_bytes, self._event.head or change.commit)
        return runner.redact(render_markdown(report, page))

    @contextmanager
    def _attempt(self, failure: str, quiet: bool = False) -> Iterator[None]:
        try:
            yield
        except ApiError as error:
            if not (quiet and error.status in (401, 403, 404)):
                self._runner.warn(f"{failure}: {error}.")
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            self._runner.warn(f"{failure}: GitHub's answer has an unexpected shape ({error!r}).")
