"""Small numbers that stand for expressions. Two expressions have one key only if they are the same."""

from collections.abc import Hashable
from itertools import count


class _Keys(dict[tuple[Hashable, ...], int]):
    def __missing__(self, expression: tuple[Hashable, ...]) -> int:
        return self.setdefault(expression, next(_unused))


_unused = count(1)
KEYS = _Keys()  # an expression is its operator, its data and the keys of its operands


def forget_keys() -> None:
    """For when no trace is left. Constants and the like stay, since modules keep such values."""
    plain = [(each, key) for each, key in KEYS.items() if not each[2:] and isinstance(each[1], int | str | None)]
    KEYS.clear()
    KEYS.update(plain)
