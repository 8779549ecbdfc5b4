"""Imports, fixes and versions of a project's graph."""
