"""Episodes behind OpenEnv's interface."""

import secrets
import threading
from typing import Any

from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import Action, EnvironmentMetadata, Observation, State
from pydantic import Field

from sentry import __version__
from sentry.evaluation.environment.episode import TYPES, Episode, Outcome
from sentry.evaluation.environment.names import BUGS_IN, MOST_STEPS, NAME, SEVERITIES
from sentry.evaluation.environment.tasks import puzzle

_MOST_KEPT = 1000


class AuditAction(Action, extra="allow"):  # type: ignore[misc, call-arg]
    """One finding, or `done`. Any value is let in, so that a mistake comes back as an observation's `error`."""

    type: Any = Field(None, description=f"One of {', '.join(TYPES)}")
    location: Any = Field(None, description="The function's name, or a line in it")
    severity: Any = Field(None, description=f"One of {', '.join(SEVERITIES)}")
    fix: Any = Field(None, description="How to mend it, in a sentence")
    done: Any = Field(None, description="true, alone, ends the episode")


class AuditObservation(Observation):  # type: ignore[misc]
    episode_id: str = ""
    task: str = ""
    seed: int = 0
    contract: str = ""
    types: list[str] = TYPES
    steps_left: int = 0
    score: float = 0.0
    feedback: str = ""
    error: str | None = None


class Episodes:
    """The latest ones, by id: over plain HTTP, OpenEnv makes a new environment for each request."""

    def __init__(self) -> None:
        self.by_id: dict[str, Episode] = {}
        self.lock = threading.Lock()

    def keep(self, episode_id: str, episode: Episode) -> None:
        with self.lock:
            self.by_id[episode_id] = episode
            if len(self.by_id) > _MOST_KEPT:
                del self.by_id[next(iter(self.by_id))]


class Auditor(Environment):  # type: ignore[misc]
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, episodes: Episodes) -> None:
        super().__init__()
        self._episodes, self._id = episodes, ""
        self._episode: Episode | None = None

    def reset(self, seed: Any = None, episode_id: Any = None, task: Any = "basic_audit", **_: Any) -> AuditObservation:
        if not isinstance(task, str) or task not in BUGS_IN:
            return self._observe(Outcome(error=f"task must be one of {', '.join(BUGS_IN)}"))
        if seed is not None and type(seed) is not int:
            return self._observe(Outcome(error="seed must be a whole number"))
        seed = secrets.randbelow(2**31) if seed is None else seed
        self._id, self._episode = str(episode_id or secrets.token_hex(8)), Episode(task, seed, puzzle(task, seed))
        self._episodes.keep(self._id, self._episode)
        return self._observe(Outcome(feedback="send one finding at a time, then done"))

    def step(self, action: AuditAction, timeout_s: Any = None, episode_id: Any = None, **_: Any) -> AuditObservation:
        with self._episodes.lock:
            if episode_id is not None:
                self._id, self._episode = str(episode_id), self._episodes.by_id.get(str(episode_id))
            if self._episode is None:
                return self._observe(Outcome(error="no episode: reset first, and over HTTP send its episode_id"))
            return self._observe(self._episode.step(action.model_dump(exclude={"metadata"}, exclude_none=True)))

    @property
    def state(self) -> State:
        return State(episode_id=self._id or None, step_count=self._episode.steps if self._episode else 0)

    def get_metadata(self) -> EnvironmentMetadata:
        return EnvironmentMetadata(name=NAME, description="Find the bugs in a Solidity contract", version=__version__)

    def _observe(self, outcome: Outcome) -> AuditObservation:
        if (episode := self._episode) is None:
            return AuditObservation(**outcome._asdict())
        return AuditObservation(
            episode_id=self._id,
            task=episode.task,
            seed=episode.seed,
            contract=episode.puzzle.source,
            steps_left=0 if episode.done else MOST_STEPS - episode.steps,
            score=episode.score,
            done=episode.done,
            **outcome._asdict(),
        )
