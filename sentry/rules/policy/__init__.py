"""The rules that a team states in its settings."""
