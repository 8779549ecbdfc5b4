"""Conditions on attributes, and the posterior over which one explains the verdicts in a scope.

This is a single-effect regression (Wang et al., JRSS B, 2020): exactly one of many thousands of
conditions shifts the probit of the facts that satisfy it. A condition is a conjunction of at most
two thresholds. The prior is uniform over attribute families, then over a family's attributes, then
over an attribute's thresholds, so a rare n-gram needs more verdicts than a number does.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from detectors.learning.ranking.attributes import Attribute, AttributeTable
from detectors.learning.ranking.expectation_propagation import Floats

# The equally probable sizes of an effect, on the probit scale.
EFFECT_SIZES = np.array([-8, -5, -3, 3, 5, 8])
# The prior probabilities that the condition has no, one and two thresholds.
DEPTH_PRIORS = (0.25, 0.5, 0.25)
# Of each family, only the attributes that correlate best with the residuals are searched.
MAX_ATTRIBUTES_PER_FAMILY = 40
# Conjunctions extend this many of the best single thresholds.
PARENT_COUNT = 3
# The posterior is represented by this many samples.
PARTICLE_COUNT = 16


class Threshold(NamedTuple):
    attribute: Attribute
    value: float
    is_above: bool


type Condition = tuple[Threshold, ...]


def evaluate_condition(
    condition: Condition, values: Mapping[Attribute, Floats], row_count: int
) -> NDArray[np.bool_]:
    """Return which of `row_count` facts, whose attributes have `values`, satisfy `condition`."""
    is_satisfied = np.ones(row_count, dtype=bool)
    for threshold in condition:
        is_satisfied &= (values[threshold.attribute] > threshold.value) == threshold.is_above
    return is_satisfied


class Particle(NamedTuple):
    """A sampled condition, its posterior `probability`, and the moments of its effect."""

    condition: Condition
    probability: float
    effect_mean: float
    effect_square: float


@dataclass(frozen=True)
class SingleEffect:
    log_bayes_factor: float
    particles: list[Particle]


class ConditionSearch:
    """The candidate conditions for the `labelled_rows` of `table`, which have `residuals`.

    The `unlabelled_rows` place thresholds where the labelled rows have none, so that the posterior
    stays uncertain about the regions that nobody has reviewed.
    """

    def __init__(
        self,
        table: AttributeTable,
        labelled_rows: NDArray[np.int64],
        unlabelled_rows: NDArray[np.int64],
        residuals: Floats,
    ) -> None:
        self._labelled_rows = labelled_rows
        self._row_count = len(rows := np.append(labelled_rows, unlabelled_rows))
        columns, log_priors = _select_attributes(table, labelled_rows, residuals)
        self._attributes = list(map(Attribute._make, table.attributes.iloc[columns].to_numpy()))
        dense = table.to_dense(rows, columns)
        self._values = dict(zip(self._attributes, dense.T, strict=True))
        self._order = np.argsort(dense, axis=0, kind="stable")
        ordered = np.take_along_axis(dense, self._order, axis=0)
        self._ranks, self._columns = np.nonzero(ordered[1:] > ordered[:-1])
        lower, upper = (ordered[self._ranks + step, self._columns] for step in (0, 1))
        self._cuts = lower / 2 + upper / 2
        cut_counts = np.bincount(self._columns)[self._columns]
        # Each cut gives two thresholds: those for "at most" come first, then those for "above".
        self._log_priors = np.tile(log_priors[self._columns] - np.log(2 * cut_counts), 2)

    def infer_effect(self, log_ratios: Floats) -> SingleEffect:
        """Return the posterior, given each verdict's log likelihood ratio for each effect size."""
        padding = [(0, self._row_count - len(self._labelled_rows)), (0, 0)]
        log_ratios = np.pad(log_ratios[self._labelled_rows], padding)
        log_depth_priors = np.log(np.array(DEPTH_PRIORS) / len(EFFECT_SIZES))
        singles = self._sum_by_threshold(log_ratios) + self._log_priors[:, None]
        parents: list[Condition] = [()]
        blocks = [singles + log_depth_priors[1]]
        for index in np.argsort(-singles.max(axis=1), kind="stable")[:PARENT_COUNT]:
            parents.append((self._get_threshold(index),))
            is_inside = evaluate_condition(parents[-1], self._values, self._row_count)
            sums = self._sum_by_threshold(log_ratios * is_inside[:, None])
            log_priors = self._log_priors + self._log_priors[index] + log_depth_priors[2]
            blocks.append(sums + log_priors[:, None])
        log_joint = np.vstack([*blocks, log_ratios.sum(axis=0) + log_depth_priors[0]])
        probabilities = softmax(log_joint).sum(axis=1)
        # Systematic resampling, in an order that keeps similar conditions together.
        order = np.argsort(np.append(np.tile(self._columns, 2 * len(blocks)), -1), kind="stable")
        quantiles = (np.arange(PARTICLE_COUNT) + 0.5) / PARTICLE_COUNT
        samples = order[np.searchsorted(np.cumsum(probabilities[order]), quantiles)]
        particles = []
        for sample, count in zip(*np.unique(samples, return_counts=True), strict=True):
            condition: Condition = ()
            if sample < len(log_joint) - 1:
                parent, index = divmod(sample, len(singles))
                condition = (*parents[parent], self._get_threshold(index))
            sizes = softmax(log_joint[sample])
            moments = sizes @ EFFECT_SIZES, sizes @ EFFECT_SIZES**2
            particles.append(Particle(condition, count / PARTICLE_COUNT, *moments))
        return SingleEffect(float(logsumexp(log_joint)), particles)

    def find_labelled_rows(self, condition: Condition) -> NDArray[np.int64]:
        """Return those of the labelled rows that satisfy `condition`."""
        is_satisfied = evaluate_condition(condition, self._values, self._row_count)
        return self._labelled_rows[is_satisfied[: len(self._labelled_rows)]]

    def _sum_by_threshold(self, log_ratios: Floats) -> Floats:
        """Return, for each threshold, the sum of `log_ratios` over the rows that satisfy it."""
        below = np.cumsum(log_ratios[self._order], axis=0)[self._ranks, self._columns]
        return np.vstack([below, log_ratios.sum(axis=0) - below])

    def _get_threshold(self, index: int) -> Threshold:
        is_above, cut = divmod(index, len(self._cuts))
        return Threshold(self._attributes[self._columns[cut]], self._cuts[cut], bool(is_above))


