import pytest

from tests.support.contracts import (
    CALL_LINE,
    MOVED,
    OWNED,
    OWNED_WITHOUT_GUARD,
    REENTRANT,
    SAFE,
    TREASURY,
    UNCHECKED,
    ignored,
    renamed,
)
from tests.support.github_server import BOT, REPOSITORY
from tests.support.workflow import AS_IN_THE_IMAGE, paths_in

OLD = {"src/Old.sol": renamed(REENTRANT, "Old")}
MARKER = "<!-- sol-sentry:1:sol-sentry -->"


def fingerprints(run):
    return {result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]}


def test_a_bug_is_added_moved_ignored_and_fixed(workflow):
    github = workflow.merged({"src/Vault.sol": SAFE, **OLD}).github

    job = workflow.pull_request({"src/Vault.sol": REENTRANT})
    added = job.run(AS_IN_THE_IMAGE)
    assert added.status == 1, added.log
    assert added.verdict == "### ❌ sol-sentry: 1 new alert (1 high)"
    assert f"({github.url}/{REPOSITORY}/blob/{job.sha}/src/Vault.sol#L{CALL_LINE})" in added.summary
    assert [comment["body"] for comment in github.comments] == [f"{added.summary}\n{MARKER}"]
    assert added.outputs == {
        "sarif-file": "sol-sentry.sarif",
        "code-scanning-file": "sol-sentry.code-scanning.sarif",
        "alerts": "1",
        "new-alerts": "1",
        "mode": "static",
    }
    assert paths_in(added.sarif()) == ["src/Vault.sol"]
    (upload,) = github.uploads
    assert (upload["ref"], upload["commit_sha"]) == ("refs/pull/7/merge", job.sha)
    assert upload["sarif"] == added.sarif("code-scanning-file")
    assert paths_in(upload["sarif"]) == ["src/Old.sol", "src/Vault.sol"]
    assert github.calls.count("code-scanning/get-sarif") == 2
    assert "\n::" not in f"\n{added.log}"
    assert job.workspace.git("rev-list", "--all", "--count") == "1"

    moved = workflow.pull_request({"src/Vault.sol": MOVED}).run(AS_IN_THE_IMAGE)
    assert moved.status == 1
    assert f"#L{CALL_LINE + 3})" in github.comments[0]["body"]
    assert fingerprints(github.uploads[1]["sarif"]) == fingerprints(upload["sarif"])

    silenced = workflow.pull_request({"src/Vault.sol": ignored(MOVED)}).run(AS_IN_THE_IMAGE)
    assert silenced.status == 0
    counts = "no new alerts, 1 accepted (1 high), 1 entry point differs, 1 ignore comment added"
    assert silenced.verdict == f"### ⚠️ sol-sentry: {counts}"
    assert "ignores `reentrancy` for this line: the caller is trusted" in github.comments[0]["body"]
    suppressions = [s for result in silenced.sarif()["results"] for s in result["suppressions"]]
    assert {
        "kind": "inSource",
        "justification": "the caller is trusted",
        "properties": {"by": "ignore"},
    } in suppressions
    assert not any("suppressions" in result for result in github.uploads[2]["sarif"]["results"])
    assert paths_in(github.uploads[2]["sarif"]) == ["src/Old.sol"]

    fixed = workflow.pull_request({"src/Vault.sol": SAFE + "\n"}).run(AS_IN_THE_IMAGE)
    assert (fixed.status, fixed.outputs["new-alerts"]) == (0, "0")
    (comment,) = github.comments
    assert comment["body"].startswith("### ✅ sol-sentry: no new alerts\n")


def test_nothing_to_report_means_no_comment_but_still_an_upload(workflow):
    outcome = workflow.merged({"src/Vault.sol": SAFE}).pull_request({"README.md": "words"}).run()
    assert (outcome.status, workflow.github.comments) == (0, [])
    assert outcome.sarif()["results"] == workflow.github.uploads[0]["sarif"]["results"] == []
    assert "no new alerts" in outcome.verdict


