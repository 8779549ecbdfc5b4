"""Dataset quality metrics, exact and approximate."""
