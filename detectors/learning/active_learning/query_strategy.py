"""Choose the next question: the finding whose verdict is expected to settle the most errors."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from detectors.learning.ranking.expectation_propagation import (
    LABEL_NOISE_RATE,
    Floats,
    compute_normal_density,
    compute_verdict_update,
)

# One question in this many is from the audit sample, which is drawn uniformly from all facts.
AUDIT_INTERVAL = 10
# The utility of confirming one error, relative to a unit of squared error removed from the scores.
CONFIRMATION_UTILITY = 0.15
# Over about this many verdicts, the queue moves from probable errors to informative questions.
WARM_UP_VERDICT_COUNT = 20
# A missing category harms less than a wrong fact, and curators settle them faster in bulk.
CATEGORY_UTILITY_FACTOR = 0.3
# The factor on a question's priority for each question of its family that is ranked before it.
FAMILY_DISCOUNT = 0.3
# After this many verdicts on one family, the priority of its questions is halved.
FAMILY_HALF_WEIGHT_COUNT = 4
# Below this gain, twenty answers would settle about one error.
MIN_EXPECTED_GAIN = 0.04
# The fraction of a family's label variance that a further verdict is expected to explain.
DISCOVERY_RATE = 0.03
# A verdict this far from its score counts least towards `FAMILY_HALF_WEIGHT_COUNT`, as this much.
SURPRISE_THRESHOLD, SURPRISING_VERDICT_WEIGHT = 0.4, 0.5
# The key under which the file stores each field. Released runs have these keys, so they are fixed.
_STORED_KEYS = {
    "pool_ids": "keys",
    "mean": "mean",
    "covariance": "covariance",
    "weights": "weights",
    "families": "families",
    "family_verdict_counts": "earlier",
    "predicates": "predicates",
    "predicate_verdict_counts": "predicate_verdict_counts",
    "resources": "resources",
    "resource_verdict_counts": "resource_verdict_counts",
    "is_category": "is_category",
    "audit_ids": "spots",
    "answered_audit_count": "spots_done",
    "verdict_count": "taught",
}


@dataclass(frozen=True, eq=False)
class QueryStrategy:
    """A run's candidate pool, with a joint posterior that each answer updates without a run.

    Each finding of the pool represents `weights` findings of the run. `verdict_count` counts the
    verdicts before the run, and the other counts those on each family, predicate and resource.
    `audit_ids` is the audit sample in sampling order, of which the first `answered_audit_count`
    have a verdict.
    """

    pool_ids: NDArray[np.str_]
    mean: Floats
    covariance: NDArray[np.float32]
    weights: Floats
    families: NDArray[np.int64]
    family_verdict_counts: Floats
    predicates: NDArray[np.int64]
    predicate_verdict_counts: NDArray[np.int64]
    resources: NDArray[np.int64]
    resource_verdict_counts: NDArray[np.int64]
    is_category: NDArray[np.bool_]
    audit_ids: NDArray[np.str_]
    answered_audit_count: int
    verdict_count: int

    @classmethod
    def load(cls, path: Path) -> QueryStrategy:
        with np.load(path) as stored:
            # The first release stored no predicates, for which its families stand in.
            defaults = {
                "predicates": stored["families"],
                "predicate_verdict_counts": stored["earlier"],
                "resource_verdict_counts": np.zeros_like(stored["earlier"]),
            }
            arrays = defaults | dict(stored)
        return cls(**{field: arrays[key][()] for field, key in _STORED_KEYS.items()})

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {key: getattr(self, field) for field, key in _STORED_KEYS.items()}
        np.savez(path, **arrays)

    @property
    def finding_ids(self) -> list[str]:
        return list(dict.fromkeys([*self.pool_ids.tolist(), *self.audit_ids.tolist()]))

    @property
    def audit_sample_ids(self) -> list[str]:
        return list(self.audit_ids.tolist())

    @property
    def category_finding_ids(self) -> list[str]:
        return list(self.pool_ids[self.is_category].tolist())

    def rank_questions(
        self,
        answers: Mapping[str, bool],
        skip: Collection[str] = (),
        unsure_ids: Collection[str] = (),
    ) -> list[str]:
        """Return the IDs of the open questions, best first.

        `answers` maps the IDs settled since the run to whether they were accepted. The IDs in
        `skip` are left out, and so are the `unsure_ids`, which the rater could not judge.
        """
        scores, gains = _compute_cached_gains(self, frozenset(answers.items()))
        # Errors that the model treats as random may follow a pattern that more verdicts reveal.
        label_variances = scores * (1 - scores)
        family_variances = _sum_by_group(self.families, self.weights * label_variances)
        gains = gains + DISCOVERY_RATE * family_variances * label_variances
        verdict_count = self.verdict_count + len(answers)
        # Raters who first see real errors trust the queue, and learn what an error looks like.
        warm_up_weight = 0.5 ** (verdict_count / WARM_UP_VERDICT_COUNT)
        priority = gains ** (0.8 - 0.5 * warm_up_weight) * scores ** (0.6 + 2 * warm_up_weight)
        priority[self.is_category] *= CATEGORY_UTILITY_FACTOR
        closed_ids = {*answers, *skip, *unsure_ids}
        priority *= self._compute_discounts(answers, unsure_ids)
        priority[np.isin(self.pool_ids, [*closed_ids, *self.audit_sample_ids])] = -1
        best_first = np.argsort(-priority, kind="stable")[: np.count_nonzero(priority >= 0)]
        discounted = priority[best_first] * FAMILY_DISCOUNT ** _rank_within_family(
            self.families[best_first]
        )
        questions: list[str] = self.pool_ids[
            best_first[np.argsort(-discounted, kind="stable")]
        ].tolist()
        open_audit_ids = [
            key
            for key in self.audit_sample_ids[self.answered_audit_count :]
            if key not in closed_ids
        ]
        due_count = int(verdict_count % AUDIT_INTERVAL == AUDIT_INTERVAL - 1)
        pooled_audit_ids = np.intersect1d(open_audit_ids[due_count:], self.pool_ids).tolist()
        return [*open_audit_ids[:due_count], *questions, *pooled_audit_ids]

    def should_continue(self, answers: Mapping[str, bool]) -> bool:
        """Return whether an open question still has `MIN_EXPECTED_GAIN`, given `answers`."""
        _, gains = _compute_cached_gains(self, frozenset(answers.items()))
        return bool((gains[~np.isin(self.pool_ids, list(answers))] >= MIN_EXPECTED_GAIN).any())

    def compute_gains(self, answers: Mapping[str, bool]) -> tuple[Floats, Floats]:
        """Return each finding's score, and how much its verdict should reduce the squared error."""
        mean, covariance = self._update_posterior(answers)
        scale = np.sqrt(1 + np.maximum(np.diag(covariance), 0))
        scores, slopes = ndtr(mean / scale), compute_normal_density(mean / scale) / scale
        accept_probability = LABEL_NOISE_RATE + (1 - 2 * LABEL_NOISE_RATE) * scores
        information = ((1 - 2 * LABEL_NOISE_RATE) * slopes) ** 2 / (
            accept_probability * (1 - accept_probability)
        )
        squared = np.square(covariance, out=covariance)
        influence = squared @ (self.weights * slopes**2).astype(np.float32)
        return scores, information * influence + CONFIRMATION_UTILITY * scores

    def _compute_discounts(
        self, answers: Mapping[str, bool], unsure_ids: Collection[str]
    ) -> Floats:
        """Return the factor by which earlier questions lower each finding's priority."""
        is_answered = np.isin(self.pool_ids, list(answers))
        is_accepted = np.isin(self.pool_ids, [key for key in answers if answers[key]])
        is_unsure = np.isin(self.pool_ids, list(unsure_ids)) & ~is_answered
        # A family whose verdicts were predictable loses priority, whatever gain the model expects.
        scores = ndtr(self.mean / np.sqrt(1 + np.diag(self.covariance)))
        predictability = compute_predictability(is_accepted, scores)
        family_counts = self.family_verdict_counts + _sum_by_group(
            self.families, is_answered * predictability + is_unsure
        )
        family_discounts = 1 + (family_counts / FAMILY_HALF_WEIGHT_COUNT) ** 2
        # So does a resource, whose errors often have one cause.
        resource_counts = _sum_by_group(self.resources, is_answered | is_unsure)
        resource_discounts = 1 + (self.resource_verdict_counts + resource_counts) ** 2
        # So does a property that the rater mostly could not judge.
        judged_counts = self.predicate_verdict_counts + _sum_by_group(self.predicates, is_answered)
        unsure_discounts = (
            1 + (_sum_by_group(self.predicates, is_unsure) / (judged_counts + 1)) ** 2
        )
        return np.asarray(1 / (family_discounts * resource_discounts * unsure_discounts))

    def _update_posterior(self, answers: Mapping[str, bool]) -> tuple[Floats, NDArray[np.float32]]:
        """Return the mean and covariance after `answers`, by assumed density filtering."""
        indices = np.flatnonzero(np.isin(self.pool_ids, list(answers)))
        mean, low_rank_factor = (
            self.mean.copy(),
            np.zeros((len(indices), len(self.pool_ids)), dtype=np.float32),
        )
        for step, index in enumerate(indices):
            column = self.covariance[index] - low_rank_factor[:step, index] @ low_rank_factor[:step]
            sign = np.array(1.0 if answers[self.pool_ids[index]] else -1.0)
            gradient, curvature = compute_verdict_update(
                mean[index], np.maximum(column[index], 0), sign
            )
            mean += gradient * column
            low_rank_factor[step] = np.sqrt(curvature) * column
        # In place, as a second array of this size costs more to allocate than to fill.
        covariance = -low_rank_factor.T @ low_rank_factor
        covariance += self.covariance
        return mean, covariance


