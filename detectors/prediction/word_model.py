"""A robust additive model of a number from the words of a name.

On a logarithmic scale each word is a factor. The model is a ridge regression with Student's t
errors, fitted by iteratively reweighted least squares.
"""

import numpy as np
import pandas as pd
from scipy import linalg

from detectors.numerics.arrays import Floats, Matrix, build_sparse_matrix
from detectors.prediction.surprises import RESOLUTION

# The fit is cubic in this number, so rarer words count as unknown.
VOCABULARY_SIZE, SCREENING_VOCABULARY_SIZE = 600, 150
ITERATION_COUNT = 8
# The model is fitted on this many names, and applied to the others.
TRAINING_SIZE = 3000
# The prior standard deviation of the coefficient of two adjacent words. That of one word is 1.
PAIR_SCALE = 0.1


def _build_design(words: pd.DataFrame, pivot: str, size: int) -> tuple[Matrix, Floats]:
    """Return the `size` most frequent words and word pairs, and the others' variance.

    `words` has each name's rows together and in order. Words from `pivot` on count negatively.
    """
    row_indices, codes = pd.factorize(words["s"])[0], pd.factorize(words["word"])[0]
    signs = 1 - 2 * (words["word"] == pivot).groupby(row_indices).cummax().to_numpy()
    is_pair = row_indices[1:] == row_indices[:-1]
    word_count = codes.max() + 1
    pair_codes = pd.factorize((codes[:-1] * word_count + codes[1:])[is_pair])[0]
    columns = np.concatenate([codes, word_count + pair_codes])
    matrix = build_sparse_matrix(
        np.concatenate([row_indices, row_indices[1:][is_pair]]),
        columns,
        (int(row_indices[-1]) + 1, int(columns.max()) + 1),
        np.concatenate([signs, PAIR_SCALE * signs[1:][is_pair]]),
    ).astype(float)
    frequencies = np.bincount(matrix[:TRAINING_SIZE].indices)
    frequent = np.argsort(-frequencies, kind="stable")[:size]
    known = matrix[:, frequent[frequencies[frequent] > 1]]
    return known, (matrix.power(2).sum(axis=1) - known.power(2).sum(axis=1)).clip(0)


def estimate_error(words: pd.DataFrame, pivot: str, targets: Floats) -> float:
    """Return the mean error of a small, quick model, relative to that of predicting zero."""
    residuals, _ = _fit_model(*_build_design(words, pivot, SCREENING_VOCABULARY_SIZE), targets, 2)
    return float(np.abs(residuals).mean() / np.abs(targets).mean())


def compute_held_out_errors(
    words: pd.DataFrame, pivot: str, targets: Floats
) -> tuple[Floats, Floats]:
    """Return the residual of each of `targets` with it held out, and its expected magnitude."""
    return _fit_model(*_build_design(words, pivot, VOCABULARY_SIZE), targets, ITERATION_COUNT)


def _fit_model(
    design: Matrix, unknown_variances: Floats, targets: Floats, iteration_count: int
) -> tuple[Floats, Floats]:
    training, training_targets = design[:TRAINING_SIZE], targets[:TRAINING_SIZE]
    noise, residuals = 1.0, np.zeros(len(training_targets))
    for _ in range(iteration_count):
        weights = 1 / (noise + unknown_variances[:TRAINING_SIZE] + residuals**2)
        weighted = training.T.multiply(weights).tocsr()
        precision = np.eye(design.shape[1]) + (weighted @ training).toarray()
        factor = linalg.cho_factor(precision)
        coefficients = linalg.cho_solve(factor, weighted @ training_targets)
        residuals = training_targets - training @ coefficients
        # The noise shrinks by steps, so that gross errors lose their weight before small ones.
        noise = max(np.median(np.abs(residuals)), RESOLUTION) ** 2
    covariance = linalg.cho_solve(factor, np.eye(design.shape[1]))
    blocks = (design[i : i + TRAINING_SIZE] for i in range(0, len(targets), TRAINING_SIZE))
    variances = np.concatenate([block.multiply(block @ covariance).sum(axis=1) for block in blocks])
    # Dividing by one minus the leverage removes a training row's influence on its own prediction.
    remainders = 1 - variances * np.pad(weights, (0, len(targets) - len(weights)))
    return (
        (targets - design @ coefficients) / remainders,
        np.sqrt(noise + unknown_variances + variances / remainders),
    )
