import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from sentry.findings import Tier
from sentry.results import Report, Suppression
from sentry.review.budget import Limits
from sentry.review.guidance import guidance, project_skills
from sentry.rules.skills import skill_of
from tests.program.test_imports import Files
from tests.review.model_server import agrees, field, hangs_up, raw, refuses, says, verdict
from tests.review.samples import KEY, RULE, names, result, run

THREE = [result("a", rank=80), result("b", rank=70), result("c", rank=60)]


def test_the_prompt_holds_what_the_verdict_needs_and_no_more(server, model):
    outcome = run(model, [result("a"), result("hidden", suppression=Suppression("ignore", "known"))])
    (request,) = server.requests
    for needed in ("The skill.", "L6: (bool ok,)", "L8 cleared too late", "require(open)", "1. L6: finding a"):
        assert needed in request.text
    for needless in ("function unrelated", "elsewhere", "finding hidden", "rule everything out", "all safe"):
        assert needless not in request.text
    assert (request.body.get("temperature"), request.body["max_tokens"]) == (None, 32768)
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert (outcome.calls, outcome.tokens, outcome.tokens_estimated) == (1, sum(server.tokens), False)


def test_files_and_classes_share_a_call(server, model):
    results = [result("a"), result("b", rule="access_control/missing_check"), result("c", path="Other.sol")]
    assert len(run(model, results).verdicts) == 3
    (request,) = server.requests
    assert "access_control/missing_check Vault.sol L6" in request.text and "# access_control" in request.text


def test_cannot_tell_leaves_the_verdict_empty(server, model):
    server.play(says(field([verdict(1, None)])))
    outcome = run(model, THREE[:1], withdraw=True)
    assert (outcome.results, outcome.verdicts) == (THREE[:1], {})
    assert outcome.unreviewed[0].cause == "the model could not tell"


def test_no_candidate_costs_nothing(server, model):
    assert run(model, []).calls == len(server.requests) == 0


def test_the_order_is_picked_then_not_shown_then_ruled_out(server, model):
    server.play(says(field([verdict(1, False, why="locked\x1b[2J\nreally"), verdict(2, True, 2), verdict(3, True, 3)])))
    outcome = run(model, [*THREE, result("d", rank=55), result("e", rank=51)], candidates=3)
    assert names(outcome.results) == ["c", "b", "d", "e", "a"]
    assert outcome.results[-1].is_alert
    assert outcome.verdict_of(outcome.results[-1].finding) == (False, 5, "locked [2J really")
    assert outcome.unreviewed == [("Vault.sol", "reentrancy", 2, "--candidates was reached", ())]
    assert outcome.spent.endswith("2 candidates unreviewed")


def test_only_a_confident_pick_promotes_a_lead_and_it_fails_no_build(server, model):
    server.play(says(field([verdict(1, True, 3), verdict(2, True, 4)])))
    outcome = run(model, [result("a", Tier.LEAD, rank=40), result("b", Tier.LEAD, rank=30)])
    assert [(each.finding.tier, each.finding.origin) for each in outcome.results] == [
        (Tier.ALERT, "model"),
        (Tier.LEAD, "static"),
    ]
    assert names(outcome.results) == ["b", "a"]
    assert Report(Files(), [], [], outcome.results).exit_status == 0


def test_withdraw_suppresses_with_the_reason(server, model):
    server.play(says(field([verdict(1, False, why="it is locked")])))
    assert run(model, THREE[:1], withdraw=True).results[0].suppression == ("withdrawn", "it is locked")


@pytest.mark.parametrize(
    ("behaviour", "judged"),
    [
        (says(field([verdict(2)])), "b"),
        (says(field([verdict(0), verdict(4), verdict(-1), verdict(3)])), "c"),
        (says(field([verdict(1), verdict(1), verdict(2), verdict(2, False)])), "a"),
        (says(field([verdict(1, confidence=9), {"number": 2}, verdict(3)])), "c"),
        (says(field([verdict(1), verdict(2)])[:-40], finish="length"), "a"),
        (says(f"Sure!\n```json\n{json.dumps([verdict(2)])}\n```"), "b"),
        (says(f"<think>{field([verdict(1)])}</think>{field([verdict(3)])}"), "c"),
    ],
)
def test_only_sound_verdicts_count(server, model, behaviour, judged):
    server.play(behaviour)
    outcome = run(model, THREE)
    assert [fingerprint for _, fingerprint, _ in outcome.verdicts] == [judged]
    assert (len(server.requests), outcome.unreviewed[0].candidates) == (1, 2)


PASSING = [refuses(429), refuses(500), raw(200, '{"choices": ['), raw(200, "{}"), says("No idea."), says(""), hangs_up]


@pytest.mark.parametrize("behaviour", PASSING[1:])
def test_under_a_budget_what_may_have_cost_something_is_not_retried(server, model, behaviour):
    server.play(behaviour, agrees())
    outcome = run(model, THREE, limits=Limits(calls=9))
    assert len(server.requests) == outcome.calls == len(outcome.warnings) == 1
    assert outcome.results == THREE
    assert outcome.unreviewed[0].candidates == 3


