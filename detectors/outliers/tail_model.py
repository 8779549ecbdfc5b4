"""Features of the values that lie beyond the clusters of its series."""

from dataclasses import dataclass

import numpy as np

from detectors.numerics.arrays import Floats
from detectors.thresholds import EPSILON, MIN_EXAMPLE_COUNT, RARE_FRACTION

# The smallest decay of a tail, in units of the series' spread.
MIN_DECAY = 0.05
TAIL_FEATURES = ["gap", "gap_surprise", "distance_surprise"]


@dataclass(frozen=True)
class ExponentialTail:
    """A tail in which `weight` values are expected beyond `edge`, at a mean distance `decay`."""

    edge: float
    decay: float
    weight: float

    @classmethod
    def fit(cls, values: Floats, weights: Floats) -> ExponentialTail:
        """Return the upper tail of the normal, scaled `values`, which are ascending."""
        depths, weights = values[-1] - values[::-1], weights[::-1]
        total = float(weights.sum())
        tail_weight = min(max(MIN_EXAMPLE_COUNT, RARE_FRACTION / 2 * total), total / 2)
        end = int(np.searchsorted(weights.cumsum(), tail_weight)) + 1
        mean_excess = np.average(depths[:end][-1] - depths[:end], weights=weights[:end] + EPSILON)
        # On a coarse scale, such as integers, the next step is not a gap.
        step = depths[1] if len(depths) > 1 else 1.0
        decay = max(float(mean_excess), min(step, 1.0) / 3, MIN_DECAY)
        return cls(values[-1], decay, max(weights[depths <= decay].sum(), 1))

    def compute_features(self, values: Floats) -> Floats:
        """Return a row for each of the scaled `values` beyond the edge, with `TAIL_FEATURES`.

        A heavy tail continues in small steps, so the widest gap before a value counts, both as it
        is and as its surprise under this model. Past a sharp edge, the whole distance does. Real
        tails are mixtures, so each is on a logarithmic scale.
        """
        steps, indices = np.unique(values, return_inverse=True)
        gaps = np.diff(steps, prepend=self.edge)
        # Earlier gaps show how sparse the tail has already become.
        decay = np.maximum(self.decay, (steps - gaps - self.edge) / (np.arange(len(steps)) + 1))
        expected = np.maximum(self.weight * np.exp((self.edge + gaps - steps) / self.decay), 1)
        by_gap = gaps / decay - np.log(expected)
        by_distance = (steps - self.edge) / self.decay - np.log(self.weight)
        features = np.maximum.accumulate(np.column_stack([gaps, by_gap, by_distance]))
        return np.asarray(np.log1p(features.clip(min=0))[indices], dtype=np.float64)
