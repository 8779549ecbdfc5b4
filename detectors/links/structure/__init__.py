"""Cycles, missing inverses and self-loops."""
