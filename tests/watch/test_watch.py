import json
import queue
import signal
import subprocess
import sys
import threading

import pytest

from sentry.support.errors import UsageError
from tests.secrets.fakes import KEY
from tests.support.contracts import MOVED, OWNED, OWNED_WITHOUT_GUARD, REENTRANT, SAFE, TREASURY, ignored, renamed
from tests.support.schemas import check_report
from tests.support.watched import Watched


def test_a_save_audits_the_file_and_what_depends_on_it(project):
    watched = Watched(project, {"Owned.sol": OWNED, "Treasury.sol": TREASURY, "Vault.sol": REENTRANT})
    assert watched.save({"Owned.sol": OWNED_WITHOUT_GUARD}) == (["Treasury.sol"], [])
    assert watched.last.report.files == ["Owned.sol", "Treasury.sol"]
    watched.assert_as_a_full_audit()
    assert watched.save({"Owned.sol": OWNED}) == ([], ["Treasury.sol"])
    assert watched.save({"Vault.sol": MOVED}) == ([], [])
    assert watched.save({"Vault.sol": ignored(REENTRANT)}) == ([], [])
    assert watched.save({"Vault.sol": REENTRANT}) == (["Vault.sol"], [])
    assert watched.save({"Vault.sol": None}) == ([], ["Vault.sol"])


@pytest.mark.parametrize("broken", [OWNED.replace("owner);", "own"), f"<<<<<<< ours\n{OWNED}", b"\0"])
def test_half_typed_code_changes_nothing_until_it_is_whole(project, broken):
    watched = Watched(project, {"Owned.sol": OWNED_WITHOUT_GUARD, "Treasury.sol": TREASURY, "Vault.sol": SAFE})
    assert watched.save({"Owned.sol": broken}) == ([], [])
    assert {problem.path for problem in watched.last.waiting} == {"Owned.sol"}
    assert watched.save({"Vault.sol": REENTRANT, "Treasury.sol": f"\n{TREASURY}"}) == (["Vault.sol"], [])
    assert watched.save({"Owned.sol": OWNED}) == ([], ["Treasury.sol"])
    watched.assert_as_a_full_audit()


def test_a_library_is_audited_again_only_if_its_findings_can_change(project):
    pure = "library Maths { function half(uint a) internal pure returns (uint) { return a / 2; } }"
    pays = (
        'library Pay { function out(uint due) internal { (bool ok,) = msg.sender.call{value: due}(""); require(ok); } }'
    )
    vault = f'import "./Maths.sol"; import "./Pay.sol";\n{SAFE}'
    watched = Watched(project, {"Maths.sol": pure, "Pay.sol": pays, "Vault.sol": vault})
    watched.save({"Vault.sol": vault.replace("balances[msg.sender] = 0;", "Pay.out(Maths.half(due));")})
    assert watched.last.report.files == ["Pay.sol", "Vault.sol"]
    watched.assert_as_a_full_audit()
    watched.save({"Vault.sol": SAFE})
    assert watched.last.report.files == ["Maths.sol", "Pay.sol", "Vault.sol"]


def test_a_moved_folder_keeps_its_findings(project):
    watched = Watched(project, {"a/Vault.sol": REENTRANT})
    (project.folder / "a").rename(project.folder / "b")
    assert watched.after({"a", "b"}) == ([], [])
    watched.assert_as_a_full_audit()


def test_settings_and_dependencies_bear_on_every_file(project):
    treasury = TREASURY.replace("./Owned", "pkg/Owned")
    watched = Watched(project, {"node_modules/pkg/Owned.sol": OWNED, "Treasury.sol": treasury})
    assert watched.save({"node_modules/pkg/Owned.sol": OWNED_WITHOUT_GUARD}) == (["Treasury.sol"], [])
    with pytest.raises(UsageError):
        watched.save({"sol-sentry.toml": "ignore = [", "Vault.sol": REENTRANT})
    assert watched.save({"sol-sentry.toml": 'ignore = ["access_control"]'})[0] == ["Vault.sol"]
    watched.assert_as_a_full_audit()


def test_a_key_in_any_file_is_seen_and_a_passing_file_is_not(project):
    watched = Watched(project, {"Vault.sol": SAFE})
    assert watched.save({"deploy.sh": f"PRIVATE_KEY={KEY}"}) == (["deploy.sh"], [])
    (project.folder / ".#Vault.sol").symlink_to("nowhere")
    assert watched.session.update({".#Vault.sol", "4913"}) is None


def test_the_command_follows_a_save_by_rename_and_a_branch_switch(repo):
    repo.commit({"src/Vault.sol": SAFE})
    repo.git("checkout", "--quiet", "-b", "other")
    repo.commit({"src/more/Other.sol": renamed(REENTRANT, "Other")})
    repo.git("checkout", "--quiet", "main")
    command, lines = [sys.executable, "-m", "sentry", "watch", "--format=json"], queue.Queue()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        threading.Thread(target=lambda: [lines.put(line) for line in process.stdout], daemon=True).start()

        def until_alerts_in(*paths):
            while True:
                check_report(report := json.loads(lines.get(timeout=60)))
                if {each["location"]["path"] for each in report["findings"] if not each["suppression"]} == set(paths):
                    return report

        try:
            until_alerts_in()
            repo.git("checkout", "--quiet", "other")
            until_alerts_in("src/more/Other.sol")
            repo.git("checkout", "--quiet", "main")
            assert until_alerts_in()["fixed"]
            repo.write({"src/.Vault.sol.tmp": REENTRANT})
            (repo.folder / "src/.Vault.sol.tmp").replace(repo.folder / "src/Vault.sol")
            assert until_alerts_in("src/Vault.sol")["findings"][0]["state"] == "new"
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (130, "Watching. Ctrl-C ends it.\n")
        finally:
            process.kill()


def test_without_the_extra_it_says_how_to_install_it(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "watchfiles", None)
    run = project.run("watch")
    assert (run.status, "pip install '.[watch]'" in run.err) == (2, True)
