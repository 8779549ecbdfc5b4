"""Prior scores: one logistic model, whose table of coefficients turns features into probabilities.

A check names its model with a dotted path that starts with its detector, such as
`values.format.width`, and emits features on a log-odds scale. `python -m benchmarks.priors fit`
writes the table. A model that the table lacks inherits the coefficients of its nearest ancestor.
"""

import csv
import os
import zlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from detectors.numerics.arrays import Floats
from detectors.thresholds import NEARLY_ALL_FRACTION, RARE_FRACTION

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TABLE_PATH = Path(__file__).with_name("priors.csv")
INTERCEPT = "intercept"
# A feature with this prefix counts against an error. Every other feature counts for one.
BENIGN_PREFIX = "benign_"
# Infinite log-odds are clipped to this magnitude, at which a probability rounds to 0 or 1.
MAX_FEATURE_VALUE = 40


class Coefficient(NamedTuple):
    """A feature's `weight`, and the range that the fit observed, to which values are clipped."""

    weight: float
    minimum: float = -MAX_FEATURE_VALUE
    maximum: float = MAX_FEATURE_VALUE


type CoefficientTable = dict[tuple[str, str], Coefficient]


def get_table_path() -> Path:
    return Path(os.environ.get("TRIPLESIFT_PRIORS") or DEFAULT_TABLE_PATH)


def get_checksum() -> int:
    """Return a checksum of the table in use, for the keys of caches that contain scores."""
    return zlib.crc32(get_table_path().read_bytes())


@cache
def load_table(path: Path) -> CoefficientTable:
    """Read the CSV file at `path` into a mapping from (model, feature) to its coefficient."""
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return {(model, name): Coefficient(*map(float, numbers)) for model, name, *numbers in rows}


def get_coefficient(table: CoefficientTable, model: str, feature: str) -> Coefficient:
    """Return the row of `table` for `feature` in `model` or its nearest ancestor, or a default."""
    if model:
        return table.get((model, feature)) or get_coefficient(
            table, model.rpartition(".")[0], feature
        )
    return Coefficient(-1 if feature.startswith(BENIGN_PREFIX) else int(feature != INTERCEPT))


def apply_table(table: CoefficientTable, model: str, features: dict[str, Any]) -> Floats:
    """Return the probabilities that `model` gives `features`. A NaN feature has no effect."""
    log_odds = np.zeros(())
    for name, values in {INTERCEPT: 1, **features}.items():
        weight, minimum, maximum = get_coefficient(table, model, name)
        clipped = np.clip(np.asarray(values, dtype=float), minimum, maximum)
        log_odds = log_odds + weight * np.nan_to_num(clipped)
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def compute_scores(model: str, /, **features: Any) -> Floats:
    """Return the prior scores of `features`, which are scalars or arrays of one length."""
    return apply_table(load_table(get_table_path()), model, features)


def add_scores(rows: pd.DataFrame, model: str, /, **features: Any) -> pd.DataFrame:
    """Return `rows` with the columns `score` and `features`, the JSON object that the fit reads.

    Each of `features` is a scalar, or has one value for each of `rows`, in their order.
    """
    clipped = {
        name: np.asarray(values, dtype=float).clip(-MAX_FEATURE_VALUE, MAX_FEATURE_VALUE)
        for name, values in features.items()
    }
    records = rows[[]].assign(model=model, **clipped)
    lines = records.to_json(orient="records", lines=True, double_precision=4).split()
    return rows.assign(score=compute_scores(model, **clipped), features=lines)


def compute_log_odds(count: Any, total: Any) -> Any:
    """Return the log-odds of `count` successes in `total` trials, with Laplace smoothing."""
    return np.log((count + 1) / (total - count + 1))


def compute_consistency(count: Any, total: Any) -> Any:
    """Return the feature for a regularity that `count` of `total` cases follow: 0 at 95%."""
    return compute_log_odds(count, total) - np.log(NEARLY_ALL_FRACTION / RARE_FRACTION)
