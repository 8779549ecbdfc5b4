"""Combine the detectors' prior scores and the verdicts into each finding's score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtr, ndtri

from detectors.learning.ranking.error_patterns import (
    ErrorPatterns,
    PatternFeatures,
    Predictions,
    Scope,
)
from detectors.learning.ranking.expectation_propagation import (
    LABEL_NOISE_RATE,
    Floats,
    infer_posterior,
)
from detectors.learning.ranking.features import CATEGORICAL_VARIANCES, Features
from detectors.learning.ranking.tree_ensemble import TreeEnsemble

# The prior variance that all the numeric evidence on a finding shares.
NUMERIC_VARIANCE = 0.5
# Priors stay this far from 0 and 1, so that a few verdicts can overrule any detector.
PROBABILITY_EPSILON = 0.002


@dataclass(frozen=True)
class JointPosterior:
    """A multivariate normal distribution over findings, on the probit scale."""

    mean: Floats
    covariance: Floats


class Ranker:
    """A Bayesian probit model. Before `fit`, each score equals the finding's prior."""

    def __init__(self, sample: Features) -> None:
        """Estimate the mean and the scale of each numeric feature from `sample`."""
        numeric = pd.DataFrame(np.arcsinh(sample.numeric))
        self._center = numeric.mean().fillna(0).to_numpy()
        deviation = numeric.std().to_numpy()
        self._scale = np.divide(1, deviation, out=np.zeros(len(deviation)), where=deviation > 1e-9)
        self._feature_hashes: pd.Index = pd.Index([], dtype="uint64")
        self._effects = self._certainty = np.zeros(1)
        self._slopes = np.zeros(len(deviation))
        self._training_data: tuple[Features, PatternFeatures, Floats] | None = None
        self._patterns: ErrorPatterns | None = None
        self._pattern_posteriors: dict[Scope, JointPosterior] = {}
        self._tree_ensemble: TreeEnsemble | None = None

    def fit(
        self,
        labelled: pd.DataFrame,
        features: Features,
        find_patterns: Callable[[Predictions], ErrorPatterns] | None = None,
    ) -> None:
        """Learn from `labelled`: candidates with the columns accepted and weight.

        `find_patterns` gets the predictions from `features` alone, and may add features to them.
        """
        accepted = labelled["accepted"].to_numpy(bool)
        noise_rate = 0.5 - (0.5 - LABEL_NOISE_RATE) * labelled["weight"].to_numpy()
        covariance = self._compute_covariance(features, features)
        prior_mean = self._compute_prior_mean(features)
        posterior = infer_posterior(covariance, prior_mean, accepted, noise_rate)
        scale = np.sqrt(1 + posterior.cavity_variance)
        probits = posterior.cavity_mean / scale
        # Before the patterns, whose selection makes leave-one-out predictions look too accurate.
        self._tree_ensemble = TreeEnsemble.fit(labelled, features, ndtr(probits))
        if find_patterns:
            prior = _to_probit(features.numeric[:, 0].astype(np.float64))
            sign = np.where(accepted, 1.0, -1.0)
            self._patterns = find_patterns(Predictions(sign, noise_rate, prior, probits, scale))
        if patterns := self._compute_pattern_features(labelled, features):
            _add_pattern_covariance(covariance, patterns, patterns)
            posterior = infer_posterior(covariance, prior_mean, accepted, noise_rate)
        for scope, (rows, basis) in patterns.items():
            self._pattern_posteriors[scope] = JointPosterior(
                basis.T @ posterior.dual_coefficients[rows],
                np.eye(basis.shape[1]) - basis.T @ posterior.inverse[np.ix_(rows, rows)] @ basis,
            )
        self._feature_hashes = _collect_feature_hashes(features)
        design = _build_design_matrix(features, self._feature_hashes)
        # The last entry serves the features that no labelled finding has.
        self._effects = np.append(design.T @ posterior.dual_coefficients, 0)
        certainty = (design**2).T @ (posterior.precisions / (1 + posterior.precisions))
        self._certainty = np.append(certainty / (1 + certainty), 0)
        self._slopes = self._standardize_numeric(features).T @ posterior.dual_coefficients
        self._training_data = features, patterns, posterior.inverse

    def score(self, candidates: pd.DataFrame, features: Features) -> Floats:
        indices = _get_feature_indices(features, self._feature_hashes)
        mean = (
            self._compute_prior_mean(features)
            + self._effects[indices] @ np.sqrt(CATEGORICAL_VARIANCES)
            + self._standardize_numeric(features) @ self._slopes
        )
        # Ignoring the covariances between effects is cheap, and overestimates the variance.
        variance = (
            _compute_prior_variance(features) - self._certainty[indices] @ CATEGORICAL_VARIANCES
        )
        for scope, (rows, design) in self._compute_pattern_features(candidates, features).items():
            effects = self._pattern_posteriors[scope]
            mean[rows] += design @ effects.mean
            variance[rows] += np.einsum("ij,ij->i", design @ effects.covariance, design)
        scores = np.asarray(ndtr(mean / np.sqrt(1 + variance)))
        return (
            self._tree_ensemble.refine(candidates, features, scores)
            if self._tree_ensemble
            else scores
        )

    def compute_joint_posterior(self, findings: pd.DataFrame, features: Features) -> JointPosterior:
        """Return the joint posterior of `findings`, whose marginals are their column score."""
        covariance = self._compute_covariance(features, features)
        patterns = self._compute_pattern_features(findings, features)
        _add_pattern_covariance(covariance, patterns, patterns)
        if self._training_data:
            training_features, training_patterns, inverse = self._training_data
            cross = self._compute_covariance(features, training_features)
            _add_pattern_covariance(cross, patterns, training_patterns)
            covariance -= cross @ inverse @ cross.T
        mean = _to_probit(findings["score"].to_numpy()) * np.sqrt(1 + np.diag(covariance))
        return JointPosterior(mean, covariance)

    def _compute_pattern_features(self, facts: pd.DataFrame, features: Features) -> PatternFeatures:
        return self._patterns.compute_features(facts, features.numeric) if self._patterns else {}

    def _compute_prior_mean(self, features: Features) -> Floats:
        prior = features.numeric[:, 0].astype(np.float64)
        return np.asarray(_to_probit(prior) * np.sqrt(1 + _compute_prior_variance(features)))

    def _standardize_numeric(self, features: Features) -> Floats:
        numeric = np.clip((np.arcsinh(features.numeric) - self._center) * self._scale, -3, 3)
        present_count = np.isfinite(numeric).sum(axis=1, keepdims=True)
        return np.asarray(np.nan_to_num(numeric) * np.sqrt(NUMERIC_VARIANCE / (present_count + 4)))

    def _compute_covariance(self, first: Features, second: Features) -> Floats:
        feature_hashes = _collect_feature_hashes(second)
        shared = (
            _build_design_matrix(first, feature_hashes)
            @ _build_design_matrix(second, feature_hashes).T
        ).toarray()
        return np.asarray(
            shared + self._standardize_numeric(first) @ self._standardize_numeric(second).T
        )


