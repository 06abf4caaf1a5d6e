"""Imports, inheritance, names and types, with models of well-known libraries."""
