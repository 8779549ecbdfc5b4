"""Scheduling of detection runs."""
