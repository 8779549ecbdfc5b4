"""Queries on findings, and their synchronization with a run."""
