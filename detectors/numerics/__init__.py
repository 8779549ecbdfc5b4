"""Array types, sparse matrices, hashes and confidence intervals."""
