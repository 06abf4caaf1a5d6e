"""Mistakes that the user can mend."""

from collections.abc import Iterable


class UsageError(Exception):
    """Shown as one line, with exit status 2."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, list(choices), n=1, cutoff=cutoff)), None)
