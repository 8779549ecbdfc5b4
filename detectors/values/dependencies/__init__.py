"""Functional dependencies and truth discovery."""
