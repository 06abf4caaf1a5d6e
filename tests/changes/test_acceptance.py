"""How a regression is shown, and what accepts it."""

import json
import re

import pytest

from tests.support.changed import edited
from tests.support.contracts import GUARDED, SET_CAP, UNGUARDED, accepted
from tests.support.project import HOOK

SINCE = ("audit", "--changed-since=HEAD")


def regressions(repo, *args):
    return [alert for alert in repo.alerts(*(args or SINCE[1:])) if alert[1] == "regression"]


def test_the_alert_shows_the_removed_line_and_a_comment_that_accepts_it(repo):
    repo.commit({"A.sol": GUARDED})
    repo.write({"A.sol": UNGUARDED})
    run = repo.run(*SINCE)
    assert run.status == 1
    assert "setCap() was open only to owner, and now anyone can change cap" in run.out
    assert f"8 -     {SET_CAP} onlyOwner {{\n8 |     {SET_CAP} {{\n" in run.out
    comment = re.search(r"// sol-sentry: ignore\[regression/access_opened.*", run.out)[0]
    repo.write({"A.sol": edited(UNGUARDED, SET_CAP, f"{comment.replace('REASON', 'anyone may')}\n{SET_CAP}")})
    assert repo.run(*SINCE).status == 0


@pytest.mark.parametrize(
    ("before", "after", "counts"),
    [
        (GUARDED, accepted(UNGUARDED, "meant"), True),
        (accepted(GUARDED, "old"), accepted(UNGUARDED, "new"), True),
        (accepted(GUARDED, "old"), accepted(UNGUARDED, "old"), False),
        (accepted(GUARDED, "old"), accepted(UNGUARDED, "old").replace("setCap", "changeCap"), False),
        (accepted(GUARDED, "old", "function put"), accepted(accepted(UNGUARDED, "old"), "old", "function put"), True),
        (GUARDED, accepted(UNGUARDED, ""), False),
        (GUARDED, accepted(UNGUARDED, "meant", "contract Capped"), False),
        (GUARDED, accepted(UNGUARDED, "meant", "pragma"), False),
        (GUARDED, accepted(UNGUARDED, "meant", "function put"), False),
        (GUARDED, edited(UNGUARDED, SET_CAP, f"// slither-disable-next-line all\n{SET_CAP}"), False),
    ],
    ids=["added", "edited", "old", "renamed", "copied", "no reason", "contract", "file", "elsewhere", "slither"],
)
def test_only_a_fresh_comment_on_the_function_counts(repo, before, after, counts):
    repo.commit({"A.sol": before})
    repo.write({"A.sol": after})
    assert bool(regressions(repo)) != counts


def test_a_comment_is_never_unused(repo):
    repo.commit({"A.sol": accepted(GUARDED, "from an earlier change")})
    assert repo.report()["unused_ignores"] == []


def test_a_baseline_neither_holds_nor_covers_one(repo):
    repo.commit({"A.sol": GUARDED})
    repo.write({"A.sol": UNGUARDED})
    repo.run("baseline")
    assert "regression" not in (repo.folder / "sol-sentry-baseline.json").read_text()
    (found,) = [each for each in repo.report(SINCE[1])["findings"] if each["rule"].startswith("regression")]
    entry = {"path": "A.sol", "rule": found["rule"], "severity": "high", "sites": [found["fingerprint"]]}
    repo.write({"sol-sentry-baseline.json": json.dumps({"version": 1, "findings": [entry]})})
    assert regressions(repo)


@pytest.mark.parametrize(("ours", "theirs"), [(GUARDED, UNGUARDED), (UNGUARDED, GUARDED)])
@pytest.mark.parametrize(("ancestor", "is_regression"), [(UNGUARDED, True), (GUARDED, False)])
def test_a_merge_must_keep_the_guard_that_a_parent_added(repo, ours, theirs, ancestor, is_regression):
    repo.commit({"A.sol": ancestor})
    repo.git("checkout", "--quiet", "-b", "other")
    repo.commit({"A.sol": theirs, "theirs.txt": ""})
    repo.git("checkout", "--quiet", "main")
    repo.commit({"A.sol": ours, "ours.txt": ""})
    repo.git("merge", "--no-commit", "--no-ff", "other")
    repo.stage({"A.sol": UNGUARDED})
    assert bool(regressions(repo, *HOOK[1:])) == is_regression


def test_a_removed_line_shows_no_key(repo):
    key = "0x" + "7c3f9a1e5b2d8c46" * 2 + "e19b04d7a6f3528c" * 2
    check = f"uint256 privateKey = {key}; require(next < privateKey);"
    repo.commit({"A.sol": edited(GUARDED, "cap = next;", f"{check}\ncap = next;")})
    repo.write({"A.sol": GUARDED})
    for shape in ("text", "json", "markdown", "sarif", "github"):
        out = repo.run(*SINCE, f"--format={shape}").out
        assert "condition_lost" in out
        assert key[4:20] not in out


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_fault_that_the_same_edit_brings_is_told_with_the_regression(repo, format):
    guarded = """contract Safe {
        address owner = msg.sender;
        function close() external {
            require(msg.sender == owner);
            selfdestruct(payable(msg.sender));
        }
    }"""
    repo.commit({"A.sol": guarded})
    repo.write({"A.sol": edited(guarded, "require(msg.sender == owner);", "")})
    assert [name for _, name, _ in repo.alerts(SINCE[1])] == ["regression", "selfdestruct"]
    shown = repo.run(*SINCE, f"--format={format}").out
    assert shown.count("-->") + shown.count("#### 🔴") == 1
    assert re.search(r"(?i)also.*selfdestruct/unprotected", shown)
