import shutil

import pytest

from tests.support.contracts import MOVED, REENTRANT, SAFE, renamed
from tests.support.workflow import paths_in

OLD = {"src/Old.sol": renamed(REENTRANT, "Old")}
BINARY = b"\x00\x01\x02\xff" * 9


def test_a_push_fails_only_on_what_it_adds_and_uploads_everything(workflow):
    workflow.merged(OLD)
    outcome = workflow.push({"src/Vault.sol": REENTRANT}).run()
    assert (outcome.status, outcome.outputs["alerts"], outcome.outputs["new-alerts"]) == (1, "2", "1")
    assert workflow.push({"src/Vault.sol": MOVED}).run().status == 0
    for upload in workflow.github.uploads:
        assert (upload["ref"], paths_in(upload["sarif"])) == ("refs/heads/main", ["src/Old.sol", "src/Vault.sol"])
    assert not workflow.github.comments


@pytest.mark.parametrize("name", ["first push", "schedule", "workflow_dispatch"])
def test_a_run_with_no_base_uploads_and_fails_only_when_asked(workflow, name):
    job = workflow.push(OLD) if name == "first push" else workflow.merged(OLD).started_by(name)
    outcome = job.run()
    assert (outcome.status, outcome.outputs["alerts"], outcome.outputs["new-alerts"]) == (0, "1", "0")
    assert paths_in(workflow.github.uploads[0]["sarif"]) == ["src/Old.sol"]
    assert job.run(fail_on="high").status == 1


def test_a_force_push_is_compared_with_the_commit_that_it_replaced(workflow):
    root = workflow.merged({}).main
    replaced = workflow.merged(OLD).main
    workflow.main = root
    outcome = workflow.push({**OLD, "src/Vault.sol": REENTRANT}, before=replaced, forced=True).run()
    assert (outcome.outputs["alerts"], outcome.outputs["new-alerts"]) == ("2", "1")


def test_a_force_push_whose_old_commit_is_gone_is_not_judged(workflow):
    workflow.github.faults["repos/compare-commits-with-basehead"] = (404, "Not Found")
    outcome = workflow.merged(OLD).push({}, before="1" * 40, forced=True).run()
    assert (outcome.status, "Not judged: could not fetch the base 1111111" in outcome.verdict) == (2, True)
    assert len(workflow.github.uploads) == 1


def test_a_merge_group_is_judged_like_a_pull_request(workflow):
    outcome = workflow.merged(OLD).merge_group({"src/Vault.sol": REENTRANT, "sol-sentry.toml": 'fail-on="never"'}).run()
    assert (outcome.status, outcome.outputs["new-alerts"]) == (1, "1")
    (upload,) = workflow.github.uploads
    assert "gh-readonly-queue" in upload["ref"]
    assert paths_in(upload["sarif"]) == ["src/Old.sol", "src/Vault.sol"]


@pytest.mark.parametrize("loss", ["unreadable", "not checked out"])
def test_an_upload_that_would_close_unseen_alerts_is_withheld(workflow, loss):
    workflow.push(OLD).run()
    job = workflow.push({"src/Old.sol": BINARY} if loss == "unreadable" else {"README.md": ""})
    if loss == "not checked out":
        job.workspace.write({"src/Old.sol": None})
    outcome = job.run()
    assert len(workflow.github.uploads) == 1
    assert "would close alerts in files that were not audited in full: src/Old.sol" in outcome.log
    assert "code-scanning-file" not in outcome.outputs
    assert "fixed" not in outcome.verdict


def test_an_unreadable_file_fails_only_the_change_that_brings_it(workflow):
    outcome = workflow.merged({"src/Vault.sol": SAFE}).push({"src/Blob.sol": BINARY}).run()
    assert outcome.status == 2
    assert outcome.verdict.startswith("### ❌ sol-sentry: no new alerts, but 1 file could not be read. Not judged:")
    assert workflow.push({"README.md": ""}).run().status == 0
    assert len(workflow.github.uploads) == 2


def test_an_empty_workspace_uploads_nothing(workflow):
    job = workflow.push(OLD)
    shutil.rmtree(job.workspace.folder)
    job.workspace.folder.mkdir()
    outcome = job.run()
    assert (outcome.status, workflow.github.uploads) == (2, [])
    assert outcome.log == "::error::the workspace is empty; run actions/checkout first\n"


def test_a_checkout_without_git_is_still_compared(workflow):
    job = workflow.merged(OLD).pull_request({"src/Vault.sol": REENTRANT})
    shutil.rmtree(job.workspace.folder / ".git")
    assert paths_in(job.run().sarif()) == ["src/Vault.sol"]


def test_bad_inputs_get_one_line(workflow):
    job = workflow.push(OLD)
    for inputs, message in [
        ({"class_": "reentrency"}, "did you mean 'reentrancy'"),
        ({"fail_on": "severe"}, "input fail-on should be 'high'"),
        ({"upload": "maybe"}, "input upload should be true or false"),
        ({"paths": "contracts"}, "contracts: no such file or folder"),
        ({"paths": "../.."}, "outside the repository"),
        ({"working_directory": ".."}, "outside the workspace"),
        ({"github_timeout": "0"}, "github-timeout"),
    ]:
        outcome = job.run(**inputs)
        assert outcome.status == 2
        assert message in outcome.log
        assert outcome.log.count("\n") == 1
    assert not workflow.github.uploads


def test_an_edited_contract_that_a_step_has_removed_is_not_judged(workflow):
    job = workflow.merged({"src/Vault.sol": SAFE}).pull_request({"src/Vault.sol": REENTRANT, "test/T.sol": SAFE})
    job.workspace.write({"test/T.sol": None})
    assert job.run().status == 1
    job.workspace.write({"src/Vault.sol": None})
    assert job.run().status == 2
