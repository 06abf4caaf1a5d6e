"""Runs the rules, and turns their claims into ranked findings."""
