"""Formal contexts, concept mining and the lattice."""
