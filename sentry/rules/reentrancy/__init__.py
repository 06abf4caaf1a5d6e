"""The class `reentrancy`: its kinds, and the questions that only they ask."""

from sentry.rules.reentrancy import kinds

__all__ = ["kinds"]
