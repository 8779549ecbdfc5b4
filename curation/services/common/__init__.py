"""Helpers that several services share."""
