"""What code scanning is given, and under which ref."""

import os
import shutil

import pytest

from tests.support.contracts import REENTRANT, SAFE, renamed
from tests.support.workflow import paths_in

OLD = {"src/Old.sol": renamed(REENTRANT, "Old")}
HASH = "primaryLocationLineHash"


def test_an_old_dangling_link_does_not_fail_the_upload(workflow):
    (workflow.origin.folder / "Gone.sol").symlink_to("lib/absent/Gone.sol")
    outcome = workflow.merged(OLD).push({"README.md": ""}).run()
    assert (outcome.status, outcome.commands("warning")) == (0, [])
    (invocation,) = workflow.github.uploads[0]["sarif"]["invocations"]
    assert [note["descriptor"]["id"] for note in invocation["toolExecutionNotifications"]] == ["unreadable"]


@pytest.mark.parametrize("upload", [True, False])
def test_another_commit_is_not_filed_under_the_events_branch(workflow, upload):
    other = workflow.merged({"src/Old.sol": SAFE}).main
    outcome = workflow.merged(OLD).started_by("workflow_dispatch").check_out(other).run(upload=upload)
    assert not workflow.github.uploads
    assert "code-scanning-file" not in outcome.outputs
    assert "not the event's commit on refs/heads/main" in outcome.commands("warning")[0]


def test_another_branch_is_filed_under_its_own_name(workflow):
    other = workflow.merged({"src/Old.sol": SAFE}).main
    job = workflow.merged(OLD).started_by("schedule").check_out(other)
    job.workspace.git("update-ref", "refs/remotes/origin/release", other)
    job.workspace.git("checkout", "--quiet", "-B", "release", other)
    job.run()
    assert [(each["ref"], each["commit_sha"]) for each in workflow.github.uploads] == [("refs/heads/release", other)]


def test_a_pull_request_that_checks_out_something_else_uploads_nothing(workflow):
    job = workflow.merged(OLD).pull_request({"src/Vault.sol": REENTRANT}).check_out(workflow.main)
    assert "not the event's commit" in job.run().summary
    assert not workflow.github.uploads


def test_workflow_run_comments_on_a_fork_by_the_bases_settings(workflow):
    files = {"src/Vault.sol": REENTRANT, "sol-sentry.toml": 'fail-on = "never"'}
    job = workflow.merged(OLD).pull_request(files, "workflow_run", fork=True)
    outcome = job.run()
    assert (outcome.status, outcome.outputs["new-alerts"]) == (1, "1")
    assert "1 new alert" in workflow.github.comments[0]["body"]
    assert [(each["ref"], each["commit_sha"]) for each in workflow.github.uploads] == [
        ("refs/pull/7/head", workflow.head)
    ]
    assert not (job.workspace.folder / "src/Vault.sol").exists()


def test_workflow_run_leaves_a_newer_commits_comment_alone_and_fails_when_it_cannot_tell(workflow):
    stale = workflow.merged(OLD).pull_request({"src/Vault.sol": REENTRANT}, "workflow_run")
    workflow.pull_request({"src/Vault.sol": SAFE}, "workflow_run")
    assert "no longer the head" in stale.run().log
    workflow.github.faults["pulls/list"] = (403, "Resource not accessible by integration")
    assert stale.run().status == 2
    assert workflow.github.comments == workflow.github.uploads == []


def test_upload_sarif_hashes_every_result_but_those_dismissed_under_our_hash(workflow):
    github = workflow.github

    def upload_sarif(job):
        run = job.run(upload=False).sarif("code-scanning-file")
        brought = [result for result in run["results"] if HASH in result["partialFingerprints"]]
        for result in run["results"]:
            result["partialFingerprints"].setdefault(HASH, "of the line:1")
        github.take(run, {"ref": "refs/heads/main", "commit_sha": job.sha})
        return paths_in({"results": brought})

    workflow.push(OLD).run()
    github.dismissed = set(github.alerts["refs/heads/main"])
    assert upload_sarif(workflow.push({"src/Vault.sol": REENTRANT})) == ["src/Old.sol"]
    assert github.dismissed < set(github.alerts["refs/heads/main"])
    github.dismissed = set(github.alerts["refs/heads/main"])
    assert upload_sarif(workflow.push({"README.md": ""})) == ["src/Old.sol"]
    assert github.dismissed == set(github.alerts["refs/heads/main"])


def test_a_sparse_checkout_is_audited_whole(workflow):
    job = workflow.merged({"a/Vault.sol": SAFE}).push({"b/Vault.sol": REENTRANT})
    job.workspace.git("sparse-checkout", "set", "a")
    assert job.run().status == 1
    assert paths_in(workflow.github.uploads[0]["sarif"]) == ["b/Vault.sol"]


def test_what_root_writes_belongs_to_the_workspaces_owner(workflow, monkeypatch):
    given, job = {}, workflow.push(OLD)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(os, "chown", lambda path, user, *_, **__: given.update({os.path.basename(path): user}))
    job.run(sarif_file="new/deep/report.sarif")
    assert given["new"] == given["deep"] == job.workspace.folder.stat().st_uid


def test_a_sparse_partial_clone_gets_its_files_from_github(workflow):
    workflow.origin.git("config", "uploadpack.allowFilter", "true")
    job = workflow.merged({"a/Vault.sol": SAFE}).push({"b/Vault.sol": REENTRANT})
    shutil.rmtree(job.workspace.folder)
    job.workspace.folder.mkdir()
    job.workspace.git("clone", "--quiet", "--sparse", "--filter=blob:none", f"file://{workflow.origin.folder}", ".")
    assert job.run().status == 1
    assert paths_in(workflow.github.uploads[0]["sarif"]) == ["b/Vault.sol"]
