"""Walks over relations such as "imports" or "calls"."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def closure(start: set[T], neighbours: Callable[[T], Iterable[T]]) -> set[T]:
    reached, pending = set(start), list(start)
    while pending:
        new = set(neighbours(pending.pop())) - reached
        reached |= new
        pending += new
    return reached
