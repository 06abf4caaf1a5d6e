"""A number leaves the range of its type."""

from sentry.rules.integer_overflow import kinds

__all__ = ["kinds"]
