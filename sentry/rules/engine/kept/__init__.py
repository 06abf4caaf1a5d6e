"""Findings that are kept from one version of a project to the next."""