def test_a_renamed_file_keeps_its_alert_and_a_deleted_one_is_fixed(workflow):
    base = workflow.merged({"src/Vault.sol": REENTRANT, **OLD}).main
    outcome = workflow.pull_request({"src/Vault.sol": None, "src/core/Bank.sol": MOVED, "src/Old.sol": None}).run()
    assert (outcome.status, outcome.outputs["alerts"], outcome.outputs["new-alerts"]) == (0, "1", "0")
    assert outcome.verdict.endswith("no new alerts, 2 entry points differ, 1 fixed")
    assert f"/blob/{base}/src/Old.sol#L{CALL_LINE}" in outcome.summary
    assert outcome.summary.index("Fixed (1)") < outcome.summary.index("Existing alerts (1)")


def test_removing_a_guard_surfaces_in_another_file(workflow):
    workflow.merged({"src/Owned.sol": OWNED, "src/Treasury.sol": TREASURY})
    outcome = workflow.pull_request({"src/Owned.sol": OWNED_WITHOUT_GUARD}).run()
    assert outcome.status == 1
    assert paths_in(outcome.sarif()) == ["src/Owned.sol", "src/Treasury.sol"]


def test_a_medium_alert_is_shown_and_blocks_only_when_asked(workflow):
    job = workflow.merged({"README.md": ""}).pull_request({"src/Rescue.sol": UNCHECKED})
    outcome = job.run()
    assert outcome.status == 0
    assert outcome.verdict.endswith("medium), not blocking")
    assert job.run(fail_on="medium").status == 1


@pytest.mark.parametrize("how", ["merge commit", "head commit", "pull_request_target"])
def test_what_main_fixed_meanwhile_is_not_blamed_on_the_pull_request(workflow, how):
    workflow.merged(OLD).pull_request({"README.md": "first"})
    workflow.merged({"src/Old.sol": renamed(SAFE, "Old")})
    job = workflow.pull_request({"src/Vault.sol": REENTRANT}, how if "_" in how else "pull_request")
    if how == "head commit":
        job.check_out(workflow.head)
    outcome = job.run()
    assert (outcome.status, paths_in(outcome.sarif())) == (1, ["src/Vault.sol"])
    expected = ("refs/pull/7/merge", job.sha) if how == "merge commit" else ("refs/pull/7/head", workflow.head)
    assert [(upload["ref"], upload["commit_sha"]) for upload in workflow.github.uploads] == [expected]
    assert (job.workspace.folder / "src/Vault.sol").exists() == (how != "pull_request_target")


def test_a_deep_checkout_needs_no_fetch(workflow):
    job = workflow.merged(OLD).pull_request({"src/Vault.sol": REENTRANT})
    assert job.check_out(job.sha, depth=5).run().outputs["new-alerts"] == "1"
    assert "git" not in workflow.github.calls


@pytest.mark.parametrize(
    "loosening",
    [
        {"sol-sentry.toml": 'fail-on = "never"\nexclude = ["src"]'},
        {"foundry.toml": '[profile.default]\nsrc = "other"\nlibs = ["src"]'},
        {"src/foundry.toml": '[profile.default]\nlibs = ["core"]'},
    ],
)
def test_a_pull_request_cannot_loosen_its_own_check(workflow, loosening):
    workflow.merged({"foundry.toml": "[profile.default]"})
    assert workflow.pull_request({"src/core/Vault.sol": REENTRANT, **loosening}).run().status == 1


def test_a_baseline_applies_only_after_the_merge(workflow, project):
    project.write({"src/Vault.sol": REENTRANT}).run("baseline", "--reason=known")
    baseline = {"sol-sentry-baseline.json": (project.folder / "sol-sentry-baseline.json").read_text()}
    outcome = workflow.merged({}).pull_request({"src/Vault.sol": REENTRANT, **baseline}).run()
    assert outcome.status == 1
    assert "edits sol-sentry-baseline.json" in outcome.summary
    outcome = workflow.merged(baseline).pull_request({}).run()
    assert outcome.status == 0
    assert "**Baseline:** known" in outcome.summary


def test_the_bases_settings_apply_and_broken_ones_can_be_mended(workflow):
    workflow.merged({"sol-sentry.toml": 'fail-on = "never"'})
    assert workflow.pull_request({"src/Vault.sol": REENTRANT}).run().status == 0
    workflow.merged({"sol-sentry.toml": "fial-on = 1"}).head = None
    assert workflow.pull_request({"README.md": ""}).run().status == 2
    assert workflow.pull_request({"sol-sentry.toml": ""}).run().status == 0


