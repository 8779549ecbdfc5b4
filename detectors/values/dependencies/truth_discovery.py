"""Truth discovery: estimation of the true value when sources disagree and some copy each other.

A source's vote is weighted by the log-odds of its accuracy, divided among the sources that copy
it. Accuracies and beliefs are estimated alternately, and verdicts are priors on both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.thresholds import EPSILON, MAJORITY_FRACTION, MIN_SUPPORT

ITERATION_COUNT = 12
# The number of false values that a source could plausibly report.
FALSE_VALUE_COUNT = 10
# The prior of a source's accuracy, and its weight as a number of reports.
PRIOR_ACCURACY, PRIOR_REPORT_COUNT = MAJORITY_FRACTION, MIN_SUPPORT
# A source's accuracy over all fields counts as this many reports on each field.
POOLED_ACCURACY_WEIGHT = 50
# Accurate sources agree too, but only copies also omit the same values. So similarity is the
# Jaccard index of two sources' votes, and the copy probability rises from 0 to 1 in this range.
COPY_SIMILARITY_RANGE = (0.8, 0.95)
# The interpolation range for the fraction of confirmed errors that two sources share.
SHARED_ERROR_RANGE = (0.4, 0.8)
# The log-odds of one verdict, which outweigh a close vote but not a unanimous one.
VERDICT_LOG_ODDS = 6
# A group with a verdict has this weight in a source's accuracy, and any other group has 1.
VERDICT_WEIGHT = 12
# Votes are less independent than the model assumes.
TEMPERATURE = 2
# Without sources, a verdict counts as this many votes.
VERDICT_VOTE_COUNT = MIN_SUPPORT


@dataclass(frozen=True)
class VoteTable:
    """The votes on one field, one row each.

    Groups (the resources with one key), sources and choices (a value in a group) are numbered
    from 0. `is_valid` is false for a value with a lexical error. `verdict` ranges from -1 to 1.
    """

    group: Ints
    source: Ints
    choice: Ints
    is_valid: Flags
    verdict: Floats

    @cached_property
    def choice_groups(self) -> Ints:
        """The group of each choice."""
        groups = np.zeros(self.choice.max() + 1, dtype=int)
        groups[self.choice] = self.group
        return groups


@dataclass(frozen=True)
class ConsensusResult:
    """The belief in each choice, from 0 to 1, and the accuracy of each source."""

    belief: Floats
    accuracy: Floats


def count_votes(votes: VoteTable) -> ConsensusResult:
    """Return each choice's fraction of its group's `votes`, which have no known source."""
    weights = votes.is_valid + VERDICT_VOTE_COUNT * votes.verdict
    support = np.bincount(votes.choice, weights).clip(min=EPSILON)
    return ConsensusResult(_normalize_by_group(support, votes), np.array([np.nan]))


def weigh_votes(tables: Sequence[VoteTable], source_count: int) -> list[ConsensusResult]:
    """Return the probability of each choice in `tables`, which share `source_count` sources."""
    vote_weights = [_compute_independence_weights(votes) * votes.is_valid for votes in tables]
    priors = [_compute_prior_log_odds(votes) for votes in tables]
    report_weights = [
        np.where(np.bincount(votes.group, votes.verdict != 0) > 0, VERDICT_WEIGHT, 1)[votes.group]
        for votes in tables
    ]
    report_counts = np.array(
        [
            np.bincount(votes.source, weights, source_count)
            for votes, weights in zip(tables, report_weights, strict=True)
        ]
    )
    accuracy = np.full(report_counts.shape, PRIOR_ACCURACY)
    correct_counts = np.zeros(report_counts.shape)
    beliefs = list(priors)
    for _ in range(ITERATION_COUNT):
        log_odds = (
            np.log(FALSE_VALUE_COUNT * accuracy / (1 - accuracy)).clip(min=EPSILON) / TEMPERATURE
        )
        for index, votes in enumerate(tables):
            support = np.bincount(votes.choice, log_odds[index, votes.source] * vote_weights[index])
            beliefs[index] = _compute_softmax(priors[index] + support, votes)
            correct = beliefs[index][votes.choice] * report_weights[index]
            correct_counts[index] = np.bincount(votes.source, correct, source_count)
        pooled_accuracy = (correct_counts.sum(axis=0) + PRIOR_ACCURACY * PRIOR_REPORT_COUNT) / (
            report_counts.sum(axis=0) + PRIOR_REPORT_COUNT
        )
        accuracy = (correct_counts + POOLED_ACCURACY_WEIGHT * pooled_accuracy) / (
            report_counts + POOLED_ACCURACY_WEIGHT
        )
    return list(map(ConsensusResult, beliefs, accuracy, strict=True))


def _compute_prior_log_odds(votes: VoteTable) -> Floats:
    """Return the log-odds of each choice before any vote, from verdicts and lexical errors."""
    verdict_sums = np.bincount(votes.choice, votes.verdict).clip(-2, 2)
    is_invalid = np.bincount(votes.choice, votes.is_valid) == 0
    log_odds: Floats = VERDICT_LOG_ODDS * (verdict_sums - is_invalid)
    return log_odds


def _compute_softmax(support: Floats, votes: VoteTable) -> Floats:
    maxima = np.full(votes.group.max() + 1, -np.inf)
    np.maximum.at(maxima, votes.choice_groups, support)
    return _normalize_by_group(np.exp(support - maxima[votes.choice_groups]), votes)


def _normalize_by_group(weights: Floats, votes: VoteTable) -> Floats:
    fractions: Floats = weights / np.bincount(votes.choice_groups, weights)[votes.choice_groups]
    return fractions


def _compute_independence_weights(votes: VoteTable) -> Floats:
    """Return, for each vote, 1 over the number of copies of its source with the same choice."""
    choices, agreements, overlaps = _count_overlaps(votes, np.ones(len(votes.source)))
    unions = overlaps.diagonal() + overlaps.diagonal()[:, None] - overlaps
    is_refuted = _find_refuted_votes(votes).astype(float)
    _, error_agreements, error_overlaps = _count_overlaps(votes, is_refuted)
    copy_probabilities = np.maximum(
        np.interp(agreements / (unions + 1), COPY_SIMILARITY_RANGE, (0, 1)),
        np.interp(error_agreements / (error_overlaps + 1), SHARED_ERROR_RANGE, (0, 1)),
    )
    np.fill_diagonal(copy_probabilities, 1)
    copies = sparse.csr_array((choices @ sparse.csr_array(copy_probabilities)).multiply(choices))
    return np.asarray(1 / copies[votes.choice, votes.source], dtype=float)


def _count_overlaps(votes: VoteTable, weights: Floats) -> tuple[sparse.csr_array, Floats, Floats]:
    """Return choices by source, and how often two sources share a choice, and share a group."""
    choices = sparse.csr_array((weights, (votes.choice, votes.source)))
    groups = sparse.csr_array((weights, (votes.group, votes.source)))
    return choices, (choices.T @ choices).toarray(), (groups.T @ groups).toarray()


def _find_refuted_votes(votes: VoteTable) -> Flags:
    """Return a mask of the votes for a value labelled wrong, or against one labelled right."""
    verdict_sums = np.bincount(votes.choice, votes.verdict)
    is_settled = np.bincount(votes.choice_groups, verdict_sums > 0) > 0
    is_refuted: Flags = (verdict_sums < 0) | (is_settled[votes.choice_groups] & (verdict_sums <= 0))
    return is_refuted[votes.choice]
