"""One run of the Action."""

import io
import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory

from sentry.audit import Request, audit, with_choices_folded, with_lead_limit
from sentry.audit.loading import layout_for
from sentry.audit.suppress import baseline as baselines
from sentry.audit.suppress.approval import Approval
from sentry.audit.trust import find_terms
from sentry.findings import Problem
from sentry.github.api import Api, loading_client
from sentry.github.approvers import Approvers
from sentry.github.change import Change, ChangeFinder
from sentry.github.comment import carried_answers
from sentry.github.commits import Commits, checkout_git
from sentry.github.endpoint import ApiError
from sentry.github.event import Event, merges_pull_request, read_event, with_pull_request
from sentry.github.inputs import Inputs, read_inputs
from sentry.github.model import find_model
from sentry.github.proofs import add_proofs
from sentry.github.publish import Publisher
from sentry.github.runner import Runner
from sentry.reports.markup import prose
from sentry.results import Report
from sentry.review.guidance import project_skills
from sentry.review.plan import Plan, options_of
from sentry.settings import load_settings
from sentry.support.errors import UsageError
from sentry.support.git import GitError, find_root
from sentry.support.terminal import plural, silent
from sentry.workspace.blobs import Blobs
from sentry.workspace.disk import Disk
from sentry.workspace.locate import relative
from sentry.workspace.snapshot import Snapshot
from sentry.workspace.tree import is_contract, is_within, join


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    runner = Runner(os.environ)
    try:
        with TemporaryDirectory(prefix="sol-sentry-") as scratch:
            return _run(runner, scratch)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        message = runner.redact(str(error) if isinstance(error, UsageError) else f"internal error: {error!r}")
        if runner.env.get("RUNNER_DEBUG"):
            import traceback

            runner.log(traceback.format_exc())
        runner.error(message)
        runner.add_summary(f"### ❌ sol-sentry could not finish\n\nError: {prose(message)}\n")
        return 2


