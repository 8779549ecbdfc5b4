"""Submission and undo of verdicts, and the status derived from them."""
