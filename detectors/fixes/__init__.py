"""Application, comparison and serialization of fixes."""
