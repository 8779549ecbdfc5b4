"""Candidates, their features, and the models that score them."""
