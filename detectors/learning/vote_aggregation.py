"""Aggregates several raters' votes, weighing each rater by their reliability.

The model is Dawid and Skene's (1979): each rater has one hit rate on findings that are true, and
another on those that are not. Priors regularize it when a rater or an item has few votes.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The assumed hit rate of a rater without votes.
PRIOR_RELIABILITY = 0.8
# The weight of that prior in votes, so that a few mistakes barely lower a reliability.
PRIOR_VOTE_COUNT = 8.0
# The prior fraction of true findings is one half, with the weight of this many items.
PRIOR_ITEM_COUNT = 20.0
# A unanimous answer gets at least this probability.
MIN_UNANIMOUS_PROBABILITY = 0.55
MAX_ITERATIONS = 100
CONVERGENCE_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Consensus[Item: Hashable, Rater: Hashable]:
    """The `probability` that each item should be accepted, and each rater's `reliability`."""

    probability: dict[Item, float]
    reliability: dict[Rater, float]

    def is_accepted(self, item: Item) -> bool:
        return self.probability[item] > 0.5

    def get_confidence(self, item: Item) -> float:
        """Return the probability that `is_accepted(item)` is correct."""
        return max(self.probability[item], 1 - self.probability[item])


def aggregate_votes[Item: Hashable, Rater: Hashable](
    votes: Iterable[tuple[Item, Rater, bool]], known_answers: Mapping[Item, bool] | None = None
) -> Consensus[Item, Rater]:
    """Aggregate `votes` (item, rater, accepts). Only a rater's last vote on an item counts.

    `known_answers` are those of test questions, which reveal most about the raters.
    """
    latest_votes = {(item, rater): accepts for item, rater, accepts in votes}
    if not latest_votes:
        return Consensus({}, {})
    items: dict[Item, int] = {}
    raters: dict[Rater, int] = {}
    table = _VoteTable(
        item=np.array([items.setdefault(item, len(items)) for item, _ in latest_votes]),
        rater=np.array([raters.setdefault(rater, len(raters)) for _, rater in latest_votes]),
        accepts=np.array(list(latest_votes.values()), dtype=bool),
        known_answers=np.array(
            [(known_answers or {}).get(item, np.nan) for item in items], dtype=float
        ),
    )
    probability, reliability = table.fit()
    return Consensus(
        dict(zip(items, probability.tolist(), strict=True)),
        dict(zip(raters, reliability.tolist(), strict=True)),
    )


@dataclass
class _VoteTable:
    """One entry per vote in the first three arrays, and per item in the last (NaN if unknown)."""

    item: NDArray[np.int64]
    rater: NDArray[np.int64]
    accepts: NDArray[np.bool_]
    known_answers: Floats

    def __post_init__(self) -> None:
        vote_counts = np.bincount(self.item)
        self.accept_fractions = np.bincount(self.item, self.accepts) / vote_counts
        # A vote that nothing can be compared with says nothing about its rater.
        self.is_comparable = (vote_counts > 1) | ~np.isnan(self.known_answers)

    def fit(self) -> tuple[Floats, Floats]:
        """Return the items' posteriors and raters' reliabilities, by expectation-maximization."""
        truth = self._apply_known_answers(self.accept_fractions)
        for _ in range(MAX_ITERATIONS):
            previous, truth = truth, self._apply_known_answers(self._infer_posterior(truth))
            if np.abs(truth - previous).max() < CONVERGENCE_TOLERANCE:
                break
        hits = np.where(self.accepts, truth[self.item], 1 - truth[self.item])
        reliability = self._estimate_hit_rates(hits, np.ones(len(hits)))
        truth = np.where(
            self.accept_fractions == 1, np.maximum(truth, MIN_UNANIMOUS_PROBABILITY), truth
        )
        truth = np.where(
            self.accept_fractions == 0, np.minimum(truth, 1 - MIN_UNANIMOUS_PROBABILITY), truth
        )
        return self._apply_known_answers(truth), reliability

    def _apply_known_answers(self, truth: Floats) -> Floats:
        return np.where(np.isnan(self.known_answers), truth, self.known_answers)

    def _estimate_hit_rates(self, hits: Floats, trials: Floats) -> Floats:
        """Return each rater's `hits` per `trials`, shrunk towards PRIOR_RELIABILITY."""
        mask = self.is_comparable[self.item]
        return (np.bincount(self.rater, hits * mask) + PRIOR_RELIABILITY * PRIOR_VOTE_COUNT) / (
            np.bincount(self.rater, trials * mask) + PRIOR_VOTE_COUNT
        )

    def _infer_posterior(self, truth: Floats) -> Floats:
        true, false = truth[self.item], 1 - truth[self.item]
        sensitivity = self._estimate_hit_rates(true * self.accepts, true)[self.rater]
        specificity = self._estimate_hit_rates(false * ~self.accepts, false)[self.rater]
        odds = np.where(
            self.accepts, sensitivity / (1 - specificity), (1 - sensitivity) / specificity
        )
        base_rate = (truth[self.is_comparable].sum() + PRIOR_ITEM_COUNT / 2) / (
            self.is_comparable.sum() + PRIOR_ITEM_COUNT
        )
        log_odds = np.bincount(self.item, np.log(odds)) + np.log(base_rate / (1 - base_rate))
        posterior: Floats = (1 + np.tanh(log_odds / 2)) / 2
        return posterior
