"""Regression tests and patches for findings, and the gate that judges them."""
