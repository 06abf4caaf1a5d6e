"""The class `insecure_randomness`: its kinds, and the questions that only they ask."""

from sentry.rules.insecure_randomness import kinds

__all__ = ["kinds"]
