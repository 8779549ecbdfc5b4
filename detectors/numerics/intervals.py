"""Confidence intervals for proportions."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def compute_wilson_interval(
    success_count: ArrayLike, trial_count: ArrayLike, z: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the lower and upper Wilson score bounds (Wilson, 1927), `z` standard errors wide.

    The arguments broadcast. Where `trial_count` is 0, the bounds are 0 and 1.
    """
    successes, z = np.asarray(success_count, dtype=float), np.asarray(z, dtype=float)
    trials = np.maximum(np.asarray(trial_count, dtype=float), 1e-9)
    center = successes + z * z / 2
    margin = z * np.sqrt(np.maximum(successes * (trials - successes) / trials, 0) + z * z / 4)
    scale = trials + z * z
    return np.clip((center - margin) / scale, 0, 1), np.clip((center + margin) / scale, 0, 1)
