"""The severities that a team sets, and what a change accepts."""

import pytest

from tests.support.changed import edited
from tests.support.contracts import GUARDED, REENTRANT, SAFE

SINCE = "--changed-since=HEAD"


def table(level, **picks):
    return f'[[severity]]\nlevel = "{level}"\n' + "".join(f"{key} = {value!r}\n" for key, value in picks.items())


def severities(project):
    return {each["location"]["path"]: each["severity"] for each in project.report()["findings"]}


@pytest.mark.parametrize(
    ("settings", "core", "lens"),
    [
        (table("low", rules="reentrancy"), "low", "low"),
        (table("low", rules=["slippage"]), "high", "high"),
        (table("medium", paths="lens"), "high", "medium"),
        (table("low", paths=["src/core/*.sol"], rules=["reentrancy/state_after_call"]), "low", "high"),
        (table("low", paths="src") + table("medium", paths="core"), "medium", "low"),
    ],
)
def test_the_last_table_that_fits_decides(project, settings, core, lens):
    project.write({"src/core/A.sol": REENTRANT, "src/lens/B.sol": REENTRANT, "sol-sentry.toml": settings})
    assert severities(project) == {"src/core/A.sol": core, "src/lens/B.sol": lens}
    assert project.run("audit").status == ("high" in (core, lens))


@pytest.mark.parametrize(("kind", "status"), [("condition_lost", 1), ("access_widened", 0)])
def test_one_medium_kind_can_block_and_a_change_cannot_undo_that(repo, kind, status):
    repo.commit({"A.sol": GUARDED, "sol-sentry.toml": table("high", rules=f"regression/{kind}")})
    repo.write({"A.sol": edited(GUARDED, "require(total <= cap);", ""), "sol-sentry.toml": ""})
    assert repo.run("audit", SINCE).status == status


@pytest.mark.parametrize(("kind", "status"), [("condition_lost", 1), ("access_widened", 1), ("pause_lost", 0)])
def test_a_kind_blocks_also_where_one_alert_tells_of_two(repo, kind, status):
    code = """contract Fees {
        address owner = msg.sender; address helper = tx.origin; uint256 public fee;
        function setFee(uint256 next) external {
            %s
            fee = next;
        }
    }"""
    settings = table("medium", rules="regression") + table("high", rules=f"regression/{kind}")
    repo.commit({"A.sol": code % "require(msg.sender == owner); require(next <= 100);", "sol-sentry.toml": settings})
    repo.write({"A.sol": code % "require(msg.sender == owner || msg.sender == helper);"})
    assert sum(each["rule"].startswith("regression") for each in repo.report(SINCE)["findings"]) == 1
    assert repo.run("audit", SINCE).status == status


def test_the_baseline_outlives_a_change_of_severity(project):
    project.write({"A.sol": REENTRANT, "sol-sentry.toml": table("low", rules="reentrancy")}).run("baseline")
    assert project.alerts() == project.write({"sol-sentry.toml": ""}).alerts() == []


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (table("high", rules="access_widened"), "did you mean 'regression/access_widened'?"),
        (table("grave", rules="slippage"), "needs a level"),
        (table("high"), "needs `rules`, `paths` or both"),
        (table("high", rules=[], paths="src"), "rules should be a text"),
        (table("high", path="src"), "did you mean 'paths'?"),
        ('[severity]\nslippage = "high"', "starts with [[severity]]"),
        ('approvers = ["ada@example.com"]', 'should be a list of "@login"'),
    ],
)
def test_a_mistake_is_an_error_that_names_it(project, settings, said):
    run = project.write({"A.sol": SAFE, "sol-sentry.toml": settings}).run("audit")
    assert run.status == 2
    assert said in run.err


@pytest.mark.parametrize("before", [SAFE, REENTRANT])
def test_what_a_change_accepts_is_counted_with_its_reason(repo, before):
    repo.commit({"A.sol": before})
    again = '// sol-sentry: ignore[reentrancy] only our router\n(bool sent,) = tx.origin.call{value: due}("");\n'
    repo.write({"A.sol": edited(before, "balances[msg.sender];\n", f"balances[msg.sender];\n{again}require(sent);\n")})
    for form in ("text", "markdown"):
        shown = repo.run("audit", SINCE, "--class=reentrancy", f"--format={form}").out.partition("<details>")[0]
        assert "1 accepted (1 high)" in shown
        assert "only our router" in shown
        assert "✅" not in shown
