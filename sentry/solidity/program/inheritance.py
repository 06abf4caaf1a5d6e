"""C3 linearisation, as the compiler orders bases."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def merge(orders: Sequence[Sequence[T]]) -> list[T]:
    """Keep every order. Where they conflict the code would not compile, so the first head wins."""
    queues = [list(reversed(order)) for order in orders if order]
    in_tails = Counter(item for queue in queues for item in queue[:-1])
    merged: dict[T, None] = {}
    while queues:
        chosen = next((queue[-1] for queue in queues if not in_tails[queue[-1]]), queues[0][-1])
        merged[chosen] = None
        for queue in queues:
            while queue and queue[-1] in merged:
                queue.pop()
                if queue:
                    in_tails[queue[-1]] -= 1
        queues = [queue for queue in queues if queue]
    return list(merged)
