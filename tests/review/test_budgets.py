import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from sentry.findings import Severity, Tier
from sentry.review.budget import ANSWER_TOKENS, Budget, ExhaustedError, Limits
from tests.review.model_server import agrees, drips, field, hangs, hangs_up, raw, refuses, says, verdict
from tests.review.samples import names, result, run


def spread(letters):
    return [result(letter, path=f"{letter}.sol") for letter in letters]


def test_calls_go_first_to_new_then_changed_then_severe_then_many(server, model, one_by_one):
    results = [
        result("low", path="A.sol", severity=Severity.LOW),
        result("one", path="B.sol"),
        *(result(name, path="C.sol") for name in ("many", "more")),
        result("changed", path="D.sol", severity=Severity.LOW),
        result("new", path="E.sol", severity=Severity.LOW, state="new"),
    ]
    outcome = run(model, results, affected={"D.sol", "E.sol"}, limits=Limits(calls=5))
    assert [request.text.partition(".sol")[0][-1] for request in server.requests] == list("EDCCB")
    assert outcome.unreviewed == [("A.sol", "reentrancy", 1, "the call budget ran out", ())]


def test_per_file_gives_each_file_the_budget(server, model, one_by_one):
    results = [*spread("ab"), result("c", path="a.sol", rule="access_control/missing_check")]
    outcome = run(model, results, limits=Limits(calls=1), per_file=True)
    assert (outcome.calls, [each.path for each in outcome.unreviewed]) == (2, ["a.sol"])


def test_fewer_candidates_are_sent_to_make_a_call_fit(server, model):
    outcome = run(model, [result(str(number)) for number in range(20)], limits=Limits(tokens=4800))
    (request,) = server.requests
    assert 0 < len(request.numbers) < 20
    assert ANSWER_TOKENS <= request.cap <= 4800 - len(request.text) // 4
    assert outcome.unreviewed[0].candidates == 20 - len(request.numbers)


def test_no_call_starts_without_room_for_an_answer(server, model):
    assert (
        run(model, spread("a"), limits=Limits(tokens=ANSWER_TOKENS)).unreviewed[0].cause == "the token budget ran out"
    )
    assert server.requests == []


def test_only_the_first_call_may_start_with_little_time_left():
    budget = Budget(Limits(seconds=100), started=time.monotonic() - 93)
    budget.reserve(1, 1)
    with pytest.raises(ExhaustedError, match="time"):
        budget.reserve(1, 1)


def test_seconds_count_from_the_start_of_the_command(server, model):
    outcome = run(model, spread("a"), limits=Limits(seconds=60), started=time.monotonic() - 61)
    assert (server.requests, outcome.unreviewed[0].cause) == ([], "the time budget ran out")


@pytest.mark.parametrize(
    ("failure", "limits", "calls"),
    [
        (refuses(429), Limits(calls=5), 2),
        (refuses(529), Limits(seconds=60), 2),
        (refuses(500), Limits(calls=5), 1),
        (refuses(429), Limits(calls=1), 1),
        (refuses(429, wait=600), Limits(calls=5), 1),
        (refuses(429, wait=20), Limits(seconds=25), 1),
    ],
)
def test_under_a_budget_only_a_short_wait_for_a_busy_provider_is_retried(server, model, failure, limits, calls):
    server.play(failure, agrees())
    outcome = run(model, spread("a"), limits=limits)
    assert (len(server.requests), len(outcome.verdicts)) == (calls, calls - 1)


def test_a_provider_that_counts_more_raises_later_estimates():
    budget = Budget(Limits(tokens=100_000))
    first = budget.reserve(1000, 10)
    budget.settle(first, 2 * first.prompt_tokens, 1)
    assert budget.reserve(1000, 10).prompt_tokens == 2 * first.prompt_tokens


def test_parallel_calls_overlap(server, model, one_by_one):
    together = threading.Barrier(3, timeout=20)
    server.play(lambda handler, request: (together.wait(), agrees()(handler, request)))
    outcome = run(model, spread("abcd"), limits=Limits(calls=3), parallel=True)
    assert (len(outcome.verdicts), [each.path for each in outcome.unreviewed]) == (3, ["d.sol"])


@pytest.mark.parametrize("behaviour", [hangs, drips])
def test_the_process_ends_while_the_server_is_still_not_done(server, behaviour):
    server.play(behaviour)
    script = f"""
import sentry.review.session  # loading dspy is not what the deadline is to cut short
from sentry.review.budget import Limits
from tests.review.samples import *
model = model_at("{server.url}")
print(run(model, [result("a")], limits=Limits(seconds=1.5)).unreviewed[0].cause)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True, timeout=60
    )
    assert (done.stdout, done.stderr, done.returncode) == (b"no answer came in time\n", b"", 0)


def random_behaviour(chance):
    verdicts = [verdict(chance.randint(-1, 9), chance.random() < 0.5, chance.randint(0, 6)) for _ in range(8)]
    return chance.choice(
        [
            *[says(field(verdicts), answer_tokens=chance.choice([None, 3000, 10**6]))] * 6,
            says(field(verdicts), usage=False),
            says(field(verdicts)[:200], finish="length", answer_tokens=10**6),
            *[refuses(chance.choice([401, 429, 500])), raw(200, "[" * 50), says("{{{"), hangs_up],
        ]
    )


def test_no_budget_is_exceeded_and_no_finding_is_lost(server, model, monkeypatch):
    calls = 0
    for seed in range(80):
        chance = random.Random(seed)
        monkeypatch.setattr("sentry.review.triage.call_size", lambda *_, seed=seed: 1 if seed % 3 else 16_000)
        server.play(*(random_behaviour(chance) for _ in range(12)))
        results = [
            result(str(number), chance.choice(list(Tier)), f"{chance.randrange(6)}.sol", rank=chance.randrange(100))
            for number in range(chance.randrange(30))
        ]
        limits = Limits(600, chance.choice([None, 0, 1, 3]), chance.choice([None, chance.randrange(3000, 20_000)]))
        withdraw = chance.random() < 0.3
        outcome = run(model, results, limits=limits, parallel=chance.random() < 0.5, withdraw=withdraw, candidates=5)
        calls += outcome.calls
        assert outcome.calls == len(server.requests) <= (outcome.calls if limits.calls is None else limits.calls), seed
        assert sum(server.tokens) <= outcome.tokens <= (limits.tokens or outcome.tokens), seed
        assert sorted(names(outcome.results)) == sorted(names(results)), seed
        assert len(outcome.verdicts) + sum(each.candidates for each in outcome.unreviewed) == len(results), seed
        alerts = {*names(each for each in results if each.is_alert)}
        kept = {*names(each for each in outcome.results if each.is_alert and each.finding.origin == "static")}
        assert kept <= alerts if withdraw else kept == alerts, seed
    assert calls > 70
