"""prove/action.yml, which repeats the inputs of action.yml."""

import os
import sys

import yaml

from tests.support.contracts import REENTRANT
from tests.support.project import CHECKOUT
from tests.support.workflow import METADATA

COMPOSITE = yaml.safe_load((CHECKOUT / "prove/action.yml").read_text())
STEP = COMPOSITE["runs"]["steps"][-1]


def test_it_passes_on_every_input_and_output():
    inputs = COMPOSITE["inputs"]
    for name, spec in METADATA["inputs"].items():
        assert name == "prove" or name.startswith("budget-") or inputs[name].get("default") == spec.get("default")
    passed = {f"INPUT_{name.upper()}": f"${{{{ inputs.{name} }}}}" for name in inputs if name != "foundry-version"}
    assert STEP["env"] == passed | {"INPUT_PROVE": "true"}
    outputs = {name: spec["value"] for name, spec in COMPOSITE["outputs"].items()}
    assert outputs == {name: f"${{{{ steps.audit.outputs.{name} }}}}" for name in METADATA["outputs"]}


def test_its_last_step_gets_the_inputs_through_the_shell(workflow, tmp_path):
    (tmp_path / "sol-sentry").symlink_to(os.path.dirname(os.path.dirname(sys.executable)))
    places = f"RUNNER_TEMP={tmp_path}", f"GITHUB_ACTION_PATH={CHECKOUT / 'prove'}"
    job = workflow.merged({"README.md": "text"}).pull_request({"src/Vault.sol": REENTRANT})
    outcome = job.run(["env", *places, "bash", "-c", STEP["run"]], fail_on="never")
    assert (outcome.status, outcome.outputs["new-alerts"]) == (0, "1"), outcome.log
    assert "without the Action sol-sentry/prove" in job.run(fail_on="proven").log
