"""The rules of one episode."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from sentry.evaluation.environment.names import LONGEST_FIELD, MOST_STEPS, SEVERITIES
from sentry.evaluation.environment.tasks import Puzzle
from sentry.evaluation.parts import parts

TYPES = [bug.type for bug in parts().bug]
_FOR_TYPE, _FOR_LOCATION, _FOR_SEVERITY, _FOR_FIX = 0.4, 0.3, 0.1, 0.2
_PENALTY = 0.05


class Claim(NamedTuple):
    type: str
    location: str
    severity: str
    fix: str


class Outcome(NamedTuple):
    reward: float = 0.0
    feedback: str = ""
    error: str | None = None


class Episode:
    def __init__(self, task: str, seed: int, puzzle: Puzzle) -> None:
        self.task, self.seed, self.puzzle = task, seed, puzzle
        self.steps, self.done = 0, False
        self._credit: dict[str, float] = {}  # by the function of each bug that was found
        self._unmatched = 0
        self._seen: set[tuple[str, str]] = set()

    @property
    def score(self) -> float:
        score = sum(self._credit.values()) / len(self.puzzle.bugs) - _PENALTY * self._unmatched
        return round(min(max(score, 0.0), 1.0), 4)

    def step(self, action: Mapping[str, object]) -> Outcome:
        if self.done:
            return Outcome(error="the episode is over; reset to start another")
        if action == {"done": True}:
            self.steps, self.done = self.steps + 1, True
            return Outcome(feedback="the audit is finished")
        try:
            claim = _claim(action)
        except ValueError as error:
            return Outcome(error=str(error))
        self.steps += 1
        self.done = self.steps >= MOST_STEPS
        return self._judge(claim)

    def _judge(self, claim: Claim) -> Outcome:
        function = self.puzzle.function_at(claim.location)
        if (key := (claim.type, function or claim.location.lower())) in self._seen:
            return Outcome(feedback="a repeated finding earns nothing")
        self._seen.add(key)
        offers = {
            name: _FOR_TYPE * (claim.type == bug.type)
            + _FOR_LOCATION * (function == name)
            + _FOR_SEVERITY * (claim.severity == bug.severity)
            + _FOR_FIX * bool(re.search(bug.remedy, claim.fix, re.IGNORECASE))
            for name, bug in self.puzzle.bugs.items()
            if name not in self._credit and (claim.type == bug.type or function == name)
        }
        if not offers:
            self._unmatched += 1
            return Outcome(-_PENALTY, "it matches no bug that is still to be found")
        best = max(offers, key=offers.__getitem__)
        self._credit[best] = round(offers[best], 2)
        return Outcome(self._credit[best], "it matches a bug")


def _claim(action: Mapping[str, object]) -> Claim:
    if action.get("done", False) is not False:
        raise ValueError('to finish, send {"done": true} and nothing else')
    if unknown := sorted(set(action) - {*Claim._fields, "done"}):
        raise ValueError(f"unknown field {unknown[0][:40]!r}; a finding has {', '.join(Claim._fields)}")
    texts = []
    for name in Claim._fields:
        value = action.get(name)
        text = str(value) if name == "location" and type(value) is int else value
        if not isinstance(text, str) or not 0 < len(text.strip()) <= LONGEST_FIELD:
            raise ValueError(f"{name} must be text of 1 to {LONGEST_FIELD} characters")
        texts.append(text.strip().lower() if name in ("type", "severity") else text.strip())
    claim = Claim(*texts)
    for name, given, allowed in (("type", claim.type, TYPES), ("severity", claim.severity, SEVERITIES)):
        if given not in allowed:
            raise ValueError(f"{name} must be one of {', '.join(allowed)}")
    return claim
