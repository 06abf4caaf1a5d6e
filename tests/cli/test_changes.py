import random

import pytest

from sentry.rules.engine.cache import Shelf
from tests.support import edits
from tests.support.contracts import MOVED, OWNED, OWNED_WITHOUT_GUARD, REENTRANT, SAFE, TREASURY, renamed

OLD = {"src/Old.sol": renamed(REENTRANT, "Old")}
NEW_VAULT = ("src/Vault.sol", "reentrancy", "new")
HOOK = ("--staged", "--force-exclude")


def test_changed_since_uses_the_merge_base_and_sees_uncommitted_files(repo):
    repo.commit(OLD)
    repo.git("branch", "work")
    repo.commit({"src/Old.sol": SAFE})
    repo.git("checkout", "--quiet", "work")
    assert repo.run("audit", "--changed-since=main") == (0, "No contracts changed since main.\n", "")
    repo.write({"src/Vault.sol": REENTRANT})
    assert repo.alerts("--changed-since=main") == [NEW_VAULT]
    assert repo.run("audit", "--changed-since=main").status == 1


def test_moved_code_is_existing_and_a_copy_is_new(repo):
    repo.commit({"src/Old.sol": REENTRANT})
    repo.write({"src/Old.sol": None, "src/Vault.sol": MOVED})
    run = repo.run("audit", "--changed-since=HEAD")
    assert run[:2] == (0, "No new alerts in 1 file since HEAD; 1 existing.\n")
    repo.write({"src/Old.sol": REENTRANT})
    assert repo.alerts("--changed-since=HEAD") == [NEW_VAULT]


def test_fixed_alerts_are_listed_but_not_for_a_file_that_became_unreadable(repo):
    repo.commit({"src/Vault.sol": REENTRANT, **OLD})
    repo.write({"src/Vault.sol": SAFE, "src/Old.sol": b"\0\1\2\xff"})
    assert [fixed["location"]["path"] for fixed in repo.report("--changed-since=HEAD")["fixed"]] == ["src/Vault.sol"]


def test_line_ends_that_git_converts_are_no_change(repo):
    repo.commit(OLD)
    repo.write({"src/Old.sol": OLD["src/Old.sol"].replace("\n", "\r\n")})
    assert repo.report("--changed-since=HEAD")["files"] == []


def test_the_base_sees_installed_packages_too(repo):
    treasury = TREASURY.replace("./Owned.sol", "owned/Owned.sol")
    repo.commit({".gitignore": "node_modules", "node_modules/owned/Owned.sol": OWNED_WITHOUT_GUARD, "T.sol": treasury})
    repo.write({"T.sol": f"\n{treasury}"})
    assert repo.alerts("--changed-since=HEAD") == [("T.sol", "access_control", "existing")]


def test_an_unknown_ref_gets_one_line(repo):
    repo.commit(OLD)
    run = repo.run("audit", "--changed-since=--output=x")
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert "is not a commit" in run.err


@pytest.mark.parametrize("args", [("--changed-since=HEAD",), HOOK, (*HOOK, "src/Owned.sol")])
def test_removing_a_guard_surfaces_in_another_file(repo, args):
    repo.commit({"src/Owned.sol": OWNED, "src/Treasury.sol": TREASURY, **OLD})
    repo.stage({"src/Owned.sol": OWNED_WITHOUT_GUARD})
    assert repo.alerts(*args) == [("src/Owned.sol", "regression", "new"), ("src/Treasury.sol", "access_control", "new")]


def test_staged_reads_the_index_even_before_the_first_commit(repo):
    repo.stage({"src/Vault.sol": REENTRANT})
    repo.write({"src/Vault.sol": SAFE})
    assert repo.alerts(*HOOK) == [NEW_VAULT]


def test_with_nothing_staged_only_a_named_file_is_judged(repo):
    repo.commit(OLD)
    assert repo.run("audit", *HOOK) == (0, "No contracts changed since HEAD.\n", "")
    assert repo.run("audit", *HOOK, "src/Old.sol").status == 1
    repo.stage({".pre-commit-config.yaml": ""})
    assert repo.run("audit", *HOOK, "src/Old.sol").status == 1
    assert repo.run("audit", *HOOK) == (0, "No contracts changed since HEAD.\n", "")
    repo.run("baseline")
    assert repo.run("audit", *HOOK, "src/Old.sol").status == 0


def test_pre_commits_range_is_the_base(repo, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", repo.commit(OLD))
    monkeypatch.setenv(
        "PRE_COMMIT_TO_REF", repo.commit({"src/Vault.sol": REENTRANT, "src/Old.sol": "\n" + OLD["src/Old.sol"]})
    )
    assert repo.alerts(*HOOK, "src/Old.sol", "src/Vault.sol") == [("src/Old.sol", "reentrancy", "existing"), NEW_VAULT]


def test_a_staged_file_that_pre_commit_left_out_is_not_audited(repo):
    repo.commit({})
    repo.stage({"src/Vault.sol": SAFE, "test/Attack.sol": REENTRANT, **OLD})
    assert repo.report(*HOOK, "src/Vault.sol", "test/Attack.sol")["files"] == ["src/Vault.sol"]


def test_a_large_change_gives_the_same_answer_from_a_second_process(repo):
    files = {f"src/V{n}.sol": renamed(REENTRANT, f"V{n}") for n in range(10)}
    repo.commit(files)
    repo.write({path: "\n" + text for path, text in files.items()} | {"src/V0.sol": SAFE, "src/Vault.sol": REENTRANT})
    assert (
        "1 new alert (1 high) in 11 files since HEAD; 1 fixed; 9 existing"
        in repo.run("audit", "--changed-since=HEAD").out
    )


@pytest.mark.parametrize("seed", range(6))
def test_sharing_findings_with_the_base_changes_no_verdict(repo, monkeypatch, seed):
    pick = random.Random(seed)
    sources = {"Owned.sol": OWNED, "Treasury.sol": TREASURY, "Vault.sol": REENTRANT}
    repo.commit(files := {name: code.encode() for name, code in sources.items()} | edits.fixtures(pick))
    for name in pick.sample(sorted(files), 3):
        for _ in range(pick.choice((1, 8))):
            files[name] = pick.choice(edits.ALL)(files[name], pick)
    # Whatever the seed picks, one finding is new and one only moves.
    repo.write(files | {"Owned.sol": OWNED_WITHOUT_GUARD, "Vault.sol": "\n" + REENTRANT})
    reports = [repo.report("--changed-since=HEAD", "--leads")]
    monkeypatch.setattr(Shelf, "get", lambda *_: None)
    reports.append(repo.report("--changed-since=HEAD", "--leads"))
    assert reports[0] == reports[1]
    assert {finding["state"] for finding in reports[0]["findings"]} == {"new", "existing"}


def test_a_file_that_was_empty_brings_only_new_alerts(repo):
    repo.commit({"A.sol": "", "B.sol": SAFE})
    repo.write({"A.sol": REENTRANT})
    assert repo.alerts("--changed-since=HEAD") == [("A.sol", "reentrancy", "new")]
    repo.write({"A.sol": "contract Counter { uint256 n; function up() external { n += 1; } }"})
    added = repo.report("--changed-since=HEAD")["differences"]
    assert added and all(each["before"] is None for each in added)