def _select_attributes(
    table: AttributeTable, rows: NDArray[np.int64], residuals: Floats
) -> tuple[NDArray[np.int64], Floats]:
    """Return the columns of `table` to search for its `rows`, and the log prior of each."""
    row_indices = pd.Index(rows).get_indexer(pd.Index(table.rows))
    is_labelled = row_indices >= 0
    columns, entry_columns = np.unique(table.columns[is_labelled], return_inverse=True)
    weights, values = residuals[row_indices[is_labelled]], table.values[is_labelled]
    counts = np.bincount(entry_columns)
    # A numeric attribute may matter even if its presence does not, so its values count too.
    compressed = np.arcsinh(values)
    centered = compressed - (np.bincount(entry_columns, compressed) / counts)[entry_columns]
    relevance = np.bincount(entry_columns, weights) ** 2 / (counts + 1)
    relevance += np.bincount(entry_columns, weights * centered) ** 2 / (
        np.bincount(entry_columns, centered**2) + 1e-9
    )
    families = table.attributes.iloc[columns].assign(relevance=relevance).groupby("family")
    ranks = families["relevance"].rank(method="first", ascending=False).to_numpy()
    log_priors = -np.log(families["relevance"].transform("size").to_numpy() * families.ngroups)
    is_selected = ranks <= MAX_ATTRIBUTES_PER_FAMILY
    return columns[is_selected], log_priors[is_selected]
