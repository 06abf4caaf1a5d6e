import json
import os
import signal
import subprocess
import sys

import pytest

from sentry.findings import Problem
from sentry.rules.catalogue import KINDS
from tests.support.contracts import CALL_LINE, REENTRANT, SAFE, UNCHECKED
from tests.support.project import CHECKOUT, HOOK
from tests.support.schemas import checked_sarif

COMMAND = [sys.executable, "-m", "sentry"]


def test_the_exit_status_follows_fail_on(project):
    project.write({"Safe.sol": SAFE, "Medium.sol": UNCHECKED, "High.sol": REENTRANT})
    statuses = {
        level: [
            project.run("audit", name, "--fail-on", level).status for name in ("Safe.sol", "Medium.sol", "High.sol")
        ]
        for level in ("high", "medium", "never")
    }
    assert statuses == {"high": [0, 0, 1], "medium": [0, 1, 1], "never": [0, 0, 0]}


def test_the_example_has_the_bugs_that_the_readme_shows(project):
    run = project.run("audit", str(CHECKOUT / "examples/Vault.sol"))
    assert run.status == 1
    for rule in ("reentrancy/state_after_call", "access_control/missing_check", "unchecked_external_call/erc20_return"):
        assert rule in run.out


def test_class_and_ignore_pick_rules(project):
    project.write({"A.sol": REENTRANT, "B.sol": UNCHECKED})
    both = [("A.sol", "reentrancy", None), ("B.sol", "unchecked_external_call", None)]
    assert project.alerts("--class", "reentrancy,unchecked_external_call/erc20_return") == both
    assert project.alerts("--class", "reentrancy") == both[:1]
    assert project.alerts("--class=reentrancy", "--class=unchecked_external_call", "--ignore=reentrancy") == both[1:]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["audit", "Missing.sol"], "Missing.sol: no such file or folder"),
        (["audit", "--class", "reentrency"], "did you mean 'reentrancy'?"),
        (["explain", "state_after_call"], "did you mean 'reentrancy/state_after_call'?"),
        (["audit", "--class=reentrancy", "--ignore=reentrancy"], "no rule to run"),
        (["audit", "--fromat", "json"], "did you mean --format?"),
        (["audit", "--limit", "-1"], "expected a whole number"),
        (["audit", "--changed-since", "main"], "needs a git repository"),
        (["audit", "--out", "A.sol"], "would overwrite a contract"),
        (["audit", "--out", "A.sol/report"], "cannot write A.sol/report"),
        (["audti"], "did you mean `sol-sentry audit`?"),
    ],
)
def test_wrong_usage_gets_one_line(project, args, message):
    run = project.write({"A.sol": SAFE}).run(*args)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("Bom.sol", REENTRANT.encode("utf-8-sig")),
        ("Crlf.sol", REENTRANT.replace("\n", "\r\n").encode()),
        ("Utf16.SOL", REENTRANT.encode("utf-16")),
        ("mes contrats/Dépôt.sol", REENTRANT.replace("Vault {", "Vault { // dépôt").encode("latin-1")),
    ],
)
def test_encodings_and_names_change_nothing(repo, name, data):
    def places():
        return [(f["rule"], f["fingerprint"], f["location"] | {"path": ""}) for f in repo.report()["findings"]]

    expected = repo.write({"Plain.sol": REENTRANT}) and places()
    repo.write({"Plain.sol": None, name: data})
    assert places() == expected
    out = repo.run("audit").out
    assert f"--> {name}:{CALL_LINE}:" in out
    assert f'{CALL_LINE} |         (bool ok,) = msg.sender.call{{value: due}}("");\n' in out


def test_a_syntax_error_is_a_warning_and_the_rest_is_audited(project):
    run = project.write({"A.sol": REENTRANT.replace("+= msg.value", "+= += ")}).run("audit")
    assert run.status == 1
    assert run.err.startswith("warning: A.sol:7: ")


def test_an_unreadable_file_never_looks_clean_and_costs_only_itself(project):
    project.write({"Good.sol": REENTRANT, "Binary.sol": b"\0\1\2\xff" * 9, "out/Good.sol/Good.json": "{}"})
    (project.folder / "Loop.sol").symlink_to("Loop.sol")
    (project.folder / "again").symlink_to(".")
    os.mkfifo(project.folder / "Pipe.sol")
    run = project.run("audit", "--format=sarif", "--out=reports/all.sarif")
    assert (run.status, run.out) == (2, "")
    assert [line.split(": ")[1] for line in run.err.splitlines()] == ["Binary.sol", "Loop.sol", "Pipe.sol"]
    sarif = checked_sarif((project.folder / "reports/all.sarif").read_text())
    assert "reentrancy/state_after_call" in [result["ruleId"] for result in sarif["results"]]
    assert sarif["invocations"][0]["executionSuccessful"] is False
    assert "3 files could not be read" in project.run("audit").out


