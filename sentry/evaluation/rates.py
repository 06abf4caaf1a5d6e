"""The ledger as two tables: how often a test earned credit, and what it cost."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from statistics import fmean, median

from sentry.evaluation.ledger import Run
from sentry.evaluation.protocol import CONDITIONS, GENERATOR, TASKS
from sentry.evaluation.tables import table

VERSION = 1
_TAIL = 0.025


@dataclass(frozen=True)
class Cell:
    credited: int
    run: int
    planned: int

    @property
    def pending(self) -> bool:
        return self.run < self.planned

    def __str__(self) -> str:
        return f"pending ({self.run} of {self.planned} run)" if self.pending else f"{self.credited}/{self.run}"


@dataclass(frozen=True)
class Row:
    model: str
    condition: str
    tasks: dict[str, Cell]
    rate: float | None  # None while a cell is pending
    interval: tuple[float, float] | None
    runs: int
    median_seconds: float | None
    median_tokens: float | None
    tokens: int
    tokens_estimated: bool


def clustered_interval(rates: Sequence[float]) -> tuple[float, float]:
    """The 95% percentile bootstrap over tasks. They are few, so every resample is taken and nothing is random."""
    means = sorted(map(fmean, product(rates, repeat=len(rates))))
    cut = int(len(means) * _TAIL)
    return means[cut], means[-1 - cut]


def rows_of(runs: Sequence[Run], replicates: int, model: str | None) -> Iterator[Row]:
    """For `model`, and every other one in the ledger."""
    yield _row(runs, GENERATOR, GENERATOR, 1)
    for name in dict.fromkeys((*(run.setup.model for run in runs), model)):
        if name and name != GENERATOR:
            yield from (_row(runs, name, condition, replicates) for condition in CONDITIONS)


def _row(runs: Sequence[Run], model: str, condition: str, planned: int) -> Row:
    runs = [run for run in runs if run.setup.cell[:2] == (model, condition) and run.setup.replicate < planned]
    credits = {task: [run.credited for run in runs if run.setup.task == task] for task in TASKS}
    cells = {task: Cell(sum(found), len(found), planned) for task, found in credits.items()}
    rates = [] if any(cell.pending for cell in cells.values()) else list(map(fmean, credits.values()))
    return Row(
        model,
        condition,
        cells,
        fmean(rates) if rates else None,
        clustered_interval(rates) if rates else None,
        len(runs),
        median(run.seconds for run in runs) if runs else None,
        median(run.tokens for run in runs) if runs else None,
        sum(run.tokens for run in runs),
        any(run.tokens_estimated for run in runs),
    )


def as_text(rows: Sequence[Row]) -> str:
    quality, cost = [], []
    for row in rows:
        names = ["none" if row.model == GENERATOR else row.model, row.condition]
        rate = ["pending"] * 2
        if row.interval:
            rate = [f"{row.rate:.0%}", f"{row.interval[0]:.0%} to {row.interval[1]:.0%}"]
        quality.append([*names, *map(str, row.tasks.values()), *rate])
        spent = ["pending"] * 3
        if row.runs:
            about = "about " * row.tokens_estimated
            spent = [f"{row.median_seconds:.1f}", f"{about}{row.median_tokens:,.0f}", f"{about}{row.tokens:,}"]
        cost.append([*names, str(row.runs), *spent])
    return (
        f"Tests that earned credit\n\n{table(['model', 'condition', *TASKS, 'rate', '95% interval'], quality)}\n"
        f"Cost\n\n{table(['model', 'condition', 'runs', 'median seconds', 'median tokens', 'all tokens'], cost)}"
    )


def as_json(rows: Sequence[Row]) -> str:
    return json.dumps({"version": VERSION, "rows": list(map(asdict, rows))}, indent=1) + "\n"
