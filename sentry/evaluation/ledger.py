"""The finished runs of `eval proofs`, saved one by one so that the rest can be run later."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from sentry import __version__
from sentry.evaluation.labels import first_problem
from sentry.support.errors import UsageError
from sentry.support.output import locked, write_file


class Setup(BaseModel, frozen=True):
    """All that must be equal for an earlier run to stand in for this one."""

    model: str
    condition: str
    task: str
    replicate: int
    task_digest: str
    settings: dict[str, int | float | str] = {}  # sampling and limits

    @property
    def cell(self) -> tuple[str, str, str]:
        return self.model, self.condition, self.task

    def differences(self, other: "Setup") -> list[str]:
        ours, theirs = ({**each.settings, "task_digest": each.task_digest} for each in (self, other))
        return [
            f"{key} {value}, not {ours.get(key)}"
            for key, value in theirs.items()
            if key != "seed" and value != ours.get(key)
        ]


class Run(BaseModel, frozen=True):
    setup: Setup
    credited: bool
    reason: str
    seconds: float
    calls: int = 0
    tokens: int = 0
    tokens_estimated: bool = False
    test: str = ""
    transcript: list[dict[str, str]] = []
    sol_sentry: str = __version__


class _File(BaseModel):
    version: Literal[1]
    runs: list[Run]


class Ledger:
    def __init__(self, path: str) -> None:
        self.path = path

    def runs(self) -> list[Run]:
        try:
            return _File.model_validate_json(Path(self.path).read_bytes()).runs
        except FileNotFoundError:
            return []
        except ValidationError as error:
            raise UsageError(f"{self.path} is not a ledger of version 1: {first_problem(error)}") from None

    def missing(self, setups: list[Setup]) -> list[Setup]:
        """Refuses to mix two settings in one model's figures."""
        done = [run.setup for run in self.runs()]
        for setup in setups:
            for earlier in done:
                if earlier.cell == setup.cell and (changed := setup.differences(earlier)):
                    raise UsageError(f"{self.path} has {setup.model} with {changed[0]}; name another --ledger")
        return [setup for setup in setups if setup not in done]

    def add(self, *runs: Run) -> None:
        file = Path(self.path).resolve()
        with locked(str(next(folder for folder in file.parents if folder.is_dir()))):
            kept = [run for run in self.runs() if all(run.setup != new.setup for new in runs)]
            write_file(self.path, _File(version=1, runs=[*kept, *runs]).model_dump_json(indent=1) + "\n")
