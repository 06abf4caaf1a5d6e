"""The class `unchecked_external_call`: its kinds, and the questions that only they ask."""

from sentry.rules.unchecked_external_call import kinds

__all__ = ["kinds"]