def _add_pattern_covariance(
    covariance: Floats, first: PatternFeatures, second: PatternFeatures
) -> None:
    """Add to `covariance` that of the facts with the features `first` and those with `second`."""
    for scope, (rows, design) in first.items():
        if scope in second:
            other_rows, other_design = second[scope]
            covariance[np.ix_(rows, other_rows)] += design @ other_design.T


def _to_probit(scores: Floats) -> Floats:
    return np.asarray(ndtri(PROBABILITY_EPSILON + (1 - 2 * PROBABILITY_EPSILON) * scores))


def _collect_feature_hashes(features: Features) -> pd.Index:
    return pd.Index(np.unique(features.categorical[features.categorical > 0]))


def _get_feature_indices(features: Features, feature_hashes: pd.Index) -> NDArray[np.intp]:
    """Return the index of each categorical feature in `feature_hashes`, or -1."""
    return feature_hashes.get_indexer(pd.Index(features.categorical.ravel())).reshape(
        features.categorical.shape
    )


def _compute_prior_variance(features: Features) -> Floats:
    return np.asarray((features.categorical > 0) @ CATEGORICAL_VARIANCES + NUMERIC_VARIANCE)


def _build_design_matrix(features: Features, feature_hashes: pd.Index) -> sparse.csr_array:
    indices = _get_feature_indices(features, feature_hashes)
    rows, columns = np.nonzero(indices >= 0)
    entries = np.sqrt(CATEGORICAL_VARIANCES)[columns], (rows, indices[rows, columns])
    return sparse.csr_array(entries, shape=(len(indices), len(feature_hashes)))
