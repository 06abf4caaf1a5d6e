"""Measure a model, a mode or a budget on contracts whose bugs are known. No audit imports this."""
