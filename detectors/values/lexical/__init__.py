"""Checks of a single value."""
