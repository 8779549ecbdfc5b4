"""The probability that a curator accepts a suggestion, from the features of its cell."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from detectors.numerics.arrays import Floats
from detectors.numerics.incidence import select_within_budget
from detectors.numerics.sparse_rows import Columns

# The direction of each feature's effect. It also keeps the trees from inferring membership from
# held-out counts, which are slightly lower for members.
MONOTONIC_CONSTRAINTS = {
    **dict.fromkeys(("single", "pair", "votes", "worded", "pooled", "converse", "members"), 1),
    **dict.fromkeys(("in_values", "in_text", "in_lead", "early", "named", "vacant"), 1),
    **dict.fromkeys(("in_lead_rate", "in_text_rate", "named_rate"), 1),
    **dict.fromkeys(("excluded", "contradicted", "one_of"), -1),
    "categories": 0,
}
# With fewer members or non-members to train on, the rules' confidence bounds rank better.
MIN_CELL_COUNT = 1_000
# The limit on the cells that the model trains on, and on those that it ranks.
MAX_CELL_COUNT = 100_000


def estimate_membership_rate(cells: pd.DataFrame) -> Floats:
    """Return a conservative estimate of the membership rate among cells with equal features."""
    member_count = int(cells["member"].sum())
    is_learnable = min(member_count, len(cells) - member_count) >= MIN_CELL_COUNT
    rate = _estimate_from_model(cells) if is_learnable else _estimate_from_bounds(cells)
    # The model generalizes from other categories, so it is capped by this category's counts.
    counted_rate = cells[["pair", "pooled", "in_lead_rate", "in_text_rate", "named_rate"]].max(
        axis=1
    )
    rate = np.minimum(rate, np.sqrt(counted_rate.to_numpy(float)))
    # A pseudocount of one non-member, which discounts small categories.
    other_count = cells["members"].to_numpy() + 0.5
    smoothed_rate: Floats = rate * other_count / (other_count + 1)
    return smoothed_rate


def _estimate_from_bounds(cells: pd.DataFrame) -> Floats:
    rule_confidence = cells[["pair", "pooled"]].max(axis=1)
    miss_probability = (1 - rule_confidence) * (1 - cells["named_rate"] / 2)
    rate = (1 - miss_probability) * (1 - cells["contradicted"]) * (1 - cells["excluded"] ** 2)
    return rate.to_numpy()


def _estimate_from_model(cells: pd.DataFrame) -> Floats:
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    model = HistGradientBoostingClassifier(
        max_leaf_nodes=16,
        min_samples_leaf=40,
        l2_regularization=1,
        monotonic_cst=list(MONOTONIC_CONSTRAINTS.values()),
        early_stopping=False,
        random_state=0,
    )
    sample = cells.sample(min(len(cells), MAX_CELL_COUNT), random_state=0)
    if sample["member"].nunique() < 2:
        return _estimate_from_bounds(cells)
    # Trees this small gain nothing from threads, which spin while the CPU is contended.
    with threadpool_limits(1, "openmp"):
        model.fit(sample[list(MONOTONIC_CONSTRAINTS)].to_numpy(), sample["member"])
    rate = np.zeros(len(cells))
    is_candidate = ~cells["member"].to_numpy()
    is_candidate = is_candidate & select_within_budget(
        is_candidate, _estimate_from_bounds(cells), MAX_CELL_COUNT
    )
    rate[is_candidate] = model.predict_proba(
        cells.loc[is_candidate, list(MONOTONIC_CONSTRAINTS)].to_numpy()
    )[:, 1]
    return rate


def build_prior_features(rate: ArrayLike, name_overlap: ArrayLike, similarity: Floats) -> Columns:
    """Return the features of an unasserted fact, where `rate` of similar facts are asserted.

    By Bayes' rule, its odds are those of `rate` times the rate of omissions. That is high where
    the category's name matches the resource. Where only a statistic does, the resource is more
    often a true exception, however certain the statistic is.
    """
    log_odds, unnamed = logit(np.asarray(rate, float)), 1 - np.asarray(name_overlap, float) ** 2
    return {
        "offset_membership": log_odds,
        "benign_unnamed": 2 * unnamed,
        "benign_unnamed_certainty": unnamed * np.maximum(log_odds - 2, 0),
        "benign_dissimilar": -np.log(similarity),
    }
