import json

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


def test_with_a_base_only_differences_are_listed(repo):
    repo.commit({"A.sol": VAULT})
    repo.write({"A.sol": edited(VAULT, "MAX_FEE = 500", "MAX_FEE = 900", "_credit", "_add")})
    (found,) = json.loads(repo.run("surface", "--changed-since=HEAD", "--format=json").out)["differences"]
    assert found["notes"] == ["requires next <= MAX_FEE (500) -> next <= MAX_FEE (900)"]
    assert repo.run("audit", "--changed-since=HEAD").out.startswith("No new alerts")


def test_the_summary_unfolds_the_table_only_when_access_widens(repo):
    repo.commit({"A.sol": GUARDED})
    repo.write({"A.sol": UNGUARDED})
    summary = repo.run("audit", "--changed-since=HEAD", "--format=markdown").out
    assert "#### What this change does (1)" in summary
    assert "| Capped.setCap(uint256) | **owner → anyone** |" in summary
    repo.commit({})
    repo.write({"A.sol": GUARDED})
    assert "<summary>What this change does (1)" in repo.run("audit", "--changed-since=HEAD", "--format=markdown").out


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
