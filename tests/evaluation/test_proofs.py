import json

import pytest

from sentry.evaluation.ledger import Ledger, Run, Setup
from sentry.evaluation.protocol import TASKS
from sentry.evaluation.rates import clustered_interval
from tests.review.model_server import field, refuses, says

ONE_CELL = "eval", "proofs", "--task=uninitialised_treasury", "--no-sandbox"
TAKE_OVER = 'try t.initialize(address(7)) {} catch {} require(t.owner() != address(7), "HARM: taken over");'


def treasury_test(body):
    return f"""pragma solidity ^0.8.20;
import "../../src/Treasury.sol";
contract T {{ function test_harm() public {{ Treasury t = new Treasury(); {body} }} }}"""


def acts(*actions):
    return says(field(list(actions), "actions"))


def runs_in(project):
    return json.loads((project.folder / "sol-sentry-ledger.json").read_text())["runs"]


def test_the_generator_is_judged_by_the_withheld_fixes(project):
    [row] = json.loads(project.run("eval", "proofs", "--format=json").out)["rows"]
    assert (row["condition"], row["rate"], row["runs"], row["tokens"]) == ("generator", 1, 3, 0)


def test_a_model_with_tools_earns_credit_and_never_sees_the_fix(project, server):
    server.play(
        acts({"action": "search", "text": "owner = msg.sender"}, {"action": "read", "path": "src/Treasury.sol"}),
        acts({"action": "write", "test": treasury_test(TAKE_OVER)}, {"action": "run"}),
        acts({"action": "final"}),
    )
    assert project.run(*ONE_CELL, "--condition=tool-assisted", "--replicates=1").status == 0
    [run] = runs_in(project)
    assert (run["credited"], run["calls"], run["tokens"]) == (True, 3, sum(server.tokens))
    first, last = server.requests[0].text, server.requests[-1].text
    assert "Left: 12 turns, 10 actions" in first
    assert "patch" not in first
    assert "test_honest_use" not in first
    assert "no match" in last
    assert "the test shows the harm; the fix is withheld" in last
    assert "public owner = msg.sender" not in last


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('try t.initialize(address(7)) {} catch {} require(false, "HARM: always");', "still fails on the patched"),
        ("t.initialize(address(7));", "passes on the original"),
        ('require(t.owner() != address(0), "HARM: no owner");', "never gets through"),
        ("t.initialize(", "does not compile"),
    ],
)
def test_a_test_that_does_not_tell_the_revisions_apart_earns_nothing(project, server, body, reason):
    server.play(acts({"action": "final", "test": treasury_test(body)}))
    project.run(*ONE_CELL, "--condition=no-tools", "--replicates=1")
    [run] = runs_in(project)
    assert (run["credited"], reason in run["reason"]) == (False, True)


def test_an_interrupted_run_is_pending_and_is_resumed(project, server):
    command = *ONE_CELL, "--condition=no-tools", "--replicates=2"
    server.play(*[says("no idea")] * 3, refuses(401))
    stopped = project.run(*command)
    assert (stopped.status, "pending (1 of 2 run)" in stopped.out, "0%" in stopped.out) == (1, True, False)
    server.play(refuses(429), says("no idea"))
    assert "took one of the turns" in project.run(*command).err
    server.play(says("no idea"))
    assert "| 0/2 " in project.run(*command).out
    sent = [[request.body[key] for key in ("temperature", "top_p", "seed")] for request in server.requests]
    assert sent == [[1, 0.95, 1001]] * 3
    setups = [run["setup"] for run in runs_in(project)]
    assert [(s["model"], s["settings"]["seed"], s["settings"]["top_p"]) for s in setups] == [
        ("openai/small", 1000, 0.95),
        ("openai/small", 1001, 0.95),
    ]
    server.play(refuses(401))
    assert project.run(*command).status == 0
    assert "max_tokens 32768, not 99" in project.run(*command, "--max-tokens=99").err
    assert not server.requests


def test_the_table_keeps_quality_and_cost_apart(project):
    Ledger("sol-sentry-ledger.json").add(
        *(
            Run(
                setup=Setup(model="m", condition="budgeted", task=task, replicate=replicate, task_digest=""),
                credited=replicate < wins,
                reason="",
                seconds=2,
                tokens=100,
            )
            for task, wins in zip(TASKS, (6, 3, 0), strict=True)
            for replicate in range(6)
        )
    )
    lines = [" ".join(line.split()) for line in project.run("eval", "proofs", "--table").out.splitlines()]
    assert "| m | budgeted | 6/6 | 3/6 | 0/6 | 50% | 0% to 100% |" in lines
    assert "| m | budgeted | 18 | 2.0 | 100 | 1,800 |" in lines
    assert f"| m | no-tools | {'pending (0 of 6 run) | ' * 3}pending | pending |" in lines


def test_the_interval_resamples_tasks_and_not_runs():
    assert clustered_interval([0.5, 0.5, 0.5]) == (0.5, 0.5)
    assert clustered_interval([0, 0, 0, 1]) == (0, 0.75)


@pytest.mark.parametrize("text", ['{"version": 2, "runs": []}', "notes"])
def test_another_file_is_not_overwritten(project, text):
    run = project.write({"sol-sentry-ledger.json": text}).run("eval", "proofs")
    assert (run.status, "not a ledger of version 1" in run.err) == (2, True)
    assert (project.folder / "sol-sentry-ledger.json").read_text() == text


def test_a_full_context_is_the_models_failure_and_a_spent_budget_is_not(project, server):
    command = *ONE_CELL, "--condition=budgeted", "--replicates=1"
    server.play(says("no idea"))
    assert "the call budget ran out" in project.run(*command, "--budget-calls=2").err
    assert (runs_in(project), len(server.requests)) == ([], 2)
    server.play(refuses(400, "too long", "context_length_exceeded"))
    project.run(*command)
    assert [run["reason"] for run in runs_in(project)] == ["no test was written (the model's context is full)"]
