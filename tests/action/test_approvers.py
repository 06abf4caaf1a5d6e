"""The team decides who may lift a block."""

import pytest

from sentry.github.codeowners import owners_of
from tests.program.test_imports import Files
from tests.support.changed import edited
from tests.support.contracts import GUARDED, REENTRANT, SAFE

COMMENT = "// sol-sentry: ignore[reentrancy] the caller is ours\n"
IGNORED = {"src/Vault.sol": edited(REENTRANT, "function withdraw", f"{COMMENT}function withdraw")}
BASELINE = "sol-sentry-baseline.json"


def guarded(workflow, approvers='["@Ada"]', **files):
    return workflow.merged({"src/Vault.sol": SAFE, "sol-sentry.toml": f"approvers = {approvers}", **files})


def baseline_of(project):
    project.write({"src/Vault.sol": REENTRANT}).run("baseline")
    return {BASELINE: (project.folder / BASELINE).read_text()}


def test_a_comment_counts_only_while_an_approver_approves_the_last_commit(workflow):
    job = guarded(workflow).pull_request(IGNORED)
    waiting = job.run()
    assert waiting.status == 1
    assert "1 new alert (1 high), 1 awaiting approval" in waiting.verdict
    assert "once Ada approves the last commit" in waiting.summary
    assert workflow.review(job, "bob").run().status == 1
    approved = workflow.review(job, "ada").run()
    assert approved.status == 0
    assert "no new alerts, 1 accepted (1 high)" in approved.verdict
    assert "**Ignored:** the caller is ours" in approved.summary.partition("<details>")[0]
    assert workflow.github.uploads[-1]["ref"] == "refs/pull/7/merge"
    assert workflow.review(job, "ada", "COMMENTED").run().status == 0
    assert workflow.review(job, "ada", "CHANGES_REQUESTED").run().status == 1
    workflow.review(job, "ada")
    assert workflow.pull_request({"README.md": ""}).run().status == 1


def test_the_author_cannot_approve_or_name_other_approvers(workflow):
    job = guarded(workflow).pull_request(IGNORED | {"sol-sentry.toml": 'approvers = ["@bob"]'})
    workflow.github.pull["user"]["login"] = "ada"
    workflow.review(job, "bob")
    assert workflow.review(job, "ada").run().status == 1


def test_a_change_that_accepts_nothing_needs_no_review(workflow):
    assert guarded(workflow).pull_request({"src/Vault.sol": SAFE + "\n"}).run().status == 0
    assert "pulls/list-reviews" not in workflow.github.calls


@pytest.mark.parametrize("how", ["entry", "old entry", "old comment", "entry for old alert", "comment on old alert"])
def test_no_other_way_round_needs_less(workflow, project, how):
    entry, bug = baseline_of(project), {"src/Vault.sol": REENTRANT}
    before, change = {
        "entry": ({}, bug | entry),
        "old entry": (entry, bug),
        "old comment": ({"src/Vault.sol": edited(SAFE, "function withdraw", f"{COMMENT}function withdraw")}, IGNORED),
        "entry for old alert": (bug, entry),
        "comment on old alert": (bug, IGNORED),
    }[how]
    job = guarded(workflow, **before).pull_request(change)
    waiting = job.run()
    assert (waiting.status, "1 awaiting approval" in waiting.verdict) == (1, True)
    assert workflow.review(job, "ada").run().status == 0


def test_a_dismissal_needs_approval(workflow):
    job = guarded(workflow, **{"A.sol": GUARDED}).pull_request({"A.sol": edited(GUARDED, "require(total <= cap);", "")})
    job.run()
    workflow.github.dismissed |= set(workflow.github.alerts["refs/pull/7/merge"])
    assert job.run(fail_on="medium").status == 1
    assert workflow.review(job, "ada").run(fail_on="medium").status == 0


def test_what_was_not_judged_needs_approval(workflow):
    broken = "// sol-sentry: ignore[not_judged] read by hand\ncontract B { function f( }"
    job = guarded(workflow).pull_request({"src/B.sol": broken})
    assert job.run().status == 2
    approved = workflow.review(job, "ada").run()
    assert approved.status == 0
    assert "1 accepted (1 not judged)" in approved.verdict
    assert "read by hand" in approved.summary.partition("<details>")[0]


@pytest.mark.parametrize(
    ("owners", "status"),
    [
        ("* @bob\n/src/ @ada", 0),
        ("/src/ @ada\n*.sol @bob", 1),
        ("/test/ @ada", 1),
        ("* @octo/security", 0),
        ("* @octo/web", 1),
        ("* @octo/hidden", 2),
        ("* @octo/hidden @ada", 0),
        ("* ada@example.com", 2),
    ],
)
def test_code_owners_are_those_of_the_base(workflow, owners, status):
    workflow.github.teams = {"security": ["Ada"], "web": ["bob"]}
    guarded(workflow, '"CODEOWNERS"', **{".github/CODEOWNERS": owners})
    job = workflow.pull_request(IGNORED | {".github/CODEOWNERS": "* @ada"})
    assert workflow.review(job, "ada").run().status == status


@pytest.mark.parametrize(
    ("line", "is_owned"),
    [
        ("src/* @a", False),
        ("src/*/* @a", True),
        ("my\\ core/ @a # @b", True),
        ("/my\\ core/ @a", False),
        ("**/V.sol @a", True),
        ("V.sol/ @a", False),
        ("SRC @a", False),
        ("* @a\n/src", False),
        ("\ufeff* @a\r\n# * @b\r\n", True),
    ],
)
def test_patterns_match_as_on_github(line, is_owned):
    assert owners_of("src/my core/V.sol", Files({"CODEOWNERS": line, "docs/CODEOWNERS": "* @c"})) == ["@a"] * is_owned


def test_a_run_that_cannot_find_out_does_not_pass(workflow):
    workflow.github.faults["pulls/list-reviews"] = (403, "Not accessible")
    outcome = guarded(workflow).pull_request(IGNORED).run()
    assert outcome.status == 2
    assert "cannot tell whether an acceptance is approved" in outcome.verdict


def test_the_merge_queue_goes_by_the_pull_requests_reviews(workflow):
    pull = guarded(workflow).pull_request(IGNORED)
    job = workflow.merge_group(IGNORED)
    job._env["GITHUB_REF"] = f"refs/heads/gh-readonly-queue/main/pr-7-{job.sha}"
    assert job.run().status == 1
    workflow.review(pull, "ada")
    assert job.run().status == 0


@pytest.mark.parametrize(
    ("state", "ended", "reruns"),
    [
        ("APPROVED", "failure", [(2, "rerun-failed-jobs")]),
        ("DISMISSED", "success", [(2, "rerun")]),
        ("APPROVED", "success", []),
    ],
)
def test_a_review_has_the_outdated_check_run_again(workflow, state, ended, reruns):
    job = guarded(workflow).pull_request(IGNORED)
    events = enumerate(["pull_request", "pull_request", "pull_request_review"], 1)
    workflow.github.runs = [
        {"id": n, "event": name, "conclusion": ended, "head_sha": workflow.head} for n, name in events
    ]
    workflow.review(job, "ada", state).run()
    assert workflow.github.reruns == reruns
