"""Outlier scores, which decide between values that contradict each other."""

import numpy as np

from detectors.numerics.arrays import Floats
from detectors.thresholds import EPSILON, RARE_FRACTION


def compute_surprise(values: Floats, population: Floats) -> Floats:
    """Return how far each of `values` lies outside the bulk of `population`, as log-odds.

    A value within the bulk scores 0, since a population mixes small and large entities.
    """
    low, high = np.quantile(population, [RARE_FRACTION / 2, 1 - RARE_FRACTION / 2])
    distances = np.maximum(np.maximum(low - values, values - high), 0)
    surprises: Floats = 2 * np.log1p((3 * distances / max(high - low, EPSILON)) ** 2)
    return surprises
