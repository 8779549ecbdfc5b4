"""The review queue and its filters."""
