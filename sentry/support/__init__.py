"""Plumbing that knows nothing of Solidity."""
