"""The hook and the commands in the states that git and pre-commit really leave."""

import json
import os
import subprocess
import sys
from hashlib import sha256

import pytest

from tests.support.contracts import REENTRANT, SAFE, renamed
from tests.support.project import CHECKOUT, HOOK

OLD, THEIRS, MINE = ({f"src/{name}.sol": renamed(REENTRANT, name)} for name in ("Old", "Theirs", "Mine"))
KEY = {".env": f"PRIVATE_KEY=0x{sha256(b'made up for this test').hexdigest()}\n"}


def new_in(repo, *paths):
    return [path for path, _, state in repo.alerts(*HOOK[1:], *paths) if state != "existing"]


@pytest.mark.parametrize("under_pre_commit", ["1", ""])
def test_a_file_that_is_named_and_not_staged_is_judged_in_full(repo, monkeypatch, under_pre_commit):
    monkeypatch.setenv("PRE_COMMIT", under_pre_commit)
    repo.commit(OLD | KEY)
    repo.stage({".pre-commit-config.yaml": "repos: []", "src/Vault.sol": SAFE})
    repo.write(MINE)
    assert repo.run(*HOOK, "--class=secrets", ".env", ".pre-commit-config.yaml").status == 1
    assert new_in(repo, "src/Old.sol") == ["src/Old.sol"]
    assert new_in(repo, "src/Old.sol", "src/Mine.sol", "src/Vault.sol") == ["src/Mine.sol", "src/Old.sol"]


def diverged(repo):
    repo.commit(OLD)
    repo.git("branch", "work")
    repo.commit(THEIRS | KEY)
    repo.git("checkout", "--quiet", "work")
    return repo.commit({"src/Vault.sol": SAFE})


def test_a_merge_is_blamed_only_for_what_neither_parent_has(repo):
    diverged(repo)
    repo.git("merge", "--no-commit", "main")
    assert new_in(repo) == new_in(repo, "src/Theirs.sol", "src/Old.sol", ".env") == []
    repo.stage(MINE)
    assert new_in(repo) == ["src/Mine.sol"]


def test_pre_merge_commit_knows_the_other_parent(repo):
    diverged(repo)
    hook = repo.folder / ".git/hooks/pre-merge-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nPYTHONPATH='{CHECKOUT}' '{sys.executable}' -m sentry audit --staged >said\n")
    hook.chmod(0o755)
    repo.git("merge", "--no-edit", "main")
    assert "2 existing" in (repo.folder / "said").read_text()


def test_a_push_after_a_rebase_is_blamed_only_for_its_own_new_commits(repo, monkeypatch):
    diverged(repo)
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", repo.commit({"src/Pushed.sol": renamed(REENTRANT, "Pushed")}))
    monkeypatch.setenv("PRE_COMMIT_REMOTE_NAME", "origin")
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    repo.git("rebase", "--quiet", "main")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", repo.commit(MINE))
    assert new_in(repo, "src/Theirs.sol", "src/Pushed.sol", "src/Mine.sol") == ["src/Mine.sol"]


def test_a_range_ends_at_its_own_commit_and_not_at_the_checkout(repo, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", first := repo.commit({"A.sol": SAFE}))
    monkeypatch.setenv("PRE_COMMIT_TO_REF", repo.commit({"A.sol": REENTRANT}))
    repo.git("checkout", "--quiet", first)
    assert new_in(repo, "A.sol") == ["A.sol"]


def test_a_shallow_range_is_compared_end_to_end(repo, monkeypatch):
    first, last = repo.commit(OLD), repo.commit(MINE)
    repo.write({".git/shallow": f"{first}\n{last}\n"})
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", first)
    monkeypatch.setenv("PRE_COMMIT_TO_REF", last)
    assert new_in(repo, "src/Mine.sol", "src/Old.sol") == ["src/Mine.sol"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_is_read_from_git(repo, index):
    first = repo.commit(OLD | {"docs/a.md": ""})
    repo.run("baseline", "--reason=known")
    repo.commit(MINE)
    whole = repo.report(f"--changed-since={first}")
    repo.git("sparse-checkout", "set", index, "docs")
    assert not (repo.folder / "src").exists()
    assert repo.report(f"--changed-since={first}") == whole
    assert repo.run("audit", f"--changed-since={first}").status == 1
    assert "1 added, 0 removed" in repo.run("baseline").out
    assert '"known"' in (repo.folder / "sol-sentry-baseline.json").read_text()


def start(repo, *args):
    return subprocess.Popen([sys.executable, *args], cwd=repo.folder, env=os.environ | {"PYTHONPATH": str(CHECKOUT)})


def test_baseline_runs_at_once_keep_each_others_entries(repo):
    repo.write(files := OLD | THEIRS | MINE)
    assert [run.wait() for run in [start(repo, "-m", "sentry", "baseline", path) for path in files]] == [0, 0, 0]
    entries = json.loads((repo.folder / "sol-sentry-baseline.json").read_text())["findings"]
    assert {entry["path"] for entry in entries} == set(files)


def test_out_writes_through_the_users_link_and_keeps_the_mode(repo):
    repo.write(OLD | {"kept.json": ""})
    (kept := repo.folder / "kept.json").chmod(0o600)
    (link := repo.folder / "link.json").symlink_to("kept.json")
    repo.run("audit", "--format=json", "--out=link.json")
    assert (link.is_symlink(), kept.stat().st_mode & 0o777, json.loads(kept.read_text())["version"]) == (True, 0o600, 1)
    repo.commit({"kept.json": "mine"})
    assert "came with the checkout" in repo.run("audit", "--out=link.json").err
    assert kept.read_text() == "mine"


def test_sigterm_leaves_no_draft(repo):
    repo.write({"A.sol": SAFE})
    code = "import os, signal, sentry.__main__ as m; os.replace = lambda *_: signal.raise_signal(15); m.run()"
    assert start(repo, "-B", "-c", code, "audit", "--out=report.txt").wait() == 143
    assert sorted(os.listdir(repo.folder)) == [".git", "A.sol"]
