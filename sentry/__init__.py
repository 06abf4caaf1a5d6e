"""A Solidity security check that needs no compiler."""

__version__ = "0.3.0"
