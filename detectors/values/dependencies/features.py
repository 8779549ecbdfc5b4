"""Features of the resources that disagree with the others that have their key."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from detectors.graph.labels import is_code
from detectors.numerics.arrays import Flags, Floats
from detectors.priors import compute_consistency, compute_scores
from detectors.thresholds import (
    EPSILON,
    MAJORITY_FRACTION,
    MIN_EXAMPLE_COUNT,
    MIN_FREQUENT_COUNT,
    MIN_SUPPORT,
    NEARLY_ALL_FRACTION,
    RARE_FRACTION,
)
from detectors.values.column_store import ABSENT
from detectors.values.dependencies.discovery import MIN_KAPPA, Determinant, find_determinants
from detectors.values.dependencies.vote_counts import count_dependent_votes
from detectors.values.value_profile import ValueProfile

# The lines of an order also name each product once, but products are no sources: they do not
# predict which lines differ. Sources must explain this fraction of the variance.
MIN_SOURCE_EFFECT = 0.1
# Smaller numbers, such as degrees of longitude, are equal by chance unless they are codes.
MIN_IDENTIFYING_NUMBER = 1000
# Non-integers within this relative distance differ only in precision. Integers may be codes.
PRECISION_TOLERANCE = 1e-4

_KEY_FEATURES = (
    *("consistency", "support", "majority", "benign_ambiguous_key", "benign_multi_valued"),
    *("benign_coincidental_key", "benign_prose", "benign_copy"),
)
_VALUE_FEATURES = (*_KEY_FEATURES, "benign_corroborated", "benign_key_error")
FEATURES_BY_MODEL = {
    "dependency.key.value": _VALUE_FEATURES,
    "dependency.key.typo": _VALUE_FEATURES,
    "dependency.key.absent": (*_KEY_FEATURES, "presence", "benign_other_gaps", "benign_date"),
    "dependency.source.value": ("log_odds",),
    "dependency.source.absent": (),
}


def compute_vote_features(profile: ValueProfile) -> pd.DataFrame:
    """Return the rows of `count_dependent_votes` for all dependencies, with these columns too:

    - `field`, `key_field`, and the `reliability` of the dependency, from 0 to 1
    - `is_sourced`: votes were weighted by source; `is_violation`: the value is not the consensus
    - `model` and its features, and `score`, which is 0 for a value that nothing contradicts
    """
    tables = [
        _add_features(profile, determinant, field, rows).assign(
            field=field, key_field=determinant.key
        )
        for determinant in find_determinants(profile)
        for field, rows in count_dependent_votes(profile, determinant).items()
        if len(rows)
    ]
    if not tables:
        return pd.DataFrame()
    rows = pd.concat(tables, ignore_index=True)
    rows["benign_key_error"] = _is_key_error(rows)
    scores = np.zeros(len(rows))
    for model, names in FEATURES_BY_MODEL.items():
        if (mask := (rows["model"] == model).to_numpy()).any():
            features = {name: rows.loc[mask, name] for name in names}
            scores[mask] = compute_scores(f"values.{model}", **features)
    return rows.assign(score=scores)


def _add_features(
    profile: ValueProfile, determinant: Determinant, field: int, rows: pd.DataFrame
) -> pd.DataFrame:
    o, consensus = rows["o"].to_numpy(), rows["consensus"].to_numpy()
    is_present = o != ABSENT
    is_sourced = (
        determinant.source is not None
        and _compute_source_effect(rows, o != consensus) >= MIN_SOURCE_EFFECT
    )
    rows = rows.assign(is_violation=is_present & (o != consensus), is_sourced=is_sourced)
    if is_sourced:
        model = _select_models(
            is_present & (rows["belief"] < NEARLY_ALL_FRACTION), ~is_present, "source"
        )
        log_odds = -logit(rows["belief"].clip(RARE_FRACTION**2))
        return rows.assign(model=model, log_odds=log_odds, reliability=1.0, is_unique=False)
    # In a large group, a value needs more than one other voter to be corroborated.
    rows["benign_corroborated"] = rows["vote_count"] > np.maximum(
        1, rows["voter_count"] / MIN_EXAMPLE_COUNT
    )
    voters = rows[is_present & (rows["voter_count"] > 1)]
    # Discovery admits a weaker dependency only on the assumption that it has sources.
    is_weak = determinant.dependents[field] < MIN_KAPPA
    if is_weak or voters["key"].nunique() < MIN_FREQUENT_COUNT:
        return rows.assign(
            model=_select_models(False, False, "key"), reliability=0.0, is_unique=False
        )
    features = _measure_dependency(voters) | _describe_fields(profile, determinant.key, field, rows)
    numbers = profile.columns.numbers
    is_wrong = rows["is_violation"] & ~_is_precision_difference(numbers[o], numbers[consensus])
    has_majority = (rows["consensus_count"] >= MIN_SUPPORT) & (rows["consensus_belief"] > 1 / 2)
    return rows.assign(
        **features,
        model=_select_models(is_wrong, ~is_present, "key"),
        reliability=expit(features["consistency"]),
        is_unique=is_wrong & has_majority & ~rows["o"].duplicated(keep=False),
        support=np.log(np.minimum(rows["consensus_count"] / MIN_EXAMPLE_COUNT, 1)),
        majority=np.log(rows["consensus_belief"]),
        presence=compute_consistency(is_present.sum(), len(rows)),
        benign_other_gaps=np.log(((rows["group_size"] - 1) / rows["voter_count"]).clip(lower=1)),
        benign_date=~np.isnan(profile.columns.moments[consensus]),
    )


def _select_models(is_wrong: Any, is_absent: Any, parent: str) -> Any:
    models = np.array([None, f"dependency.{parent}.value", f"dependency.{parent}.absent"])
    return models[np.where(is_absent, 2, is_wrong)]


def _is_precision_difference(left: Floats, right: Floats) -> Flags:
    is_close: Flags = np.isclose(left, right, rtol=PRECISION_TOLERANCE, atol=0)
    return is_close & (left % 1 > 0) & (right % 1 > 0)


def _compute_source_effect(rows: pd.DataFrame, is_different: Flags) -> float:
    """Return the fraction of the variance of `is_different` that sources explain beyond chance."""
    _, sources, report_counts = np.unique(rows["source"], return_inverse=True, return_counts=True)
    between = np.var((np.bincount(sources, is_different) / report_counts)[sources])
    return float(between / (np.var(is_different) + EPSILON) - len(report_counts) / len(rows))


def _measure_dependency(voters: pd.DataFrame) -> dict[str, float]:
    """Return how much of the disagreement among `voters` their key removes, and what remains."""
    violations = voters[voters["is_violation"]]
    # A group's first vote agrees with itself.
    rate_without_key = 1 - voters["o"].value_counts().iloc[0] / (len(voters) + 1)
    expected_count = max(
        rate_without_key * (len(voters) - voters["key"].nunique()), len(violations)
    )
    return {
        "consistency": compute_consistency(expected_count - len(violations), expected_count),
        # Errors scatter. Violators that agree indicate a key with two meanings, such as Portland.
        "benign_ambiguous_key": violations["benign_corroborated"].sum() / (len(violations) + 1),
    }


def _describe_fields(
    profile: ValueProfile, key: int, field: int, rows: pd.DataFrame
) -> dict[str, float]:
    """Return the reasons why `key` need not determine `field`, whatever the counts say."""
    columns, key_name = profile.columns, profile.fields[key].name
    keys = columns.get_single_values(key)[1]
    is_date = not np.isnan(columns.moments[keys]).all()
    is_small = np.mean(np.abs(columns.numbers[keys]) < MIN_IDENTIFYING_NUMBER) > MAJORITY_FRACTION
    return {
        "benign_multi_valued": any(
            len(columns.get_single_values(index)[0]) < NEARLY_ALL_FRACTION * columns.sizes[index]
            for index in (key, field)
        ),
        "benign_coincidental_key": bool(is_date or (is_small and not is_code(key_name))),
        "benign_prose": bool(profile.prose_fields & {key, field}),
        "benign_copy": key_name == profile.fields[field].name
        or (rows["consensus"] == rows["key"]).mean() > 1 / 2,
    }


def _is_key_error(rows: pd.DataFrame) -> pd.Series:
    """Return a mask of the `rows` that another key supports, or whose key fails on most fields."""
    support = rows["reliability"].where(~rows["is_violation"] & (rows["vote_count"] > 1), 0)
    best_support = support.groupby([rows["s"], rows["field"]]).transform("max")
    by_key = rows["is_violation"].groupby([rows["s"], rows["key_field"]])
    violates_most = (by_key.transform("sum") > 1) & (by_key.transform("mean") > 1 / 2)
    return violates_most | (best_support >= MAJORITY_FRACTION * rows["reliability"])
