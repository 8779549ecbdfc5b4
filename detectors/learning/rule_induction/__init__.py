"""Rules induced from verdicts."""
