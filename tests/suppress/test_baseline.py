import json

import pytest

from tests.support.contracts import MOVED, REENTRANT, SAFE, UNCHECKED

FILE = "sol-sentry-baseline.json"


def entries(project):
    document = json.loads((project.folder / FILE).read_text())
    assert document["version"] == 1
    return sorted({(row["path"], row["reason"]) for row in document["findings"]})


def test_a_baseline_follows_a_rename_but_does_not_cover_a_copy(project):
    assert project.write({"A.sol": REENTRANT}).run("baseline", "--reason=audited").status == 0
    assert project.report()["findings"][0]["suppression"] == {"kind": "baseline", "reason": "audited"}
    assert project.run("audit", "--no-baseline").status == 1
    project.write({"B.sol": MOVED})
    assert project.alerts() == project.alerts("B.sol") == [("B.sol", "reentrancy", None)]
    assert project.write({"A.sol": None}).alerts() == []


def test_writing_again_keeps_reasons_and_what_was_not_audited(project):
    project.write({"B.sol": REENTRANT}).run("baseline", "--reason=first")
    project.write({"A.sol": UNCHECKED}).run("baseline", "A.sol", "--reason=second")
    assert entries(project) == [("A.sol", "second"), ("B.sol", "first")]
    written = (project.folder / FILE).read_text()
    project.write({"B.sol": MOVED}).run("baseline")
    project.run("baseline", "--class=reentrancy")
    assert (project.folder / FILE).read_text() == written
    assert written.index("A.sol") < written.index("B.sol")
    assert "0 added, 1 removed" in project.write({"B.sol": SAFE}).run("baseline").out
    assert entries(project) == [("A.sol", "second")]


def test_a_packages_baseline_sits_beside_its_settings(repo, monkeypatch):
    repo.write({"pkg/sol-sentry.toml": "", "pkg/src/A.sol": REENTRANT})
    monkeypatch.chdir(repo.folder / "pkg/src")
    repo.run("baseline")
    assert json.loads((repo.folder / "pkg" / FILE).read_text())["findings"][0]["path"] == "src/A.sol"
    assert repo.alerts() == []


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}', '{"version": 1, "findings": [{}]}', "<<<<<<< HEAD\n"])
def test_a_broken_baseline_gets_one_line(project, text):
    run = project.write({FILE: text}).run("audit")
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert run.err.startswith(f"error: {FILE}: ")
