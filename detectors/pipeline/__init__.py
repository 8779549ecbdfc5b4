"""One run of the detectors over a snapshot, and its stored results."""
