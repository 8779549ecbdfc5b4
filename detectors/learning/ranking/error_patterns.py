"""Find the conditions on the facts themselves that explain what the linear model cannot.

Each scope (one property, or many) may have a few effects, which are selected greedily on the linear
model's leave-one-out predictions. Their conditions become additional features of that model, each
with a prior variance in proportion to its posterior probability. Conditions that the verdicts do
not distinguish share the variance, which leads the queue to the facts that separate them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtr

from detectors.base import WRONG
from detectors.graph.store import Graph
from detectors.learning.ranking.attributes import compute_attributes, list_attributes
from detectors.learning.ranking.conditions import (
    EFFECT_SIZES,
    Condition,
    ConditionSearch,
    SingleEffect,
    evaluate_condition,
)
from detectors.learning.ranking.expectation_propagation import Floats

# The prior probability that a scope has one more effect.
EFFECT_PRIOR = 0.1
# An effect below this posterior probability is not worth evaluating on every fact.
MIN_EFFECT_PROBABILITY = 0.15
MAX_EFFECTS_PER_SCOPE = 4
# The search discounts this fraction of what the linear model has learnt. That model memorizes
# families and values, and would otherwise leave no residual to a pattern that generalises better.
LINEAR_MODEL_DISCOUNT = 0.6
# The discount is halved at this many verdicts, as what remains is then evidence counted twice.
DISCOUNT_HALVING_COUNT = 400
# Where a property has an effect, its facts outside the condition are uncertain too, by this much.
BASE_RATE_VARIANCE = 4
# A scope is searched only if the sum of its squared residuals reaches this.
MIN_SQUARED_ERROR = 0.25
# Limits on the cost: the scopes with the largest residuals, and a sample of their verdicts.
MAX_SCOPE_COUNT = 24
MAX_LABELS_PER_SCOPE = 600
# The number of unlabelled facts of each property among which thresholds are placed.
UNLABELLED_COUNT = 64


class Scope(NamedTuple):
    """The findings of one `kind` on `predicates`, and all flagged findings if it `is_global`."""

    kind: str
    predicates: tuple[int, ...]
    is_global: bool = False

    def find_rows(self, facts: pd.DataFrame) -> NDArray[np.int64]:
        is_inside = facts["p"].isin(self.predicates) & (facts["kind"] == self.kind)
        return np.flatnonzero(is_inside | (facts["flagged"] & self.is_global))


# For each scope, the indices of its facts, and their indicators scaled to unit prior variance.
type PatternFeatures = dict[Scope, tuple[NDArray[np.int64], Floats]]


@dataclass(frozen=True)
class ErrorPatterns:
    """For each scope, the prior variance of the effect of each of its conditions."""

    graph: Graph
    variances: dict[Scope, dict[Condition, float]] = field(default_factory=dict)

    def compute_features(
        self, facts: pd.DataFrame, evidence: NDArray[np.float32]
    ) -> PatternFeatures:
        """Return the features of `facts`, whose numeric features are `evidence`."""
        features = {}
        for scope, variances in self.variances.items():
            if len(rows := scope.find_rows(facts)):
                attributes = (threshold.attribute for key in variances for threshold in key)
                values = compute_attributes(
                    self.graph, facts.iloc[rows], evidence[rows], attributes
                )
                columns = [
                    evaluate_condition(condition, values, len(rows)) * np.sqrt(variance)
                    for condition, variance in variances.items()
                ]
                features[scope] = rows, np.column_stack(columns)
        return features


@dataclass(frozen=True)
class Predictions:
    """Leave-one-out predictions of verdicts. A `sign` is 1 for an accept, and -1 for a reject.

    `prior` and `mean` are probits before and after the other verdicts, in units of `scale`.
    """

    sign: Floats
    noise_rate: Floats
    prior: Floats
    mean: Floats
    scale: Floats


def find_error_patterns(
    graph: Graph,
    labelled: pd.DataFrame,
    evidence: NDArray[np.float32],
    sample_unlabelled: Callable[[list[int], int], tuple[pd.DataFrame, NDArray[np.float32]]],
    predictions: Predictions,
) -> ErrorPatterns:
    """Return the patterns in the residuals of `predictions` on the `labelled` candidates.

    `evidence` holds their numeric features, and `sample_unlabelled(predicates, count)` returns
    other facts with theirs.
    """
    discount = LINEAR_MODEL_DISCOUNT / (1 + (len(labelled) / DISCOUNT_HALVING_COUNT) ** 4)
    probits = predictions.mean + discount * (predictions.prior - predictions.mean)
    sign, noise_rate = predictions.sign, predictions.noise_rate
    residuals = sign * ndtr(-sign * probits) * (1 - 2 * noise_rate)
    if not (scopes := _select_scopes(labelled, residuals)):
        return ErrorPatterns(graph)
    predicates = [p for scope in scopes for p in scope.predicates]
    unlabelled, unlabelled_evidence = sample_unlabelled(predicates, UNLABELLED_COUNT)
    facts = pd.concat([labelled, unlabelled], ignore_index=True)
    table = list_attributes(graph, facts, np.vstack([evidence, unlabelled_evidence]))
    rng = np.random.default_rng(0)
    searches = {}
    for scope in scopes:
        rows = rng.permutation(scope.find_rows(labelled))[:MAX_LABELS_PER_SCOPE]
        other_rows = rng.permutation(scope.find_rows(unlabelled))[:UNLABELLED_COUNT]
        searches[scope] = ConditionSearch(table, rows, len(labelled) + other_rows, residuals[rows])
    return ErrorPatterns(graph, _select_effects(searches, predictions, probits))


def _select_effects(
    searches: Mapping[Scope, ConditionSearch], predictions: Predictions, probits: Floats
) -> dict[Scope, dict[Condition, float]]:
    """Return the variances of the effects, best first, and add their means to `probits`."""
    all_variances: dict[Scope, dict[Condition, float]] = {}
    effects: dict[Scope, SingleEffect] = {}
    remaining_counts = dict.fromkeys(searches, MAX_EFFECTS_PER_SCOPE)
    while remaining_counts:
        log_ratios = _compute_log_ratios(predictions, probits)
        for scope in remaining_counts.keys() - effects.keys():
            effects[scope] = searches[scope].infer_effect(log_ratios)
        scope = max(remaining_counts, key=lambda scope: effects[scope].log_bayes_factor)
        effect, search = effects.pop(scope), searches[scope]
        probability = expit(logit(EFFECT_PRIOR) + effect.log_bayes_factor)
        if probability < MIN_EFFECT_PROBABILITY:
            break
        variances = all_variances.setdefault(scope, {(): BASE_RATE_VARIANCE * probability})
        for particle in effect.particles:
            weight, condition = probability * particle.probability, particle.condition
            variances[condition] = variances.get(condition, 0) + weight * particle.effect_square
            rows = search.find_labelled_rows(condition)
            probits[rows] += weight * particle.effect_mean / predictions.scale[rows]
        # Only the global scope overlaps others, whose effects must then be inferred again.
        effects = {key: effects[key] for key in effects if not (key.is_global or scope.is_global)}
        remaining_counts[scope] -= 1
        # An improbable effect leaves most of its residuals, which must not be counted again.
        if not remaining_counts[scope] or probability < 0.5:
            del remaining_counts[scope]
    return all_variances


def _compute_log_ratios(predictions: Predictions, probits: Floats) -> Floats:
    """Return the log likelihood ratio of each verdict for each of `EFFECT_SIZES`."""
    shifted = probits + np.append(0, EFFECT_SIZES)[:, None] / predictions.scale
    noise_rate = predictions.noise_rate
    likelihoods = noise_rate + (1 - 2 * noise_rate) * ndtr(predictions.sign * shifted)
    return np.asarray(np.log(likelihoods[1:] / likelihoods[0]).T)


def _select_scopes(labelled: pd.DataFrame, residuals: Floats) -> list[Scope]:
    """Return the scopes in which verdicts were surprising."""
    errors = labelled.assign(error=residuals**2).groupby(["kind", "p"])["error"].sum()
    largest = errors[errors >= MIN_SQUARED_ERROR].nlargest(MAX_SCOPE_COUNT)
    scopes = [Scope(kind, (p,)) for kind, p in largest.index]
    if len(scopes) > 1:
        # Unflagged facts are in the global scope only where several resources had one accepted.
        # Otherwise two mistaken verdicts on the audit sample could raise every fact of the graph.
        counts = labelled[labelled["accepted"] & ~labelled["flagged"]].groupby("p")["s"].nunique()
        scopes.append(Scope(WRONG, tuple(sorted(counts.index[counts > 1])), is_global=True))
    return scopes
