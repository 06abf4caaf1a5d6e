"""What the hook does in its own way, to start sooner, must match the usual way."""

import gc
import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from sentry import piped
from sentry.cli import audit
from sentry.cli.main import HOOK, hook_options
from sentry.cli.parser import parse_options
from sentry.digests import digest_of_text
from sentry.git import Git, GitError
from sentry.records import Record
from tests.support.contracts import REENTRANT, SAFE


def test_the_short_cut_is_for_the_published_hook():
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert hooks[0]["entry"].split() == ["sol-sentry", *HOOK]


@pytest.mark.parametrize("paths", [[], ["A.sol", "a b/B.sol"]])
def test_the_hooks_options_are_the_parsers(paths):
    parsed, quick = vars(parse_options("audit", audit, [*HOOK[1:], *paths])), vars(hook_options([*HOOK, *paths]))
    del parsed["transcript"]  # read only by explore
    assert {name: quick.get(name) for name in parsed} == parsed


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
    started, start = [], piped.start
    monkeypatch.setattr(piped, "start", lambda *args: started.append(start(*args)) or started[-1])
    repo.stage({"A.sol": SAFE})
    assert repo.run(*HOOK, "A.sol").status == 0
    gc.collect()
    assert {process.stdout.closed for process in started} == {True}


@pytest.mark.parametrize("has_spawn", [True, False])
def test_a_piped_program_answers_and_gives_its_status(has_spawn, monkeypatch):
    if not has_spawn:  # as on Windows
        monkeypatch.delattr(os, "posix_spawnp")
        monkeypatch.setattr("subprocess._USE_POSIX_SPAWN", False)
    script = "import os, sys; print(input() + os.environ['MORE']); sys.exit(3)"
    process = piped.start([sys.executable, "-c", script], {**os.environ, "MORE": "b"})
    process.stdin.write(b"a\n")
    process.stdin.flush()
    assert (process.stdout.read(), process.wait()) == (b"ab\n", 3)
    piped.stop(process)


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


def test_digests_are_sha256():
    assert digest_of_text("é" * 100) == hashlib.sha256(("é" * 100).encode()).hexdigest()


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
