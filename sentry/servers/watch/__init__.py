"""Audit again on every save."""
