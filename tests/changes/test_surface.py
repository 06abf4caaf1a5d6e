import json
import re

import pytest

from tests.changes.test_regressions import VAULT
from tests.support.changed import edited
from tests.support.contracts import GUARDED, UNGUARDED


def test_each_entry_point_that_changes_state_is_listed(project):
    project.write({"A.sol": VAULT})
    listed = {
        each["signature"]: each for each in json.loads(project.run("surface", "--format=json").out)["entry_points"]
    }
    assert not any(signature.startswith(("hasRole", "paused")) for signature in listed)
    withdraw = listed["withdraw(uint256)"]
    assert (withdraw["who"], withdraw["locked"], withdraw["pays"]) == ("anyone", True, ["Ether to msg.sender"])
    assert withdraw["pauses"]
    assert withdraw["writes"] == ["index", "accruedAt", "held", "total"]
    assert "GUARDIAN" in listed["halt()"]["who"]
    assert "Vault.setCap(uint256)  A.sol:36\n  who: owner\n  writes: cap\n" in project.run("surface").out
    assert "| setCap(uint256) | owner |  | cap |  |  |" in project.run("surface", "--format=markdown").out


def test_a_changed_bound_is_a_difference_and_no_alert(repo):
    repo.commit({"A.sol": VAULT})
    repo.write({"A.sol": edited(VAULT, "MAX_FEE = 500", "MAX_FEE = 900", "_credit", "_add")})
    (found,) = json.loads(repo.run("surface", "--changed-since=HEAD", "--format=json").out)["differences"]
    (note,) = found["notes"]
    assert (
        500 < int(re.fullmatch(r"with next = (\d+): reverted at `require\(next <= MAX_FEE.*succeeds", note)[1]) <= 900
    )
    assert repo.run("audit", "--changed-since=HEAD").out.startswith("No new alerts")


def test_the_summary_says_unfolded_who_may_now_call(repo):
    repo.commit({"A.sol": GUARDED})
    repo.write({"A.sol": UNGUARDED})
    summary = repo.run("audit", "--changed-since=HEAD", "--format=markdown").out
    assert "#### What this change does (1)" in summary
    assert "reached by `setCap`" in summary
    assert "who may call it: was owner, is anyone" in summary


def test_a_new_lead_is_counted_and_folded(repo):
    repo.commit({"A.sol": GUARDED})
    ratio = "function share(uint256 n) external onlyOwner { cap = n / total * cap; }\n    function put"
    repo.write({"A.sol": edited(GUARDED, "function put", ratio)})
    assert "new lead" in repo.run("audit", "--changed-since=HEAD").out
    summary = repo.run("audit", "--changed-since=HEAD", "--format=markdown").out
    assert "new lead" in summary.partition("\n")[0]
    assert "<summary>Leads" in summary


def test_an_unreadable_file_is_an_error(project):
    run = project.write({"A.sol": "<<<<<<< ours\n=======\n>>>>>>> theirs\n"}).run("surface")
    assert (run.status, "A.sol" in run.err) == (2, True)


@pytest.mark.parametrize(("content", "verdict"), [(b"contract A {}\0", "unknown"), (None, "differs")])
def test_an_entry_point_is_gone_with_its_file_but_not_when_that_cannot_be_read(repo, content, verdict):
    repo.commit({"A.sol": "contract A { uint n; function f() external { n++; } }", "B.sol": "contract B {}"})
    report = repo.write({"A.sol": content}).report("--changed-since=HEAD")
    assert [each["verdict"] for each in report["behaviour"]] == [verdict]
