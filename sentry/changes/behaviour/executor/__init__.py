"""Runs one entry point of one version on symbols, exactly or not at all."""
