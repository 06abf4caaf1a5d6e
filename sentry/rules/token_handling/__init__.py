"""The class `token_handling`: its kinds, and the questions that only they ask."""

from sentry.rules.token_handling import kinds

__all__ = ["kinds"]
