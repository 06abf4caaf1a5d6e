"""The published hook's command, and the short cuts that make it start sooner."""

import gc
import os
import subprocess
import sys

import pytest

from sentry.support.git import Git, GitError
from sentry.support.records import Record
from tests.support.contracts import REENTRANT, SAFE
from tests.support.project import HOOK


@pytest.mark.parametrize(
    ("settings", "more", "status"),
    [
        ("", [], 1),
        ('fail-on = "never"\nformat = "json"', [], 0),
        ('fail-on = "proven"', [], 2),
        ("", ["--fail-on=never"], 0),
    ],
)
def test_the_hook_obeys_settings_and_further_options(repo, settings, more, status):
    repo.stage({"A.sol": REENTRANT, "sol-sentry.toml": settings})
    run = repo.run(*HOOK, *more, "A.sol")
    assert (run.status, "reentrancy/state_after_call" in run.out) == (status, True)
    assert "internal error" not in run.err


def test_git_that_was_started_ahead_and_not_needed_is_ended(repo, monkeypatch):
    started, start = [], Git.start
    monkeypatch.setattr(Git, "start", lambda *args: started.append(start(*args)) or started[-1])
    repo.stage({"A.sol": SAFE})
    assert repo.run(*HOOK, "A.sol").status == 0
    gc.collect()  # the analysis, which lets go of the files
    gc.collect()
    assert {process.stdout.closed for process in started} == {True}


def test_a_listing_that_fails_ahead_still_names_the_cause(repo):
    git = Git(os.getcwd())
    git.list_ahead("ls-tree", "no-such-commit")
    with pytest.raises(GitError, match="no-such-commit"):
        git.records("ls-tree", "no-such-commit")


def test_without_git_the_hook_says_so(repo, monkeypatch, tmp_path):
    repo.stage({"A.sol": SAFE})
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    run = repo.run(*HOOK, "A.sol")
    assert (run.status, run.err) == (2, "error: cannot run git: No such file or directory\n")


def test_a_record_is_a_value():
    class Point(Record):
        x: int
        y: int = 2

    point = Point(1)
    assert (point._replace(y=3), point._asdict(), repr(point)) == (Point(1, 3), {"x": 1, "y": 2}, "Point(x=1, y=2)")
    assert len({point, Point(y=2, x=1), Point(2, 1)}) == 2
    for wrong in (lambda: point._replace(z=1), lambda: Point(1, 2, 3)):
        with pytest.raises(TypeError):
            wrong()


def test_ctrl_c_during_the_imports_ends_quietly(tmp_path):
    (tmp_path / "slow.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\n")
    start = "from sentry.__main__ import run; run('slow')"
    done = subprocess.run([sys.executable, "-c", start], cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (130, b"")
