"""How much work a comparison may take. Work is counted and not timed, so that a verdict is the same in every run."""

from __future__ import annotations

# A unit is about a microsecond on an ordinary core.
FOR_AN_ENTRY = 3_000_000
FOR_A_CHANGE = 10_000_000
FOR_KNOWN_EDITS = 1_500_000  # after which an entry point is run only if it reaches an edit that has no example yet
FOR_REGRESSIONS_IN_A_FILE = 2_500_000
FOR_A_SAVE = 500_000  # in the editor and in watch, where someone waits: for verdicts, and as much for regressions


class Budget:
    def __init__(self, units: int, within: Budget | None = None) -> None:
        self.left, self._within = units, within
        self.for_a_question: int = within.for_a_question if within else units // 8  # the most that the solver gets

    @property
    def is_spent(self) -> bool:
        return self.left <= 0 or bool(self._within and self._within.is_spent)

    def _spend(self, units: int) -> None:
        self.left -= units
        if self._within:
            self._within._spend(units)

    def executed(self, steps: int) -> None:
        self._spend(10 * steps)

    def searched(self, work: int) -> None:
        self._spend(2 * work)

    def solved(self, work: int) -> None:
        self._spend(15_000 + work)
