"""One episode through OpenEnv's client, with a line for its start, each step and its end."""

import json

from openenv.core.generic_client import GenericEnvClient

from sentry.evaluation.environment.agents import Agent
from sentry.evaluation.environment.names import MOST_STEPS, NAME
from sentry.review.budget import ExhaustedError
from sentry.review.messages import CallError
from sentry.support.errors import UsageError
from sentry.support.terminal import printable, warn

_PASS_MARK = 0.5


def play(url: str, task: str, seed: int, name: str, agent: Agent) -> bool:
    """Whether the agent could answer."""
    rewards: list[float] = []
    score = 0.0
    try:
        with GenericEnvClient(base_url=url).sync() as client:
            contract = client.reset(task=task, seed=seed).observation["contract"]
            _say(f"[START] task={task} env={NAME} model={name}")
            try:
                actions = [finding.model_dump() for finding in agent(contract)[: MOST_STEPS - 1]]
                for action in (*actions, {"done": True}):
                    result = client.step(action)
                    rewards.append(result.reward)
                    score, error = result.observation["score"], result.observation["error"] or "null"
                    shown = "done" if "done" in action else json.dumps(action, separators=(",", ":"))
                    _say(
                        f"[STEP]  step={len(rewards)} action={shown} reward={result.reward:.2f} "
                        f"done={json.dumps(result.done)} error={error}"
                    )
            finally:
                _say(
                    f"[END]   success={json.dumps(score >= _PASS_MARK)} steps={len(rewards)} score={score:.2f} "
                    f"rewards={','.join(f'{reward:.2f}' for reward in rewards)}"
                )
    except (ExhaustedError, CallError) as failure:
        warn(f"the model gave no answer: {failure}")
        return False
    except BrokenPipeError:
        raise
    except ConnectionError as failure:
        raise UsageError(f"{failure}; is `sol-sentry eval serve` running there?") from None
    return True


def _say(line: str) -> None:
    print(printable(line), flush=True)
