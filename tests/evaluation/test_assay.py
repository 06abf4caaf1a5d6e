"""contract-assay's real runner and scorer, on records written here."""

import json

import pytest
from contract_assay.cli import app
from typer.testing import CliRunner

from sentry.evaluation import assay
from sentry.evaluation.environment.tasks import Puzzle
from sentry.evaluation.parts import contract, parts
from tests.review.model_server import refuses
from tests.support.project import CHECKOUT

CLASSES = {"reentrancy": "reentrancy", "tx_origin": "access_control", "precision_loss": "arithmetic_rounding"}
CORPUS = "--records=records", "--source-root=checkout"
TRIAGE = "--model-caller=sentry.evaluation.assay:triage"


@pytest.fixture
def corpus(project, monkeypatch):
    monkeypatch.syspath_prepend(project.folder)  # so that what the runner adds to the path is undone
    assay._model.cache_clear()
    for bug in (bug for bug in parts().bug if bug.type in CLASSES):
        path, function = f"src/{bug.type}.sol", bug.names[0]
        source = contract("Club", [bug.members(function, fixed=False)], [bug])
        lines = Puzzle(source, {}).functions[function]
        record = {
            "record_id": bug.type.replace("_", "-"),
            "population": "audit_review",
            "split": "public",
            "pin": {"kind": "commit", "repo_url": "https://example.invalid/club", "commit": "a" * 40, "path": path},
            "locator": {"file": path, "function": function, "start_line": lines[0], "end_line": lines[-1]},
            "locator_provenance": "stated",
            "classes": [CLASSES[bug.type]],
            "provenance": {"platform": "test", "report_url": "https://example.invalid/report"},
        }
        project.write({f"checkout/{path}": source, f"records/{bug.type}.json": json.dumps(record)})
    return project


def assay_command(*arguments):
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def runs_of(corpus, mode, *options):
    manifests = [f"--manifest={path}" for path in (CHECKOUT / "benchmarks/contract-assay" / mode).iterdir()]
    assay_command("run", *manifests, *CORPUS, "--out=runs.jsonl", *options)
    return [json.loads(line) for line in (corpus.folder / "runs.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(("mode", "options"), [("static", ()), ("triage", (TRIAGE,))])
def test_the_runner_verifies_and_scores_a_mode(corpus, server, mode, options):
    runs = runs_of(corpus, mode, *options)
    assert len({run["class_id"] for run in runs}) == 9
    assert {run["outcome"] for run in runs} == {"vulnerable", "clean"}
    assert sum(use["calls"] for run in runs for use in run["models"]) == len(server.requests)
    assert bool(server.requests) == (mode == "triage")
    score = json.loads(assay_command("score", "runs.jsonl", *CORPUS, f"--submission-id=sol-sentry-{mode}"))
    assert {each["class"]: each["matched"] for each in score["classes"] if each["records"]} == dict.fromkeys(
        CLASSES.values(), 1
    )
    assert score["models"]["main"] == ("openai/small" if mode == "triage" else None)


def test_a_failed_triage_is_not_scored_as_the_static_result(corpus, server):
    server.play(refuses(401))
    assert {run["outcome"] for run in runs_of(corpus, "triage", TRIAGE)} == {"invalid", "clean"}