@pytest.mark.parametrize(("max_calls", "requests"), [(9, 4), (2, 2)])
def test_without_a_budget_there_are_up_to_three_retries(server, model, max_calls, requests):
    server.play(refuses(429))
    assert run(model, THREE, max_calls=max_calls).calls == len(server.requests) == requests


def test_a_retry_can_succeed(server, model):
    server.play(refuses(500), says("No idea."), agrees())
    outcome = run(model, THREE)
    assert (outcome.calls, len(outcome.verdicts), outcome.warnings) == (3, 3, [])


def test_a_prompt_too_long_for_the_model_is_halved(server, model):
    server.play(refuses(400, "maximum context length exceeded", "context_length_exceeded"), agrees())
    run(model, [*THREE, result("d")])
    assert [len(request.numbers) for request in server.requests] == [4, 2, 2]


def test_a_refused_key_ends_the_review_and_is_not_shown(server, model):
    server.play(refuses(401, f"Incorrect key {KEY}"))
    outcome = run(model, [result("a"), result("b", path="Other.sol")])
    assert (len(server.requests), len(outcome.unreviewed), outcome.tokens) == (1, 2, 0)
    assert "401" in outcome.warnings[0]
    assert KEY not in repr(outcome) + repr(model)


def test_a_server_that_keeps_failing_is_left_alone(server, model, one_by_one):
    server.play(refuses(500))
    outcome = run(model, [result(name, path=f"{name}.sol") for name in "abcdef"], limits=Limits(calls=9))
    assert (len(server.requests), len(outcome.unreviewed)) == (3, 6)


def test_one_refused_prompt_costs_only_itself(server, model, one_by_one):
    server.play(refuses(400), agrees())
    outcome = run(model, [result("a"), result("b", path="Other.sol")])
    assert (len(server.requests), len(outcome.verdicts)) == (2, 1)


def test_a_fault_of_our_own_keeps_the_static_results(monkeypatch, model):
    monkeypatch.setattr("sentry.review.triage.guidance_on_kinds", None)
    outcome = run(model, THREE)
    assert (outcome.results, outcome.unreviewed[0].candidates) == (THREE, 3)
    assert "internal error" in outcome.warnings[0]


def test_a_key_echoed_in_an_answer_is_not_shown(server, model):
    server.play(says(field([verdict(1, why=KEY)])))
    assert [each.reason for each in run(model, THREE).verdicts.values()] == ["[key]"]


def test_missing_usage_is_estimated_on_the_high_side(server, model):
    server.play(agrees(usage=False))
    outcome = run(model, THREE)
    assert outcome.tokens >= sum(server.tokens)
    assert "about" in outcome.spent


def test_the_json_adapter_sends_a_schema(server, model):
    server.play(says(json.dumps({"verdicts": [verdict(1)]})))
    assert len(run(replace(model, adapter="json"), THREE).verdicts) == 1
    assert "verdicts" in server.requests[0].body["response_format"]["json_schema"]["schema"]["properties"]


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, server, model):
    monkeypatch.setitem(sys.modules, "dspy", None)
    outcome = run(model, THREE)
    assert "pip install" in outcome.warnings[0]
    assert (outcome.results, server.requests) == (THREE, [])


def test_the_cache_is_opt_in_and_nothing_else_is_contacted(server, tmp_path):
    script = f"""
import sys
from tests.review.samples import *
assert "dspy" not in sys.modules and "pydantic" not in sys.modules

def only_our_server(event, arguments):
    if event == "socket.getaddrinfo" and arguments[:2] != ("127.0.0.1", {server.server_port}):
        print("contacted", arguments)
        raise OSError

sys.addaudithook(only_our_server)
print([run(model_at("{server.url}"), [result("a")], cache=cache).calls for cache in (False, False, True, True, False)])
"""
    env = {"PATH": os.environ["PATH"], "DSPY_CACHEDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], env=env, capture_output=True)
    assert (done.stdout, done.stderr) == (b"[1, 1, 1, 0, 1]\n", b"")
    assert len(server.requests) == 4


def test_a_project_can_override_a_skill():
    warnings = []
    files = {"p/.sol-sentry/skills/reentrancy/SKILL.md": "Ours.", "p/.sol-sentry/skills/slippage/SKILL.md": b"\0\0"}
    skills = project_skills(Files(files), "p", warnings.append)
    assert [skills(name) for name in ("reentrancy", "slippage")] == ["Ours.", skill_of("slippage")]
    assert len(warnings) == 1


def test_guidance_keeps_the_kinds_in_question():
    skill = "Intro\ngoes on.\n\n## state_after_call\n\nLate.\n```solidity\n## x\n```\n## How to fix\n\nLock."
    assert guidance(skill, "reentrancy", {RULE}) == "Intro goes on.\n## state_after_call\nLate."
    assert guidance(skill, "reentrancy", set()) == "Intro goes on."
