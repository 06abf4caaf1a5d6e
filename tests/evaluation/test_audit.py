import json

import pytest

from sentry.evaluation.protocol import TASKS
from tests.review.model_server import field, refuses, says, verdict

BANK = TASKS["reentrant_withdrawal"]
FILES = {"src/Bank.sol": BANK.source(fixed=False), "twins/Mended.sol": BANK.source(fixed=True)}
LABELS = """version = 1
[[contract]]
path = "src/Bank.sol"
fixed = "twins/Mended.sol"
bugs = [{ class = "reentrancy", function = "withdraw" }, { class = ["slippage"], function = "deposit" }]
"""


def measure(project, *options):
    return json.loads(project.run("eval", "audit", "--format=json", *options).out)["modes"]


def shares(mode):
    return [(mode[name]["count"], mode[name]["of"]) for name in ("precision", "recall", "false_positive_rate")]


@pytest.fixture
def labelled(project):
    return project.write({**FILES, "labels.toml": LABELS})


def test_own_labels_give_each_figure_and_the_real_forge_proves(labelled):
    static = measure(labelled, "--labels=labels.toml")["static"]
    assert shares(static) == [(1, 1), (1, 2), (0, 1)]
    assert static["proven"] == {"count": 1, "of": 1}
    assert static["contracts"][0]["missed"] == [{"classes": ["slippage"], "function": "deposit"}]


def test_every_built_in_bug_has_a_twin_and_no_model_is_needed(project):
    run = project.run("eval", "audit", "--no-prove")
    assert "[28/28]" in run.err
    assert "only static is measured" in run.err
    assert [line.split()[1] for line in run.out.splitlines()] == ["mode", "------", "static"]


def test_all_modes_see_the_same_contracts_and_are_charged_apart(labelled, server):
    def answer(request):
        if "List the security bugs" in request.text:
            said = [{"category": "Reentrancy", "function": name} for name in ("Bank.withdraw()", "withdraw", "deposit")]
            return field(said, "bugs")
        return field([verdict(number, instance=False) for number in request.numbers])

    server.play(says(answer))
    modes = measure(labelled, "--labels=labels.toml", "--no-prove", "--withdraw", "--class=reentrancy")
    assert {name: shares(mode) for name, mode in modes.items()} == {
        "static": [(1, 1), (1, 2), (0, 1)],
        "triage": [(0, 0), (0, 2), (0, 1)],
        "review": [(0, 0), (0, 2), (0, 1)],
        "explore": [(0, 0), (0, 2), (0, 1)],
        "plain": [(1, 4), (1, 2), (1, 1)],
    }
    assert (modes["static"]["calls"], modes["triage"]["calls"], modes["plain"]["calls"]) == (0, 1, 2)
    assert modes["explore"]["calls"] == len(server.requests) - 3 - modes["review"]["calls"] > 1
    assert sum(mode["tokens"] for mode in modes.values()) == sum(server.tokens)
    assert not any("Mended" in request.text or "// fixed" in request.text for request in server.requests)


def test_a_failed_call_is_unfinished_and_not_a_miss(labelled, server):
    server.play(refuses(401))
    modes = measure(labelled, "--labels=labels.toml", "--no-prove", "--mode=plain,triage")
    assert (shares(modes["plain"]), modes["plain"]["unfinished"]) == ([(0, 0)] * 3, 2)
    assert "401" in modes["triage"]["contracts"][0]["unfinished"]
    server.play(refuses(401))
    measure(labelled, "--labels=labels.toml", "--no-prove", "--budget-calls=0")
    assert not server.requests


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "version"),
        ("version = 1", "version", "not valid TOML"),
        ("fixed =", "fix =", "contract.0.fix"),
        ("Mended", "Missing", "twins/Missing.sol: no such file"),
        ('"withdraw"', '"withdrew"', "no function 'withdrew'"),
        ('"reentrancy"', '"reentrant"', "did you mean 'reentrancy'"),
        ('"reentrancy"', '"reentrancy/read_only"', "not a kind"),
    ],
)
def test_bad_labels_are_refused_before_any_call(labelled, server, old, new, message):
    run = labelled.write({"labels.toml": LABELS.replace(old, new)}).run("eval", "audit", "--labels=labels.toml")
    assert (run.status, server.requests) == (2, [])
    assert message in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("", "required"), ("audit --mode=triage", "needs a model"), ("proofs --task=treasury", "uninitialised_treasury")],
)
def test_wrong_usage(project, arguments, message):
    run = project.run("eval", *arguments.split())
    assert (run.status, message in run.err) == (2, True)
