"""What users stored with 0.1.0 opens whole."""

import json
import os
import shutil
from pathlib import Path

import pytest

from sentry.evaluation.ledger import Ledger
from tests.proof.samples import MODULES
from tests.review.model_server import ModelServer
from tests.support.schemas import check_report

STORED = Path(__file__).parent / "data" / "release-0.1.0"


@pytest.fixture
def old(project):
    shutil.copytree(STORED, project.folder, dirs_exist_ok=True)
    return project


def stored(name):
    return json.loads((STORED / name).read_text())


def test_the_settings_the_baseline_and_the_comments_still_apply(old):
    run, report = old.run("audit"), old.report()
    assert (run.status, run.err) == (0, "")
    assert "fails on medium" in old.run("audit", "--format=markdown").out
    silenced = {f["function"]: f["suppression"] for f in report["findings"] if f["suppression"]}
    assert silenced["withdraw"] == {"kind": "baseline", "reason": "reviewed before the launch"}
    assert silenced["release"] == {"kind": "ignore", "reason": "every depositor is one of our own wallets"}
    assert old.run("audit", "--no-baseline").status == 1


def test_the_baseline_is_rewritten_without_loss(old):
    assert "0 added, 0 removed" in old.run("baseline").out
    entries = json.loads((old.folder / "sol-sentry-baseline.json").read_text())["findings"]
    for before, now in zip(stored("sol-sentry-baseline.json")["findings"], entries, strict=True):
        assert {**before, "severity": now["severity"]}.items() <= now.items()  # that follows the finding


def test_a_report_keeps_its_fields_and_fingerprints(old):
    before, now = stored("report.json"), old.report("--no-baseline", "--leads")
    check_report(before)
    assert before.keys() <= now.keys()
    found = {finding["fingerprint"]: finding for finding in now["findings"]}
    for finding in before["findings"]:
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


def test_a_ledger_keeps_its_runs_when_one_is_added(old):
    ledger = Ledger("sol-sentry-ledger.json")
    (run,) = ledger.runs()
    ledger.add(run.model_copy(update={"setup": run.setup.model_copy(update={"replicate": 5})}))
    first, _ = json.loads((old.folder / "sol-sentry-ledger.json").read_text())["runs"]
    assert [first] == stored("sol-sentry-ledger.json")["runs"]
