"""Repair by example: induce a transformation from corrections, and suggest it on other findings."""
