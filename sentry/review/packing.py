"""How much goes into one call."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from sentry.review.budget import Limits

T = TypeVar("T")

# In estimated tokens. A model attends better to a short prompt, so a call grows only to make the work fit.
_USUAL_CALL, _LARGEST_CALL = 16_000, 64_000


def call_size(total: int, limits: Limits) -> int:
    """For `total` tokens of work. Half as much again allows for calls that the next file does not fit in.

    The session cuts a call down if the tokens that are left do not cover it.
    """
    size = max(_USUAL_CALL, 3 * total // (2 * limits.calls)) if limits.calls else _USUAL_CALL
    return min(size, _LARGEST_CALL)


def packed(groups: Iterable[list[T]], size: Callable[[list[T]], int], room: int, mix: bool) -> Iterator[list[T]]:
    """In order. A group is split only if it fills a call alone, and shares one with others only with `mix`."""
    call: list[T] = []
    for group in groups:
        if call and (not mix or size(call + group) > room):
            yield call
            call = []
        for item in group:
            if call and size([*call, item]) > room:
                yield call
                call = []
            call.append(item)
    if call:
        yield call
