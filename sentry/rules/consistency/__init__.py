"""The project contradicts itself. Each finding shows the code that sets the habit, and the code that breaks it."""

from sentry.rules.consistency import conditions, controls, discards, halves, order, slips, standards, steps, variables

__all__ = ["conditions", "controls", "discards", "halves", "order", "slips", "standards", "steps", "variables"]
