"""The class `denial_of_service`: its kinds, and the questions that only they ask."""

from sentry.rules.denial_of_service import kinds

__all__ = ["kinds"]