def _run(runner: Runner, scratch: str) -> int:
    started = time.monotonic()
    inputs, event = read_inputs(runner), read_event(runner)
    root = find_root(inputs.folder)
    root = root if root and is_within(root, inputs.workspace) else None
    git = checkout_git(root, runner) if root else None
    disk = Disk(root or inputs.workspace, git, confined=True)
    if not disk.list_folder("") and event.name != "pull_request_target" and not event.proposer:
        # An upload from here would close every alert.
        raise UsageError("the workspace is empty; run actions/checkout first")
    api = Api(runner, inputs.timeout, event.from_fork and event.name == "pull_request")
    if event.proposer:
        if (found := with_pull_request(event, api)) is None:
            runner.warn("Nothing was audited: the run's commit is no longer the head of an open pull request.")
            return 0
        event = found
    commits = Commits(git, scratch, runner, inputs.timeout)
    with loading_client():
        if git and disk.sparse and (commit := git.commit("HEAD")):
            with suppress(GitError):  # each file is then reported as unreadable
                disk.blobs = Blobs(commits.holder_of(commit))  # a sparse checkout is a partial clone too
        change = ChangeFinder(event, disk, git, commits, api, runner).find()
    folder = relative(inputs.folder, disk.root)
    paths = _paths(inputs, folder, change)
    # An earlier step may have removed files that the commit has. They are neither deleted nor audited.
    tracked = (disk.listed_by_git or []) if change.tree is disk else []
    absent = [path for path in tracked if is_contract(path) and not disk.exists(path)]
    if change.base:
        change.base.changed.difference_update(absent)
    if missed := [path for path in absent if any(is_within(path, named) for named in paths)]:
        runner.warn(f"Not in the checkout, so not audited: {plural(len(missed), 'contract')}, such as {missed[0]}.")
    settings_in = partial(load_settings, folder=folder, env=runner.env, flags=inputs.settings)
    terms = find_terms(change.tree, change.base if event.is_proposal else None, folder, settings_in, runner.warn)
    settings, baseline, trusted, notes = terms.settings, terms.baseline, terms.trusted, terms.notes
    if change.base is None and not event.is_proposal and "fail_on" not in inputs.settings:
        settings = settings._replace(fail_on="never")
        notes.append("There is no base to compare with, so nothing counts as new. Set fail-on to fail such a run.")
    if {label.casefold() for label in event.labels} & {label.casefold() for label in settings.refactor_labels}:
        settings = settings._replace(expect_same=True)
    if settings.fail_on == "proven" and not inputs.prove:
        raise UsageError("fail-on is proven, and nothing can be proven without the Action sol-sentry/prove")
    request = Request(disk, change.tree, paths, settings, runner.warn, baseline, change.base, trusted, whole=True)
    request = request._replace(find_commit=commits.named, fetch_submodule=commits.of_submodule)
    approvers = None
    if settings.approvers and event.is_proposal and trusted:
        approvers = Approvers(settings.approvers, trusted, event, api)
        request = request._replace(approval=Approval(approvers.approve, terms.proposed))
        notes = [note for note in notes if baselines.FILE_NAME not in note]  # new entries do not wait for the merge
    answers = None
    if model := find_model(runner, settings):
        if inputs.comment and event.number is not None and model.secrets:  # without a key nothing could seal them
            answers = carried_answers(api, event.number, inputs.category, inputs.comment_author)
        skills = project_skills(trusted or change.tree, settings.home, runner.warn)
        plan = Plan(model, replace(options_of(settings, started), carried=answers), skills, event.is_proposal)
        briefing = change.base.tree if change.base else None if event.is_proposal else change.tree
        request = request._replace(
            review=plan.for_request(disk, briefing, settings.home, inputs.cache_dir, runner.warn)
        )
    report = with_lead_limit(audit(request), settings)
    report = with_choices_folded(add_proofs(report, request, inputs, runner, started))
    if git and change.base and change.base.tree and missed:
        report = _with_absent(report, change.base.tree, Snapshot(git, "HEAD", disk), missed, request)
    if event.name == "push" and any(result.finding.is_regression for result in report.failing):
        report = _of_a_push(report, event, api, notes)
    for warning in report.review.warnings if report.review else ():
        runner.warn(warning)
    seconds = f"{time.monotonic() - started:.1f} s{' in all' if report.review else ''}"
    report = report._replace(spent=f"{report.spent}, {seconds}")
    return Publisher(runner, inputs, event, change, api, approvers).publish(report, absent, notes, answers or {})


def _with_absent(report: Report, base: Snapshot, head: Snapshot, absent: list[str], request: Request) -> Report:
    """A shipped contract that the change edits, and an earlier step has removed."""
    layout = layout_for(request, head, silent)
    edited = [path for path in absent if base.blob(path) != head.blob(path) and not layout.skipped_as(path)]
    problems = [Problem("unreadable", path, None, "not in the checkout", "let no step remove it") for path in edited]
    return report._replace(problems=[*report.problems, *problems], affected={*report.affected, *edited})


def _of_a_push(report: Report, event: Event, api: Api, notes: list[str]) -> Report:
    """A merged pull request's regressions were judged there, and may have been dismissed there."""
    try:
        if not merges_pull_request(event, api):
            return report
        notes.append("This push merges a pull request, so its regressions do not fail the run.")
    except ApiError as error:
        notes.append(f"Could not tell whether this push merges a pull request, so its regressions count: {error}.")
        return report
    return report._replace(regressions_fail=False)


def _paths(inputs: Inputs, folder: str, change: Change) -> list[str]:
    """A path that this change deletes is no mistake; it has nothing left to audit."""
    head, base = change.tree, change.base
    paths = []
    for given in inputs.paths or (".",):
        path = join(folder, given)
        if path.startswith(("/", "../")) or path == "..":
            raise UsageError(f"paths: '{given}' is outside the repository")
        deleted = base and any(is_within(changed, path) for changed in base.changed)
        if not (head.is_file(path) or head.list_folder(path) or deleted):
            raise UsageError(f"{path or '.'}: no such file or folder in the repository")
        paths.append(path)
    return paths
