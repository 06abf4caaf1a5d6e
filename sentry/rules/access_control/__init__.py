"""The class `access_control`: its kinds, and the questions that only they ask."""

from sentry.rules.access_control import kinds

__all__ = ["kinds"]