def test_a_changed_file_that_the_layout_skips_is_named(workflow):
    outcome = workflow.merged({}).pull_request({"src/mocks/Vault.sol": REENTRANT}).run()
    assert outcome.status == 0
    assert "src/mocks/Vault.sol): test or mock" in outcome.summary


def test_a_dismissed_alert_stops_failing_and_stays_in_the_upload(workflow):
    github = workflow.merged({}).github
    assert workflow.pull_request({"src/Vault.sol": REENTRANT}).run().status == 1
    github.dismissed |= github.alerts["refs/pull/7/merge"].keys()
    outcome = workflow.pull_request({"src/Vault.sol": MOVED}).run()
    assert (outcome.status, paths_in(outcome.sarif())) == (0, [])
    assert "**Dismissed:** in code scanning, as false positive" in outcome.summary
    assert paths_in(github.uploads[-1]["sarif"]) == ["src/Vault.sol"]
    assert workflow.pull_request({"src/Vault.sol": REENTRANT}).run(upload="false").status == 0
    assert workflow.pull_request(OLD).run().status == 1


@pytest.mark.parametrize("login", [BOT, "a-persons-token"])
def test_our_comment_is_found_past_other_pages_and_other_authors(workflow, login):
    github = workflow.merged({}).github
    github.login = login
    for author in ("stranger", "other-app[bot]"):
        github.add_comment(f"not ours\n{MARKER}", author)
    for _ in range(120):
        github.add_comment("chatter", "stranger")
    workflow.pull_request({"src/Vault.sol": REENTRANT}).run()
    workflow.pull_request({"src/Vault.sol": SAFE}).run()
    assert len(github.comments) == 123
    assert [comment["body"] for comment in github.comments[:2]] == [f"not ours\n{MARKER}"] * 2
    assert "no new alerts" in github.comments[-1]["body"]


def test_an_apps_comment_is_found_by_comment_author(workflow):
    workflow.github.login = "my-app[bot]"
    job = workflow.merged({}).pull_request({"src/Vault.sol": REENTRANT})
    job.run(comment_author="my-app[bot]")
    job.run(comment_author="my-app[bot]", fail_on="never")
    (comment,) = workflow.github.comments
    assert "not blocking" in comment["body"]


def test_a_matrix_keeps_its_packages_apart(workflow):
    workflow.merged({"a/sol-sentry.toml": 'fail-on = "never"'})
    job = workflow.pull_request({"a/src/Vault.sol": REENTRANT, "b/src/Vault.sol": REENTRANT, "b/x/Old.sol": REENTRANT})
    assert job.run(working_directory="a").status == 0
    assert job.run(working_directory="b", paths="src", category="bee").status == 1
    runs = [upload["sarif"] for upload in workflow.github.uploads]
    assert [(run["automationDetails"]["id"], paths_in(run)) for run in runs] == [
        ("sol-sentry/a/", ["a/src/Vault.sol"]),
        ("bee/", ["b/src/Vault.sol"]),
    ]
    assert len(workflow.github.comments) == 2


def test_without_upload_and_comment_there_are_annotations(workflow):
    outcome = workflow.merged({}).pull_request({"src/Vault.sol": REENTRANT}).run(upload="false", comment="false")
    assert (workflow.github.uploads, workflow.github.comments) == ([], [])
    (annotation,) = outcome.commands("error")
    assert annotation.startswith(f"::error file=src/Vault.sol,line={CALL_LINE},")
    assert paths_in(outcome.sarif("code-scanning-file")) == ["src/Vault.sol"]


def test_annotations_use_the_lines_of_the_pull_requests_own_commit(workflow):
    workflow.merged({"src/Vault.sol": SAFE}).pull_request({"src/Vault.sol": REENTRANT})
    outcome = workflow.merged({"src/Vault.sol": "\n" * 5 + SAFE}).pull_request({}).run(upload="false")
    assert f"#L{CALL_LINE + 5})" in outcome.summary
    assert f",line={CALL_LINE}," in outcome.commands("error")[0]
