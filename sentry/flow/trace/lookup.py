"""Indexes over masks, so that a question about pairs of events does not have to try every pair."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from sentry.flow.trace.events import Event

E = TypeVar("E", bound=Event)
K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


def masks_by(pairs: Iterable[tuple[K, int]]) -> dict[K, int]:
    """The union of the masks under each key."""
    masks: dict[K, int] = {}
    for key, mask in pairs:
        masks[key] = masks[key] | mask if key in masks else mask
    return masks


def grouped(pairs: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


class Lookup(Generic[T]):
    """Finds the items whose mask meets a given one. Each entry is an item, its mask and the bit of its event."""

    def __init__(self, entries: Iterable[tuple[T, int, int]]) -> None:
        kept = [entry for entry in entries if entry[1]]
        self._items = [entry[0] for entry in kept]
        # A binary tree in an array: node n holds the union of nodes 2n and 2n + 1, and the leaves are the items.
        leaves = self._leaves = 1 << max(len(kept) - 1, 0).bit_length()
        self._masks, self._bits = masks, bits = [0] * (2 * leaves), [0] * (2 * leaves)
        for node, (_, mask, bit) in enumerate(kept, leaves):
            masks[node], bits[node] = mask, bit
        for node in range(leaves - 1, 0, -1):
            masks[node] = masks[2 * node] | masks[2 * node + 1]
            bits[node] = bits[2 * node] | bits[2 * node + 1]

    def meeting(self, mask: int, within: int = -1) -> Iterator[T]:
        """In the order of the entries, and only those whose event is `within`."""
        pending = [1]
        while pending:
            node = pending.pop()
            if self._masks[node] & mask and self._bits[node] & within:
                if node >= self._leaves:
                    yield self._items[node - self._leaves]
                else:
                    pending += 2 * node + 1, 2 * node

    def first(self, mask: int, within: int = -1) -> T | None:
        return next(self.meeting(mask, within), None)


def by_deps(events: Iterable[E]) -> Lookup[E]:
    """Finds the events that something feeds."""
    return Lookup((event, event.deps, event.bit) for event in events)
