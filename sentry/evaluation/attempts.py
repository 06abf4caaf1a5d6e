"""One attempt at a task: a test is written against the faulty contract, then judged with the withheld fix."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sentry.evaluation.ledger import Run, Setup
from sentry.evaluation.protocol import CONDITIONS, FIRST_SEED, GENERATOR, TASKS, TEMPERATURE, TOP_P, Task
from sentry.evaluation.subject import alone
from sentry.proof.bench import Bench
from sentry.proof.errors import UnprovenError
from sentry.proof.gate import Demands, Gate
from sentry.proof.generators import GENERATORS
from sentry.proof.prover import Prover
from sentry.proof.toolchain import Toolchain
from sentry.review.budget import Budget
from sentry.review.messages import Sampling
from sentry.review.model import Model
from sentry.rules.engine.detect import detect
from sentry.support.errors import UsageError


class UnfinishedError(Exception):
    """The server or the budget cut the attempt short, so it says nothing about the model."""


def generator_setup(task: str) -> Setup:
    return Setup(model=GENERATOR, condition=GENERATOR, task=task, replicate=0, task_digest=TASKS[task].digest)


def model_setup(model: Model, condition: str, task: str, replicate: int) -> Setup:
    sampling = {"temperature": TEMPERATURE, "top_p": TOP_P, "seed": FIRST_SEED + replicate}
    limits = CONDITIONS[condition]._asdict()
    return Setup(
        model=str(model),
        condition=condition,
        task=task,
        replicate=replicate,
        task_digest=TASKS[task].digest,
        settings={**sampling, **limits, "max_tokens": model.max_tokens, "adapter": model.adapter},
    )


def by_generator(setup: Setup, tools: Toolchain) -> Run:
    task = TASKS[setup.task]
    with _gate(task, tools) as gate:
        started, sources, files = time.monotonic(), gate.bench.sources, [gate.bench.path]
        prover = Prover(tools, sources, files)
        findings = [each for each in detect(sources, files, files, GENERATORS).findings if not each.rejected]
        tests = (prover.prove(each).test for each in sorted(findings, key=lambda finding: -finding.rank))
        test = next(filter(None, tests), "")
        seconds = round(time.monotonic() - started, 2)
        credited, reason = _judged(gate, task, test)
    return Run(setup=setup, credited=credited, reason=reason, seconds=seconds, test=test)


def by_model(setup: Setup, tools: Toolchain, model: Model, budget: Budget, cache: bool) -> Run:
    """Raises `UnfinishedError`."""
    from sentry.proof.desk import Desk
    from sentry.proof.model_loop import FINAL, OUT_OF_CONTEXT, OUT_OF_TIME, OUT_OF_TURNS, LoopLimits, ModelLoop
    from sentry.review.client import Client

    task, calls, tokens = TASKS[setup.task], budget.calls, budget.tokens
    sampling = Sampling(None, TEMPERATURE, TOP_P, FIRST_SEED + setup.replicate, cache=cache)
    loop = ModelLoop(Client(model), budget, LoopLimits(*CONDITIONS[setup.condition]), sampling)
    with _gate(task, tools) as gate:
        desk, started = Desk(gate, [gate.bench.path]), time.monotonic()
        brief = f"{task.brief} The entry point is {task.contract}.{task.entry}. The fix keeps the same interface."
        transcript = loop.work(desk, brief, wants_patch=False)
        seconds, end = round(time.monotonic() - started, 2), transcript[-1]["text"]
        if end not in (FINAL, OUT_OF_TIME, OUT_OF_TURNS, OUT_OF_CONTEXT):
            raise UnfinishedError(end)
        credited, reason = _judged(gate, task, desk.test)
    errors = [entry["text"] for entry in transcript if entry["role"] == "error"]
    if errors and end == OUT_OF_TURNS and not credited:
        raise UnfinishedError(f"a failed call took one of the turns: {errors[-1]}")
    return Run(
        setup=setup,
        credited=credited,
        reason=reason if credited or end == FINAL else f"{reason} ({end})",
        seconds=seconds,
        calls=budget.calls - calls,
        tokens=budget.tokens - tokens,
        tokens_estimated=budget.estimated,
        test=desk.test,
        transcript=transcript,
    )


@contextmanager
def _gate(task: Task, tools: Toolchain) -> Iterator[Gate]:
    """The fix is in no file that the author of the test could read."""
    with (
        alone(task.source(fixed=False), task.contract) as subject,
        Bench(tools, subject.disk, subject.path, task.contract, task.contract) as bench,
    ):
        try:
            selector = bench.artifact.selectors[task.entry]
        except UnprovenError as error:
            raise UsageError(f"the tasks need solc 0.8.20 or later: {error}") from None
        yield Gate(bench, Demands(selector, honest_use=False))


def _judged(gate: Gate, task: Task, test: str) -> tuple[bool, str]:
    if not test:
        return False, "no test was written"
    verdict = gate.judge(test, {gate.bench.path: task.source(fixed=True).encode()})
    return verdict.proven, verdict.reason
