"""DBSCAN (Ester et al., 1996) on many one-dimensional series at once."""

import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN

from detectors.numerics.arrays import Ints
from detectors.thresholds import EPSILON

NOISE = -1
# scikit-learn takes one integer MinPts, so each series' own is expressed through the weights.
_UNIT_WEIGHT = 1000


def find_clusters(points: pd.DataFrame) -> Ints:
    """Return the cluster of each of `points`, or NOISE.

    `points` has the columns series, position, weight and min_points. Positions are in units of
    the series' eps. Series are placed on a second axis, more than eps apart, because thousands of
    separate calls would cost far more than the clustering itself.
    """
    if points.empty:
        return np.zeros(0, dtype=int)
    coordinates = np.column_stack([points["series"] * 2.0, points["position"]])
    # Rejections halve `min_points`, which underflows to 0. At 1, every point is a core point.
    weights = points["weight"] * _UNIT_WEIGHT / points["min_points"].clip(lower=1) + EPSILON
    model = DBSCAN(eps=1, min_samples=_UNIT_WEIGHT, algorithm="kd_tree")
    return np.asarray(model.fit_predict(coordinates, sample_weight=weights.to_numpy()))
