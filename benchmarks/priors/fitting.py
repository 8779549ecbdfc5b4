"""Hierarchical logistic regression: each model's coefficients are shrunk towards its parent's."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, sparse
from scipy.special import expit

from detectors.numerics.arrays import Floats
from detectors.priors import (
    INTERCEPT,
    MAX_FEATURE_VALUE,
    Coefficient,
    CoefficientTable,
    apply_table,
    get_coefficient,
)

# The prior standard deviation of a coefficient around its parent's, in log-odds, for an intercept
# or an indicator. It is smaller for a feature that varies more than an indicator can.
PRIOR_DEVIATION, MAX_INDICATOR_DEVIATION = 1.5, 0.5
# One dataset counts as at most this many independent errors of one model.
MAX_ERROR_WEIGHT = 50
# Where labels omit errors, the odds of a listed error are assumed to be lower by these log-odds.
INCOMPLETE_LABEL_OFFSET = 1
# The direction of each feature is known, so it keeps this fraction of a typical effect.
MIN_EFFECT = 0.2
# A feature with this prefix is already a log-odds ratio, so its weight stays at 1.
OFFSET_PREFIX, OFFSET_PRECISION = "offset_", 1e5
FEATURE_PREFIX = "feature:"


def expand_features(examples: pd.DataFrame) -> pd.DataFrame:
    """Return `examples` with a column for `model` and each feature in the JSON `features`."""
    records = pd.DataFrame(map(json.loads, examples["features"]), index=examples.index)
    features = records.drop(columns="model").astype(float).add_prefix(FEATURE_PREFIX)
    return examples.assign(model=records["model"]).join(features)


def compute_weights(examples: pd.DataFrame) -> pd.Series:
    """Return a weight for each of `examples`, such that repetition adds little information.

    The n findings of a family mostly share one cause, and count as the square root of n.
    """
    family_sizes = examples.groupby(["dataset", "model", "family"])["is_error"].transform("size")
    weights = family_sizes**-0.5
    is_error = examples["is_error"].astype(float)
    error_weights = (weights * is_error).groupby([examples["dataset"], examples["model"]])
    scaled: pd.Series = weights / (error_weights.transform("sum") / MAX_ERROR_WEIGHT).clip(lower=1)
    return scaled


def _iter_models(examples: pd.DataFrame) -> Iterator[tuple[str, np.ndarray, dict[str, Floats]]]:
    """Yield each model in `examples`, the positions of its rows, and its features."""
    columns = examples.filter(like=FEATURE_PREFIX).rename(
        columns=lambda name: name.removeprefix(FEATURE_PREFIX)
    )
    for model, positions in examples.groupby("model").indices.items():
        features = columns.iloc[positions].dropna(axis="columns", how="all")
        yield (
            str(model),
            np.asarray(positions),
            {str(name): features[name].to_numpy() for name in features},
        )


def _list_ancestors(model: str) -> list[str]:
    """Return `model` and each dotted prefix of it, longest first."""
    return [model, *_list_ancestors(model.rpartition(".")[0])] if model else []


def fit_table(examples: pd.DataFrame) -> CoefficientTable:
    """Return the maximum a posteriori coefficients for `examples`, which `expand_features` made."""
    ranges: dict[tuple[str, str], tuple[float, float]] = {}
    columns: dict[tuple[str, str], tuple[np.ndarray, Floats]] = {}
    for model, positions, features in _iter_models(examples):
        for name, values in {INTERCEPT: np.ones(len(positions)), **features}.items():
            columns[model, name] = positions, np.nan_to_num(values)
            # The range is shared by the whole detector, since one model may have few examples.
            key = model.partition(".")[0], name
            low, high = ranges.get(key, (0, 1))
            # An offset needs no fitted slope, so it may lower a score without limit.
            low = -MAX_FEATURE_VALUE if name.startswith(OFFSET_PREFIX) else low
            ranges[key] = min(low, np.nanmin(values)), max(high, np.nanmax(values))
    keys = sorted({(node, name) for model, name in columns for node in _list_ancestors(model)})
    empty = np.empty(0, dtype=int), np.empty(0)
    design = sparse.csr_array(
        sparse.hstack([_build_column(*columns.get(key, empty), len(examples)) for key in keys])
    )
    weights = _minimize_loss(keys, design, examples)
    return {
        (model, name): Coefficient(weight, *ranges[model.partition(".")[0], name])
        for (model, name), weight in zip(keys, weights, strict=True)
    }


def _build_column(rows: np.ndarray, values: Floats, row_count: int) -> sparse.csc_array:
    return sparse.csc_array((values.astype(float), rows, [0, len(rows)]), (row_count, 1))


def _minimize_loss(
    keys: list[tuple[str, str]], design: sparse.csr_array, examples: pd.DataFrame
) -> Floats:
    """Return a coefficient for each of `keys`. It keeps the sign of the feature's default."""
    labels, weights = examples["is_error"].to_numpy(float), compute_weights(examples).to_numpy()
    offsets = np.where(examples["is_complete"], 0, -INCOMPLETE_LABEL_OFFSET)
    indices = {key: index for index, key in enumerate(keys)}
    defaults = np.array([get_coefficient({}, "", name).weight for _, name in keys], dtype=float)
    # `differences @ x - targets` is each coefficient minus its parent's, or minus its default.
    differences, targets = np.eye(len(keys)), defaults.copy()
    for index, (model, name) in enumerate(keys):
        if parent := model.rpartition(".")[0]:
            differences[index, indices[parent, name]], targets[index] = -1, 0
    column_names = np.array([name for _, name in keys])
    spreads = {name: design[:, column_names == name].data.std() for name in set(column_names)}
    ratios = np.array([spreads[name] for name in column_names]) / MAX_INDICATOR_DEVIATION
    precisions = (np.maximum(ratios, 1) / PRIOR_DEVIATION) ** 2
    precisions[np.char.startswith(column_names, OFFSET_PREFIX)] = OFFSET_PRECISION
    # Scaling by the diagonal of the Hessian lets L-BFGS converge in few iterations.
    scales = (design.power(2).T @ weights / 8 + precisions) ** -0.5

    def compute_loss(scaled: Floats) -> tuple[float, Floats]:
        log_odds = design @ (scaled * scales) + offsets
        deviations = differences @ (scaled * scales) - targets
        loss = weights @ (np.logaddexp(0, log_odds) - labels * log_odds)
        gradient = design.T @ (weights * (expit(log_odds) - labels))
        gradient += differences.T @ (precisions * deviations)
        return loss + precisions @ deviations**2 / 2, gradient * scales

    limits = defaults * MIN_EFFECT / np.maximum(ratios, 1) / scales
    bounds = optimize.Bounds(
        np.where(defaults > 0, limits, -np.inf), np.where(defaults < 0, limits, np.inf)
    )
    result = optimize.minimize(
        compute_loss, defaults / scales, jac=True, method="L-BFGS-B", bounds=bounds
    )
    return np.asarray(result.x * scales)


def predict_scores(table: CoefficientTable, examples: pd.DataFrame) -> Floats:
    """Return the score that `table` gives each of `examples`."""
    scores = np.zeros(len(examples))
    for model, positions, features in _iter_models(examples):
        scores[positions] = apply_table(table, model, features)
    return scores


def write_table(table: CoefficientTable, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["model", "feature", *Coefficient._fields])
        for key, coefficient in sorted(table.items()):
            writer.writerow([*key, *(f"{round(number, 2) + 0.0:g}" for number in coefficient)])