def test_a_folder_that_cannot_be_listed_is_an_error(project, monkeypatch):
    project.write({"src/A.sol": SAFE})
    scandir = os.scandir

    def refusing(path):  # root may list any folder, so a mode would not do
        if str(path).endswith("src"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    run = project.run("audit")
    assert (run.status, run.err) == (2, "error: src: not audited: permission denied\n")


def test_an_internal_error_shows_in_sarif_and_fails_nothing(project, monkeypatch):
    monkeypatch.setattr(
        "sentry.audit.detection.detect_in", lambda *_: ([], [Problem("internal", "A.sol", 3, "a rule broke")], {})
    )
    run = project.write({"A.sol": SAFE}).run("audit", "--format=sarif")
    assert (run.status, run.err) == (0, "warning: A.sol:3: internal error: a rule broke\n")
    (note,) = checked_sarif(run.out)["invocations"][0]["toolExecutionNotifications"]
    assert (note["level"], note["descriptor"]["id"]) == ("error", "internal")


def test_ctrl_c_while_writing_leaves_the_old_report(project, monkeypatch):
    project.write({"A.sol": SAFE, "report.json": "old"})
    monkeypatch.setattr(os, "replace", lambda *_: signal.raise_signal(signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert project.run("audit", "--out=report.json") == (130, "", "")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert {file.name: file.read_text() for file in project.folder.iterdir()} == {"A.sol": SAFE, "report.json": "old"}


def test_a_closed_pipe_ends_quietly(project):
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([*COMMAND, "audit"], stdout=write, stderr=subprocess.PIPE, check=False)
    os.close(write)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("mode", "also"), [("auto", set()), ("static", {"dataclasses", "multiprocessing"})])
def test_the_hooks_path_imports_nothing_heavy(repo, mode, also):
    repo.stage(
        {"A.sol": REENTRANT, "sol-sentry.toml": 'fail-on = "medium"\nexclude = ["old"]\nlimit = 3\nleads = false'}
    )
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "audit", "--staged", "--force-exclude", "A.sol"]
    done = subprocess.run([*command, "--mode", mode], capture_output=True, text=True, check=False)
    imported = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "tree_sitter" in imported) == (1, True)
    assert not imported & {"pydantic", "shutil", "sarif_om", "attr", "rich", "click", "dspy", "github", *also}


def test_the_hooks_own_command_loads_less_still(repo):
    repo.commit({"A.sol": SAFE})
    repo.stage({"A.sol": REENTRANT})
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *HOOK, "A.sol"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    imported = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "tree_sitter" in imported) == (1, True)
    assert not imported & {"dataclasses", "pathlib"}


def test_output_does_not_depend_on_the_hash_seed(project):
    project.write({"A.sol": REENTRANT, "B.sol": UNCHECKED, "C.sol": REENTRANT})
    first, second = (
        subprocess.run(
            [*COMMAND, "audit", "--leads", "--format=json"],
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
        ).stdout
        for seed in "12"
    )
    assert json.loads(first)["findings"]
    assert first == second


def test_colour_is_for_terminals_and_obeys_no_color(project, monkeypatch):
    project.write({"A.sol": REENTRANT})
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[" not in project.run("audit").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b[1;31mhigh" in project.run("audit").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in project.run("audit").out


def test_a_long_run_shows_progress_and_erases_it(project, monkeypatch):
    project.write({"A.sol": SAFE, "B.sol": SAFE})
    monkeypatch.setattr("sentry.cli.progress.DELAY_SECONDS", 0)
    assert project.run("audit").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    *drawn, blank, rest = project.run("audit").err.split("\r")
    assert "] 1/2 files, " in drawn[0]
    assert (blank, rest) == (" " * len(drawn[-1].rstrip()), "")


def test_progress_shows_while_one_file_takes_long(project, monkeypatch):
    project.write({"A.sol": SAFE})
    monkeypatch.setattr("sentry.cli.progress.DELAY_SECONDS", 0.001)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr("sentry.audit.detection.detect_in", lambda *_: signal.pause() or ([], [], {}))
    assert project.run("audit").err.startswith("reading, ")


def test_classes_lists_every_kind_and_explain_has_prose_for_it(project):
    assert [line.split()[0] for line in project.run("classes").out.splitlines()] == list(KINDS)
    assert [kind["id"] for kind in json.loads(project.run("classes", "--format=json").out)["kinds"]] == list(KINDS)
    for rule in KINDS:
        run = project.run("explain", rule)
        assert run.out.startswith(f"# {rule}\n")
        assert "## What is not an instance" in run.out, rule
