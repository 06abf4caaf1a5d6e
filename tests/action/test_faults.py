import pytest

from tests.support.contracts import REENTRANT, renamed
from tests.support.github_server import DRIP, HANG, TOKEN
from tests.support.workflow import AS_IN_THE_IMAGE, paths_in

UPLOAD, COMMENT = "code-scanning/upload-sarif", "issues/create-comment"
DENIED = (403, "Resource not accessible by integration")
LIMITED = (403, "API rate limit exceeded", {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "9999999999"})


@pytest.fixture
def job(workflow):
    return workflow.merged({"src/Old.sol": renamed(REENTRANT, "Old")}).pull_request({"src/Vault.sol": REENTRANT})


def assert_report_is_right(outcome):
    assert outcome.status == 1, outcome.log
    assert outcome.verdict == "### ❌ sol-sentry: 1 new alert (1 high)"
    assert paths_in(outcome.sarif()) == ["src/Vault.sol"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((403, "Code Security must be enabled for this repository to use code scanning."), "Turn on code scanning"),
        ((404, "Not Found"), "`security-events: write`"),
        ((422, f"Invalid request by {TOKEN}"), "422 (Invalid request by ***)"),
        ((502, "Bad Gateway"), "502"),
        (LIMITED, "rate limit"),
        ((429, "Slow down", {"Retry-After": "3600"}), "rate limit"),
        ((202, "an answer with no id"), "unexpected shape"),
    ],
)
def test_a_failed_upload_costs_only_the_upload(workflow, job, fault, cause):
    workflow.github.faults[UPLOAD] = fault
    outcome = job.run()
    assert_report_is_right(outcome)
    (warning,) = outcome.commands("warning")
    assert cause in warning
    assert len(outcome.commands("error file=src/Vault.sol")) == 1
    assert "Did not upload" in workflow.github.comments[0]["body"]


@pytest.mark.parametrize(("fault", "cause"), [(DENIED, "`pull-requests: write`"), ((500, "Oops"), "500")])
def test_a_failed_comment_costs_only_the_comment_and_is_not_sent_twice(workflow, job, fault, cause):
    workflow.github.faults[COMMENT] = fault
    outcome = job.run()
    assert_report_is_right(outcome)
    assert cause in outcome.commands("warning")[0]
    assert "Could not comment" in outcome.summary
    assert (len(workflow.github.uploads), workflow.github.calls.count(COMMENT)) == (1, 1)


def test_connections_that_hang_or_drip_are_given_up(workflow, job):
    workflow.github.faults |= {UPLOAD: DRIP, "issues/list-comments": HANG}
    outcome = job.run(AS_IN_THE_IMAGE, github_timeout=3)
    assert_report_is_right(outcome)
    assert ["did not answer within 3 seconds" in line for line in outcome.commands("warning")] == [True, True]


def test_brief_trouble_is_waited_out(workflow, job):
    workflow.github.faults |= {
        UPLOAD: [(503, "Unavailable")],
        "code-scanning/get-sarif": [(404, "Not Found")],
        COMMENT: [(403, "secondary rate limit", {"Retry-After": "0"})],
    }
    assert job.run().commands("warning") == []
    assert len(workflow.github.uploads) == len(workflow.github.comments) == 1


def test_an_upload_whose_processing_fails_is_a_failed_upload(workflow, job):
    workflow.github.processing = ["failed"]
    outcome = job.run()
    assert "Did not upload to code scanning: processing failed: bad rule" in outcome.commands("warning")[0]
    assert outcome.commands("error file=")


def test_a_pending_upload_is_an_upload(workflow, job):
    workflow.github.processing = ["pending"]
    outcome = job.run(github_timeout=3)
    assert "Uploaded to code scanning, where it was still being processed" in outcome.summary
    assert "Did not upload" not in outcome.log
    assert not outcome.commands("error file=")


def test_a_fork_gets_annotations_and_the_step_summary(workflow):
    workflow.github.faults |= {UPLOAD: DENIED, COMMENT: DENIED, "code-scanning/list-alerts-for-repo": DENIED}
    outcome = workflow.merged({}).pull_request({"src/Vault.sol": REENTRANT}, fork=True).run()
    assert_report_is_right(outcome)
    assert ["fork gets a read-only token" in line for line in outcome.commands("warning")] == [True, True]
    assert outcome.commands("error file=")


@pytest.mark.parametrize("fault", [DENIED, HANG])
def test_without_the_base_a_change_is_not_judged(workflow, job, fault):
    workflow.github.faults["git"] = fault
    names = [*(f"docs/{n}.md" for n in range(150)), "src/Vault.sol"]
    workflow.github.changed_files = [{"filename": name, "status": "modified"} for name in names]
    outcome = job.run(github_timeout=3)
    assert (outcome.status, paths_in(outcome.sarif())) == (2, ["src/Vault.sol"])
    assert "1 new alert (1 high). Not judged: could not fetch the base" in outcome.verdict
    assert "`contents: read`" in outcome.verdict


def test_a_change_to_nothing_that_is_compiled_needs_no_base(workflow):
    workflow.github.faults["git"] = DENIED
    workflow.github.changed_files = [{"filename": "README.md"}]
    assert workflow.merged({"src/Vault.sol": REENTRANT}).pull_request({"README.md": "new"}).run().status == 0


def test_without_the_base_a_pull_requests_own_settings_still_do_not_count(workflow):
    files = {"src/Vault.sol": REENTRANT, "sol-sentry.toml": 'fail-on = "never"'}
    workflow.github.faults["git"] = DENIED
    workflow.github.changed_files = [{"filename": name} for name in files]
    assert workflow.merged({}).pull_request(files).run().status == 2


def test_with_a_bad_token_every_alert_is_new(job):
    outcome = job.run(github_token="expired-token")
    assert (outcome.status, outcome.outputs["new-alerts"]) == (2, "2")
    assert "github-token is not valid" in outcome.log


def test_pull_request_target_never_passes_on_code_that_it_could_not_get(workflow):
    workflow.github.faults["git"] = DENIED
    outcome = workflow.merged({}).pull_request({"src/Vault.sol": REENTRANT}, "pull_request_target").run()
    assert (outcome.status, workflow.github.uploads) == (2, [])
    assert "nothing was audited" in outcome.summary
