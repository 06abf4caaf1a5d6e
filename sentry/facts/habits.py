"""Habits: what sibling functions have in common. The project says by them what it intends."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from sentry.flow.trace.lookup import grouped

Sibling = TypeVar("Sibling")
Practice = TypeVar("Practice", bound=Hashable)
FEWEST_KEEPERS = 2  # one function's ways are no habit


class Habit(Generic[Sibling, Practice]):
    def __init__(self, practice: Practice, keepers: list[Sibling], breakers: int) -> None:
        self.practice, self.keepers, self.breakers = practice, keepers, breakers


def habits(
    siblings: Sequence[Sibling], practices: Callable[[Sibling], Iterable[Practice]], *, most_breakers: int = 0
) -> list[Habit[Sibling, Practice]]:
    """The practices that at least two of the siblings keep, and at least half, and all but `most_breakers`."""
    kept = grouped((practice, sibling) for sibling in siblings for practice in practices(sibling))
    found = (Habit(practice, keepers, len(siblings) - len(keepers)) for practice, keepers in kept.items())
    return [
        each
        for each in found
        if len(each.keepers) >= max(FEWEST_KEEPERS, each.breakers) and each.breakers <= most_breakers
    ]
