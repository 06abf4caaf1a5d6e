"""Precision, recall and cost of each mode."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from sentry.evaluation.modes import Trial
from sentry.evaluation.tables import table

VERSION = 1


@dataclass(frozen=True)
class Share:
    count: int
    of: int

    @classmethod
    def among(cls, outcomes: Sequence[bool]) -> "Share":
        return cls(sum(outcomes), len(outcomes))

    def __str__(self) -> str:
        return f"{self.count / self.of:.0%} ({self.count}/{self.of})" if self.of else "n/a"


@dataclass(frozen=True)
class Score:
    precision: Share  # of the alarms
    recall: Share  # of the labelled bugs
    false_positive_rate: Share  # of the sound contracts
    proven: Share  # of the alarms that were tried
    calls: int
    tokens: int
    tokens_estimated: bool
    seconds: float
    unfinished: int  # contracts


def score(trials: Sequence[Trial]) -> Score:
    answered = [(trial.alarms, trial.sample.labels) for trial in trials if trial.alarms is not None]
    return Score(
        Share.among([any(map(alarm.shows, labels)) for alarms, labels in answered for alarm in alarms]),
        Share.among([any(a.shows(label) for a in alarms) for alarms, labels in answered for label in labels]),
        Share.among([bool(alarms) for alarms, labels in answered if not labels]),
        Share.among([alarm.proven for alarms, _ in answered for alarm in alarms if alarm.proven is not None]),
        sum(trial.calls for trial in trials),
        sum(trial.tokens for trial in trials),
        any(trial.estimated for trial in trials),
        round(sum(trial.seconds for trial in trials), 2),
        sum(bool(trial.unfinished) for trial in trials),
    )


def as_text(by_mode: Mapping[str, Sequence[Trial]]) -> str:
    header = "mode", "precision", "recall", "false positives", "proven", "calls", "tokens", "seconds", "unfinished"
    rows = []
    for mode, trials in by_mode.items():
        found = score(trials)
        shares = found.precision, found.recall, found.false_positive_rate, found.proven
        tokens = f"{'about ' * found.tokens_estimated}{found.tokens:,}"
        rows.append([mode, *map(str, shares), str(found.calls), tokens, f"{found.seconds:.1f}", str(found.unfinished)])
    return table(header, rows)


def as_json(by_mode: Mapping[str, Sequence[Trial]], model: str | None) -> str:
    modes = {
        mode: asdict(score(trials)) | {"contracts": list(map(_detail, trials))} for mode, trials in by_mode.items()
    }
    return json.dumps({"version": VERSION, "model": model, "modes": modes}, indent=1) + "\n"


def _detail(trial: Trial) -> dict[str, object]:
    labels, alarms = trial.sample.labels, trial.alarms or []
    return {
        "name": trial.sample.name,
        "alarms": [asdict(alarm) | {"labelled": any(map(alarm.shows, labels))} for alarm in alarms],
        "missed": [label.model_dump() for label in labels if not any(alarm.shows(label) for alarm in alarms)],
        "tokens": trial.tokens,
        "seconds": round(trial.seconds, 2),
        "unfinished": trial.unfinished or None,
    }
