"""Bloom filters, reservoir sampling and random walks."""
