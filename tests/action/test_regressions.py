"""A regression belongs to its pull request."""

import pytest

from tests.support import workflow as runner
from tests.support.changed import edited
from tests.support.contracts import GUARDED

UNCAPPED = {"A.sol": edited(GUARDED, "require(total <= cap);", "")}


def uploaded(workflow):
    rules = [result["ruleId"] for result in workflow.github.uploads[-1]["sarif"]["results"]]
    return [rule for rule in rules if rule.startswith(("regression", "policy"))]


def dismiss_all(workflow):
    workflow.github.dismissed |= set(workflow.github.alerts["refs/pull/7/merge"])


def test_a_dismissal_covers_only_its_pull_request(workflow, monkeypatch):
    job = workflow.merged({"A.sol": GUARDED}).pull_request(UNCAPPED)
    assert job.run(fail_on="medium").status == 1
    assert uploaded(workflow) == ["regression/condition_lost"]
    dismiss_all(workflow)
    assert job.run(fail_on="medium").status == 0
    monkeypatch.setattr(runner, "NUMBER", 8)
    assert workflow.pull_request({"README.md": ""}).run(fail_on="medium").status == 1


@pytest.mark.parametrize(("number", "status"), [(7, 0), (8, 1)])
def test_the_merge_queue_honours_the_pull_requests_dismissal(workflow, number, status):
    workflow.merged({"A.sol": GUARDED}).pull_request(UNCAPPED).run()
    dismiss_all(workflow)
    job = workflow.merge_group(UNCAPPED)
    job._env["GITHUB_REF"] = f"refs/heads/gh-readonly-queue/main/pr-{number}-{job.sha}"
    assert job.run(fail_on="medium").status == status
    assert uploaded(workflow) == []


@pytest.mark.parametrize(("how", "status"), [("merged", 0), ("direct", 1), ("unknown", 1)])
def test_a_push_fails_only_where_nobody_reviewed_it(workflow, how, status):
    job = workflow.merged({"A.sol": GUARDED}).push(UNCAPPED)
    if how == "merged":
        workflow.github.pulls = [{"merged_at": "2026-01-01T00:00:00Z", "merge_commit_sha": job.sha}]
    if how == "unknown":
        workflow.github.faults["repos/list-pull-requests-associated-with-commit"] = (403, "Not accessible")
    outcome = job.run(fail_on="medium")
    assert outcome.status == status
    assert "regression/condition_lost" in outcome.summary
    assert ("pull-requests: read" in outcome.summary) == (how == "unknown")
    assert uploaded(workflow) == []


def test_a_pull_request_is_judged_by_the_bases_rules(workflow):
    rule = (
        '[[rule]]\nid = "capped"\nmessage = "m"\nseverity = "high"\nwhere.writes = "total"\nrequire.condition = "cap"'
    )
    workflow.merged({"A.sol": GUARDED, "sol-sentry.toml": rule})
    outcome = workflow.pull_request({"A.sol": UNCAPPED["A.sol"].replace("total", "sum"), "sol-sentry.toml": ""}).run()
    assert outcome.status == 1
    assert "policy/capped" in uploaded(workflow)
