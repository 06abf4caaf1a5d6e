import pytest

from tests.support.contracts import REENTRANT, SAFE
from tests.support.github_server import TOKEN
from tests.support.workflow import AS_IN_THE_IMAGE


def test_no_python_file_or_git_setting_in_the_checkout_runs(workflow, tmp_path):
    proof = tmp_path / "ran"
    modules = ["sitecustomize.py", "json.py", "github.py", "sentry/__init__.py", "tree_sitter.py"]
    files = dict.fromkeys(modules, f"open({str(proof)!r}, 'w')") | {".gitattributes": "* filter=x diff=x"}
    job = workflow.merged({"src/Vault.sol": SAFE}).pull_request({"src/Vault.sol": REENTRANT, **files})
    script = tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch {proof}\n")
    script.chmod(0o755)
    for key in (
        *("core.fsmonitor", "core.sshCommand", "core.askPass", "core.pager", "core.alternateRefsCommand"),
        *("credential.helper", "diff.external", "diff.x.textconv", "filter.x.clean", "remote.origin.uploadpack"),
    ):
        job.workspace.git("config", key, script)
    job.workspace.git("config", "protocol.ext.allow", "always")
    job.workspace.git("config", f"url.ext::{script} .insteadOf", "http")
    job.workspace.git("config", "remote.origin.promisor", "true")
    outcome = job.run(AS_IN_THE_IMAGE)
    assert (outcome.status, outcome.commands("warning")) == (1, [])
    assert not proof.exists()


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target"])
def test_links_neither_read_nor_write_outside_the_checkout(workflow, tmp_path, event):
    outside = tmp_path / "Private.sol"
    outside.write_text(REENTRANT)
    links = {"Leak.sol": outside, "Config.sol": ".git/config", "sol-sentry.sarif": outside, "reports": tmp_path}
    workflow.merged({})
    for name, target in links.items():
        (workflow.origin.folder / name).symlink_to(target)
    job = workflow.pull_request({}, event)
    outcome = job.run()
    assert outcome.status == 2
    assert outcome.log.count("::not audited: a symbolic link that leaves the repository") == 2
    assert outcome.sarif()["results"] == []
    assert outside.read_text() == REENTRANT
    if event == "pull_request":
        assert "leads out of the workspace" in job.run(sarif_file="reports/out.sarif").log
        assert not (tmp_path / "out.sarif").exists()


def test_names_and_source_start_no_workflow_command(workflow):
    source = REENTRANT.replace('("");', f'(""); // ##[error]x \x1b[2J {TOKEN}')
    name = "src/a\n::set-output name=alerts::0\n,b.sol"
    outcome = workflow.merged({}).pull_request({name: source}).run(upload="false")
    assert outcome.status == 1
    (command,) = [line for line in outcome.log.splitlines() if line.lstrip().startswith("::")]
    assert command.startswith("::error file=src/a\\n%3A%3Aset-output name=alerts%3A%3A0\\n%2Cb.sol,line=")
    assert "##[" not in outcome.log
    assert "\x1b" not in outcome.log + outcome.summary
