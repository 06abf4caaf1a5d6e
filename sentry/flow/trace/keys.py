"""Small numbers that stand for expressions. Two expressions have one key only if they are the same."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import count

# An expression is its operator, its data and the keys of its operands.
KEYS: dict[tuple[Hashable, ...], int] = defaultdict(count(1).__next__)


def forget_keys() -> None:
    """For when no trace is left. Constants and the like stay, since modules keep such values."""
    plain = [(each, key) for each, key in KEYS.items() if not each[2:] and isinstance(each[1], int | str | None)]
    KEYS.clear()
    KEYS.update(plain)
