"""The class `oracle_integrity`: its kinds, and the questions that only they ask."""

from sentry.rules.oracle_integrity import kinds

__all__ = ["kinds"]
