"""What users stored with an earlier release opens whole."""

import json
import os
import shutil
from pathlib import Path

import pytest

from sentry.evaluation.ledger import Ledger
from sentry.rules.names import RETIRED
from tests.proof.samples import MODULES
from tests.review.model_server import ModelServer
from tests.support.schemas import check_report

DATA = Path(__file__).parent / "data"
only_the_second = pytest.mark.parametrize("release", ["0.2.0"])


@pytest.fixture(params=["0.1.0", "0.2.0"])
def release(request):
    return request.param


@pytest.fixture
def old(project, release):
    shutil.copytree(DATA / f"release-{release}", project.folder, dirs_exist_ok=True)
    return project


@pytest.fixture
def stored(release):
    return lambda name: json.loads((DATA / f"release-{release}" / name).read_text())


def test_the_settings_the_baseline_and_the_comments_still_apply(old):
    run, report = old.run("audit"), old.report()
    assert run.status == 0
    assert [line for line in run.err.splitlines() if "unused ignore[consistency/swap_and_pop]" not in line] == []
    assert "fails on medium" in old.run("audit", "--format=markdown").out
    silenced = {f["function"]: f["suppression"] for f in report["findings"] if f["suppression"]}
    assert silenced["withdraw"] == {"kind": "baseline", "reason": "reviewed before the launch"}
    assert silenced["release"] == {"kind": "ignore", "reason": "every depositor is one of our own wallets"}
    assert old.run("audit", "--no-baseline").status == 1


@only_the_second
def test_a_teams_rules_still_apply(old):
    found = old.report()["findings"]
    broken = {(f["rule"], f["function"], f["suppression"]["kind"]) for f in found if f["rule"].startswith("policy/")}
    assert broken == {
        ("policy/owner-sweeps", "setOwner", "baseline"),
        ("policy/settle-first", "leave", "baseline"),
        ("policy/settle-first", "slash", "ignore"),
    }


@only_the_second
def test_a_stored_entry_still_follows_its_alert_through_a_refactor(old):
    vault = (old.folder / "src/Vault.sol").read_text()
    inlined = vault.replace("uint256 due = balances[msg.sender];", "").replace(
        "value: due", "value: balances[msg.sender]"
    )
    found = old.write({"src/Vault.sol": inlined}).report("--class=reentrancy")["findings"]
    [moved] = [finding for finding in found if finding["function"] == "withdraw"]
    assert moved["fingerprint"] not in (old.folder / "report.json").read_text()
    assert moved["suppression"]["kind"] == "baseline"


def test_the_baseline_is_rewritten_without_loss(old, stored):
    assert "0 added, 0 removed" in old.run("baseline").out
    entries = json.loads((old.folder / "sol-sentry-baseline.json").read_text())["findings"]
    for before, now in zip(stored("sol-sentry-baseline.json")["findings"], entries, strict=True):
        assert {**before, "severity": now["severity"]}.items() <= now.items()  # that follows the finding


def test_a_report_keeps_its_fields_and_fingerprints(old, stored):
    before, now = stored("report.json"), old.report("--no-baseline", "--leads")
    check_report(before)
    assert before.keys() <= now.keys()
    found = {finding["fingerprint"]: finding for finding in now["findings"]}
    for finding in (finding for finding in before["findings"] if finding["rule"] not in RETIRED):
        assert finding.keys() <= found[finding["fingerprint"]].keys()
        assert finding["rule"] == found[finding["fingerprint"]]["rule"]


def test_a_report_can_still_be_proven_from(old, monkeypatch):
    monkeypatch.setenv("PATH", str(MODULES / ".bin"), prepend=os.pathsep)
    token = "interface IERC20 { function transfer(address, uint256) external returns (bool); }"
    old.write({"node_modules/@openzeppelin/contracts/token/ERC20/IERC20.sol": token})
    run = old.run("prove", "--from=report.json", "--no-baseline", "--class=access_control", "--format=json")
    proofs = [f["proof"]["status"] for f in json.loads(run.out)["findings"] if f["location"]["path"] == "src/Vault.sol"]
    assert proofs == ["proven"]


def test_a_run_in_a_ledger_is_not_paid_for_again(old, monkeypatch):
    with ModelServer() as server:
        for name, value in {"MODEL": "openai/small", "BASE_URL": server.url, "API_KEY": "none"}.items():
            monkeypatch.setenv(f"SOL_SENTRY_{name}", value)
        cell = "--task=uninitialised_treasury", "--condition=tool-assisted", "--replicates=1"
        run = old.run("eval", "proofs", *cell, "--no-sandbox")
    assert (run.status, server.requests) == (0, [])
    assert "1/1" in run.out


def test_a_ledger_keeps_its_runs_when_one_is_added(old, stored):
    ledger = Ledger("sol-sentry-ledger.json")
    (run,) = ledger.runs()
    ledger.add(run.model_copy(update={"setup": run.setup.model_copy(update={"replicate": 5})}))
    first, _ = json.loads((old.folder / "sol-sentry-ledger.json").read_text())["runs"]
    assert [first] == stored("sol-sentry-ledger.json")["runs"]
