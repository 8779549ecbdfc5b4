"""The documented import path of `Sampling`. The metrics themselves are in `detectors.quality`."""
