"""Triage and exploration by a model, inside a budget. Only `client` and `forms` import dspy."""