def compute_predictability(accepted: NDArray[np.bool_], scores: Floats) -> Floats:
    """Return how much each verdict saturates its family: 1 if its score predicted it exactly."""
    predictability = 1 - np.abs(accepted - scores) / SURPRISE_THRESHOLD
    return np.maximum(predictability, SURPRISING_VERDICT_WEIGHT)


@lru_cache(maxsize=4)
def _compute_cached_gains(
    strategy: QueryStrategy, answers: frozenset[tuple[str, bool]]
) -> tuple[Floats, Floats]:
    """Cache the gains, which one request needs for `rank_questions` and `should_continue`."""
    return strategy.compute_gains(dict(answers))


def _sum_by_group(groups: NDArray[np.int64], values: NDArray[Any]) -> Floats:
    """Return, for each entry of `groups`, the sum of `values` over its group."""
    _, group_indices = np.unique(groups, return_inverse=True)
    return np.bincount(group_indices, weights=values).astype(np.float64)[group_indices]


def _rank_within_family(families: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return, for each entry of `families`, the number of earlier entries in its family."""
    order = np.argsort(families, kind="stable")
    ranks = np.empty(len(families), dtype=np.int64)
    ranks[order] = np.arange(len(families)) - np.searchsorted(families[order], families[order])
    return np.minimum(ranks, 30)
