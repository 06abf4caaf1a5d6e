"""What users stored for a kind that is no longer reported still opens."""

import json

import pytest

from sentry.rules.catalogue import KINDS
from sentry.rules.names import RETIRED
from tests.support.contracts import REENTRANT, SAFE

GONE = "consistency/copy_paste"


def test_no_retired_name_is_given_to_a_kind_again():
    assert RETIRED.isdisjoint(KINDS)


@pytest.mark.parametrize("setting", [f'ignore = ["{GONE}"]', f'class = ["reentrancy", "{GONE}"]'])
def test_settings_that_name_it_apply(project, setting):
    run = project.write({"sol-sentry.toml": setting, "Vault.sol": REENTRANT}).run("audit")
    assert (run.status, run.err) == (1, "")
    assert "reentrancy/state_after_call" in run.out


def test_a_run_of_nothing_else_is_refused_with_the_cause(project):
    run = project.write({"Vault.sol": REENTRANT}).run("audit", f"--class={GONE}")
    assert run.status == 2
    assert f"'{GONE}' is no longer a kind" in run.err


def test_a_comment_that_names_it_still_silences_its_other_rules(project):
    project.write({"Vault.sol": f"// sol-sentry: ignore-file[{GONE}, reentrancy] reviewed\n{REENTRANT}"})
    run = project.run("audit")
    assert (run.status, run.err) == (0, "")


def test_a_comment_that_names_only_it_is_unused(project):
    run = project.write({"Safe.sol": f"// sol-sentry: ignore-file[{GONE}] reviewed\n{SAFE}"}).run("audit")
    assert run.status == 0
    assert "unused" in run.out + run.err


def test_a_baseline_that_holds_it_applies_and_can_be_rewritten(project):
    project.write({"Vault.sol": REENTRANT}).run("baseline")
    path = project.folder / "sol-sentry-baseline.json"
    stored = json.loads(path.read_text())
    stored["findings"].append({**stored["findings"][0], "rule": GONE, "sites": ["0" * 16], "ways": []})
    path.write_text(json.dumps(stored))
    run = project.run("audit")
    assert (run.status, run.err) == (0, "")
    assert "0 added, 0 removed" in project.run("baseline").out


def test_explain_says_that_it_is_gone(project):
    assert "no longer reported" in project.run("explain", GONE).out
