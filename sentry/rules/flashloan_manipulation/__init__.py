"""The class `flashloan_manipulation`: its kinds, and the questions that only they ask."""

from sentry.rules.flashloan_manipulation import kinds

__all__ = ["kinds"]
