"""The Django app: projects, people, verdicts and rules around the `detectors` library."""
