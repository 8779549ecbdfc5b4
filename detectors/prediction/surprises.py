"""The output of a model, and the measure of surprise that all models share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from detectors.numerics.arrays import Floats

# A model needs this many predictions before its error rate says anything.
MIN_PREDICTION_COUNT = 20
# The error rate at which one of a model's errors is as likely the data's fault as the model's.
NEUTRAL_ERROR_RATE = 0.025
# About this fraction of any property's values is odd and yet correct.
ODDITY_RATE = 0.005
# From this tail up, a value is within its property's normal variation.
MAX_TAIL = 0.3
# Errors below this fraction of a property's spread are rounding, even where a model is exact.
RESOLUTION = 0.01
FACT_COLUMNS = ["s", "p", "o"]


@dataclass(frozen=True)
class Surprises:
    """The facts that the model `name` did not predict.

    `rows` has the columns s, p, o and `tail`, the fraction of the model's predictions that miss by
    about as much. `features` has the other inputs of the prior score. `explain` takes some of
    `rows`, and adds the `message` and any other column of a reason. `confirmed` has the facts
    that the model predicted precisely, which weakens the other models' surprise at them.
    """

    name: str
    rows: pd.DataFrame
    features: Mapping[str, Any]
    explain: Callable[[pd.DataFrame], pd.DataFrame]
    confirmed: pd.DataFrame | None = None


def compute_tails(groups: Any, ratios: Floats) -> Floats:
    """Return, for each of `ratios`, the fraction of its group that is comparably extreme.

    A ratio is a prediction's error in units of the usual error. The comparison reaches down to its
    square root, so the end of a long, continuous tail has much company and an isolated error none.
    """
    codes = pd.factorize(groups)[0]
    magnitudes = np.log(np.maximum(ratios, 1))
    # One sorted array serves all groups, each shifted into a range of its own.
    stride = magnitudes.max(initial=0) + 1
    ordered = np.sort(codes * stride + magnitudes)
    sizes = np.bincount(codes)
    starts = np.searchsorted(ordered, codes * stride + magnitudes / 2)
    tails: Floats = (np.cumsum(sizes)[codes] - starts) / sizes[codes]
    return tails
