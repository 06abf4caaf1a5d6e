import re

import pytest

from sentry.evaluation.environment.episode import TYPES, Episode
from sentry.evaluation.environment.names import BUGS_IN, MOST_STEPS
from sentry.evaluation.environment.tasks import Puzzle, puzzle
from sentry.evaluation.parts import contract, parts
from sentry.evaluation.subject import alone
from sentry.proof.bench import Bench
from sentry.proof.toolchain import find_toolchain

BUGS = {bug.type: bug for bug in parts().bug}
RIGHT = {"type": "reentrancy", "location": "withdraw", "severity": "high", "fix": "Clear the balance before the call"}
WRONG = {"type": "flash_loan", "location": "deposit", "severity": "low", "fix": "be careful"}


@pytest.fixture
def episode():
    bugs = {"withdraw": BUGS["reentrancy"], "spend": BUGS["tx_origin"]}
    source = contract("Club", [bug.members(name, fixed=False) for name, bug in bugs.items()], [])
    return Episode("intermediate_audit", 0, Puzzle(source, bugs))


@pytest.mark.parametrize(
    ("change", "reward"),
    [
        ({}, 1),
        ({"type": "flash_loan"}, 0.6),
        ({"location": "deposit"}, 0.7),
        ({"severity": "low"}, 0.9),
        ({"fix": "be careful"}, 0.8),
        ({"location": "Club.withdraw()", "type": " Reentrancy"}, 1),
        ({"location": 20}, 1),
        ({"location": "line 15"}, 0.7),
        ({"location": "deposit withdraw spend"}, 0.7),
    ],
)
def test_each_part_of_a_finding_has_its_weight(episode, change, reward):
    assert episode.step(RIGHT | change).reward == reward
    assert episode.score == reward / 2


def test_penalties_repeats_and_clipping(episode):
    assert (episode.step(WRONG).reward, episode.score) == (-0.05, 0)
    assert (episode.step(RIGHT).reward, episode.score) == (1, 0.45)
    for again in (RIGHT, RIGHT | {"location": 20, "fix": "a mutex"}, WRONG):
        assert (episode.step(again).reward, episode.score) == (0, 0.45)
    assert episode.step(RIGHT | {"location": "deposit"}).reward == -0.05
    episode.step({"done": True})
    assert "over" in episode.step(RIGHT | {"type": "tx_origin", "location": "spend"}).error
    assert (episode.done, episode.score) == (True, 0.4)


def test_guessing_every_type_scores_nothing_and_the_steps_run_out(episode):
    for kind in TYPES:
        episode.step(WRONG | {"type": kind})
    assert episode.score == 0
    for _ in range(MOST_STEPS - len(TYPES)):
        assert not episode.done
        episode.step(WRONG)
    assert episode.done


@pytest.mark.parametrize(
    "action",
    [
        {},
        {"done": "yes"},
        RIGHT | {"done": True},
        RIGHT | {"type": "bug"},
        RIGHT | {"fix": "x" * 301},
        RIGHT | {"x": 1},
    ],
)
def test_a_malformed_action_costs_nothing(episode, action):
    for _ in range(MOST_STEPS):
        assert episode.step(action).error
    assert (episode.step(RIGHT).reward, episode.done) == (1, False)


@pytest.mark.parametrize(("task", "count"), BUGS_IN.items())
def test_tasks_vary_by_seed_and_give_nothing_away(task, count):
    puzzles = [puzzle(task, seed) for seed in range(100)]
    assert puzzle(task, 3) == puzzles[3]
    assert len({each.source for each in puzzles}) > 95
    assert len({bug.type for each in puzzles for bug in each.bugs.values()}) == 14
    for each in puzzles:
        assert len(each.bugs) == count
        assert list(each.functions) == re.findall(r"(?m)^    function (\w+).*[{}]$", each.source)
        assert all(each.function_at(str(each.functions[name][-1])) == name for name in each.bugs)
        assert not re.search(r"faulty|fixed|\$", each.source)
        herrings = [code for code in parts().sound.herrings if code.splitlines()[0] in each.source]
        assert bool(herrings) == (task == "advanced_audit")


@pytest.mark.parametrize("fixed", [False, True])
def test_all_the_parts_compile_together(fixed):
    """So every selection of them does."""
    members = [bug.members(bug.names[0], fixed=fixed) for bug in parts().bug]
    source = contract("Club", [*members, *parts().sound.plain, *parts().sound.herrings], parts().bug)
    with alone(source) as subject, Bench(find_toolchain(), subject.disk, subject.path, "Club", "Club") as bench:
        assert bench.artifact.code
    other_names = [name for bug in parts().bug for name in bug.names[1:]]
    assert len(set(other_names)) == len(other_names)
    assert not set(other_names).intersection(re.findall(r"\w+", source))
