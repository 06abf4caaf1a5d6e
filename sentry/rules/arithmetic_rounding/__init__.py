"""The class `arithmetic_rounding`: its kinds, and the questions that only they ask."""

from sentry.rules.arithmetic_rounding import kinds

__all__ = ["kinds"]
