import io
import json
import shutil

import pytest

from sentry.proof import toolchain
from sentry.proof.sandbox import Sandbox
from tests.proof.samples import FAUCET, MODULES, faulty
from tests.secrets.fakes import KEY
from tests.support.schemas import check_report, checked_sarif

FOUNDRY = {"foundry.toml": "[profile.default]\n"}
WALLET = {"src/OriginWallet.sol": faulty("OriginWallet")}


class Terminal(io.StringIO):
    def isatty(self):
        return True


def saved(project):
    document = json.loads((project.folder / "sol-sentry-proofs/report.json").read_text())
    check_report(document)
    return {each["rule"].partition("/")[2]: each for each in document["findings"]}


def test_reports_hold_the_proof_and_what_is_unproven_stays_an_alert(project):
    project.write(WALLET | {"src/Faucet.sol": FAUCET})
    run = project.run("prove", "--format=sarif")
    assert run.status == 1
    wallet, faucet = (saved(project)[kind] for kind in ("authorization", "repeated_payout"))
    assert (faucet["tier"], faucet["severity"], faucet["proof"]["status"]) == ("alert", "high", "unproven")
    assert "has no generator" in faucet["proof"]["reason"]
    proof, page = wallet["proof"], (project.folder / "sol-sentry-proofs/report.md").read_text()
    for part in (proof["test"]["source"], proof["patch"]["diff"], proof["runs"][0]["trace"]):
        assert part in page
    assert f"{proof['runs'][0]['gas']:,}" in page
    [fix] = [fix for result in checked_sarif(run.out)["results"] for fix in result.get("fixes", ())]
    [replacement] = fix["artifactChanges"][0]["replacements"]
    region = replacement["deletedRegion"]
    line = faulty("OriginWallet").splitlines()[region["startLine"] - 1]
    assert line[region["startColumn"] - 1 : region["endColumn"] - 1] == "tx.origin"
    assert replacement["insertedContent"]["text"] == "msg.sender"
    assert project.report()["files"] == ["src/Faucet.sol", "src/OriginWallet.sol"]


def test_a_secret_is_reported_and_not_tried(project):
    run = project.write({"a.env": f"PRIVATE_KEY={KEY}"}).run("prove")
    assert "secrets/private_key" in run.out
    assert "unproven" not in run.out + run.err


def test_audit_can_fail_on_proofs_alone(project):
    project.write(WALLET | {"src/Faucet.sol": FAUCET})
    assert project.run("audit", "src/Faucet.sol", "--fail-on=proven").status == 0
    run = project.run("audit", "--fail-on=proven")
    assert run.status == 1
    assert "1 proven" in run.out
    run = project.write({"sol-sentry.toml": 'fail-on = "proven"'}).run("audit")
    assert run.status == 2
    assert "a settings file cannot ask for them" in run.err


def test_a_models_lead_from_a_report_becomes_an_alert_when_it_is_proven(project):
    project.write({"Treasury.sol": faulty("Treasury")})
    report = project.report("--leads", "--class=front_running")
    # As explore reports it: the static audit knows nothing of this one.
    report["findings"][0] |= {"tier": "lead", "origin": "model", "fingerprint": "0" * 16}
    project.write({"report.json": json.dumps(report)})
    assert project.run("prove", "--from=report.json").status == 1
    document = json.loads((project.folder / "sol-sentry-proofs/report.json").read_text())
    [finding] = [each for each in document["findings"] if each["origin"] == "model"]
    assert (finding["tier"], finding["proof"]["status"]) == ("alert", "proven")
    run = project.write({"Treasury.sol": faulty("Treasury") + "\n"}).run("prove", "--from=report.json")
    assert (run.status, "Treasury.sol has changed since the audit" in run.err) == (2, True)
    assert "not a report" in project.write({"report.json": "[]"}).run("prove", "--from=report.json").err


def test_applied_tests_run_unchanged_in_the_project(project):
    project.write(FOUNDRY | {"src/Dao.sol": faulty("Dao")})
    assert "add --yes" in project.run("prove", "--apply").err
    run = project.run("prove", "--apply", "--yes")
    assert (run.status, "The project's tests pass: 2 tests." in run.err) == (0, True), run.err
    assert project.alerts() == []
    project.git("apply", "--reverse", "sol-sentry-proofs/applied.patch")
    assert (project.folder / "src/Dao.sol").read_text() == faulty("Dao")


def test_apply_asks_names_failures_and_undoes(project, monkeypatch):
    own = """pragma solidity ^0.8.0;
        import "../src/OriginWallet.sol";
        contract OwnTest {
            function test_old() public { new OriginWallet(tx.origin).pay(payable(address(0xb0b)), 0); }
        }"""
    project.write(FOUNDRY | WALLET | {"test/Own.t.sol": own})
    monkeypatch.setattr("sys.stdin", Terminal("y\ny\n"))
    run = project.run("prove", "--apply")
    said = [
        "+        require(msg.sender ==",
        "Apply this?",
        "OwnTest.test_old: not the keeper",
        "Undo the change?",
        "Undone.",
    ]
    assert sorted(said, key=run.err.index) == said
    assert run.status == 1
    assert (project.folder / "src/OriginWallet.sol").read_text() == faulty("OriginWallet")
    assert [path.name for path in (project.folder / "test").iterdir()] == ["Own.t.sol"]


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (("keeper = first;", "keeper = second;"), "src/OriginWallet.sol:8: DeclarationError: Undeclared identifier"),
        (("^0.8.20", "^0.7.0"), "`pragma solidity ^0.7.0;` requires different compiler version than 0."),
        (("^0.8.20;", '^0.8.20; import "gone/A.sol";'), '"gone/A.sol" is not on disk; install'),
    ],
)
def test_a_project_that_does_not_compile_gives_the_first_error(project, change, error):
    run = project.write({"src/OriginWallet.sol": faulty("OriginWallet").replace(*change)}).run("prove")
    assert "unproven: the project does not compile: " in run.out
    assert error in run.out


def test_missing_tools_are_explained(project, monkeypatch, tmp_path):
    project.write(WALLET)
    assert "not a solc program" in project.run("prove", "--solc=nowhere").err
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    run = project.run("prove")
    assert (run.status, "npm install --global @foundry-rs/forge" in run.err) == (2, True)
    assert project.run("audit").status == 1
    (tmp_path / "forge").symlink_to(MODULES / ".bin/forge")
    assert "need solc 0.8 or later" in project.run("prove").err


def test_nothing_runs_without_a_sandbox_unless_a_person_says_so(project, monkeypatch):
    monkeypatch.setattr(toolchain, "find_sandbox", lambda *_: Sandbox())
    project.write(WALLET)
    for command in (["prove"], ["audit", "--fail-on=proven"]):
        run = project.run(*command)
        assert (run.status, "--no-sandbox" in run.err) == (2, True)
    assert not toolchain.find_toolchain(no_sandbox=True).sandbox.isolates
