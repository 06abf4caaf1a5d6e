"""The class `secrets`: its kinds, and the questions that only they ask."""

from sentry.rules.secrets import kinds

__all__ = ["kinds"]
