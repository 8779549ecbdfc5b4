"""Feature groups of the link model."""
