"""A neural network that distinguishes the graph's links from each kind of negative sample.

One softmax over all kinds gives a likelihood ratio for each, so they can be mixed in any proportion
after training. Every row is scored by a network that trained on the other half of the rows.
"""

import math
import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from detectors.links.thread_pool import run_in_threads
from detectors.numerics.arrays import Floats, Ints
from detectors.numerics.sparse_rows import sample_at_most
from detectors.thresholds import CHUNK_SIZE, EPSILON

# The class of the graph's own links. The kinds of error are the classes from 1.
ASSERTED = 0
LAYER_SIZES = (128, 64)
BATCH_SIZE = 512
# A small training set is repeated until an epoch has this many batches.
MIN_BATCH_COUNT = 20
# The L2 penalty on a training set of one batch. A larger set needs far less of it.
L2_PENALTY, L2_DECAY = 60, 1.5
LEARNING_RATE = 0.005
PREDICATE_CODE_SIZE = 16


class KindClassifier:
    """Predicts `classes`, which range below `class_count`, from `features` and `predicates`."""

    def __init__(
        self,
        features: pd.DataFrame,
        predicates: Ints,
        classes: Ints,
        class_count: int,
        rng: np.random.Generator,
    ) -> None:
        self._features, self._predicates, self._classes = features, predicates, classes
        self._rng = rng
        # A random vector for each predicate lets the network learn rules specific to it.
        self._codes = rng.standard_normal((predicates.max() + 1, PREDICATE_CODE_SIZE), np.float32)
        self._halves = rng.integers(2, size=len(classes))
        self._class_weights = np.zeros((2, class_count))
        self._networks = [
            MLPClassifier(LAYER_SIZES, random_state=half, warm_start=True) for half in range(2)
        ]
        # Most features have heavy tails, which arcsinh compresses beyond the typical magnitude.
        sample = features.iloc[sample_at_most(rng, np.arange(len(classes)), CHUNK_SIZE)]
        self._scale = (sample[sample != 0].abs().median().fillna(1) / 2).to_numpy(np.float32)
        compressed = np.arcsinh(sample.to_numpy() / self._scale)
        self._mean, deviation = compressed.mean(axis=0), compressed.std(axis=0)
        # A feature that is constant in the sample is ignored.
        self._deviation = np.where(deviation > np.sqrt(EPSILON), deviation, np.inf)

    def fit(self, weights: Floats, sampling_rates: Floats, epoch_count: int) -> None:
        """Continue training on the rows with `weights`, at a linearly decaying learning rate.

        Each epoch draws the rows at their `sampling_rates`, and weights them by the inverse.
        """
        generators = self._rng.spawn(2)

        def fit_half(half: int) -> None:
            rows = np.flatnonzero(weights * (self._halves == half))
            classes, network = self._classes[rows], self._networks[half]
            self._class_weights[half] = np.bincount(
                classes, weights[rows], self._class_weights.shape[1]
            )
            # A small class is never subsampled: scikit-learn needs all classes in every call.
            is_small = np.bincount(classes)[classes] < BATCH_SIZE
            rates = np.where(is_small, 1, sampling_rates[rows])
            inputs = self._get_inputs(rows)
            for epoch in range(epoch_count):
                is_drawn = generators[half].random(len(rows)) < rates
                sample_weights = (weights[rows] / rates)[is_drawn].astype(np.float32)
                batch_size = min(BATCH_SIZE, len(sample_weights))
                network.set_params(
                    batch_size=batch_size,
                    max_iter=math.ceil(MIN_BATCH_COUNT * batch_size / len(sample_weights)),
                    learning_rate_init=LEARNING_RATE * (1 - epoch / epoch_count) ** 2,
                    alpha=L2_PENALTY * (batch_size / len(sample_weights)) ** L2_DECAY,
                ).fit(inputs[is_drawn], classes[is_drawn], sample_weights)

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            run_in_threads(fit_half, range(2))

    def predict_ratios(self, rows: Ints) -> Floats:
        """Return P(features | kind) / P(features | ASSERTED), for `rows` by kinds of error."""
        ratios = np.zeros((len(rows), self._class_weights.shape[1]), np.float32)

        def predict_half(half: int) -> None:
            network, held_out = self._networks[half], np.flatnonzero(self._halves[rows] != half)
            for start in range(0, len(held_out), CHUNK_SIZE):
                chunk = held_out[start : start + CHUNK_SIZE]
                probabilities = network.predict_proba(self._get_inputs(rows[chunk])) + EPSILON**2
                likelihoods = probabilities / self._class_weights[half, network.classes_]
                ratios[np.ix_(chunk, network.classes_)] = likelihoods / likelihoods[:, [ASSERTED]]

        run_in_threads(predict_half, range(2))
        return ratios[:, 1:]

    def _get_inputs(self, rows: Ints) -> Floats:
        inputs = np.arcsinh(self._features.iloc[rows].to_numpy() / self._scale)
        inputs -= self._mean
        inputs /= self._deviation
        return np.hstack([inputs, self._codes[self._predicates[rows]]], dtype=np.float32)
