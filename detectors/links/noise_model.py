"""The rate and the kinds of noise among a graph's links, estimated without labels.

The asserted links are a mixture of correct links and of errors that resemble the negative samples.
Where correct links are rare, asserted links occur only as errors, so their density relative to the
negative samples is the noise rate (the best-bin estimate of Garg et al., 2021).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.thresholds import EPSILON, HIGH_CONFIDENCE, MIN_EXAMPLE_COUNT, RARE_FRACTION

# The fractions of the negative samples, highest ratios first, in the best bin and in a wide one.
BIN_FRACTIONS = (0.15, 0.5)
# The asserted links, highest ratios first, from which the kinds of noise are estimated.
OUTLIER_FRACTION = RARE_FRACTION / 2
# Even a graph without errors has about this rate of correct links that look like noise.
VALID_OUTLIER_RATE = 0.006
# A higher estimate shows that the links are unpredictable, not that they are wrong.
MAX_NOISE_RATE = 0.25


@dataclass(frozen=True)
class NoiseModel:
    """The `weights` of the kinds of error, which sum to 1, and the noise rate of their mixture.

    `bin_rates` are its estimates in the bins of `BIN_FRACTIONS`. The wide bin holds the links whose
    mixed likelihood ratio reaches `threshold`.
    """

    weights: Floats
    bin_rates: tuple[float, float]
    threshold: float

    @property
    def rate(self) -> float:
        return min(max(self.bin_rates[0], VALID_OUTLIER_RATE / 2), MAX_NOISE_RATE)

    @property
    def precision(self) -> float:
        """The fraction of the links that look like noise which are errors, not valid outliers.

        Errors give the same estimate in both bins. The tail of the correct links thins out
        towards the best bin, so a difference between the estimates shows valid outliers.
        """
        best, wide = self.bin_rates
        valid_rate = VALID_OUTLIER_RATE + max(wide - min(best, MAX_NOISE_RATE), 0)
        return 1 / (1 + (valid_rate / self.rate) ** 3)

    def compute_posterior(self, log_ratios: Floats) -> Floats:
        """Return the probability that links with the mixed `log_ratios` look like noise."""
        return np.asarray(expit(log_ratios.astype(float) + logit(self.rate)))


def fit_noise_model(ratios: Floats, predicates: Ints, kinds: Ints) -> NoiseModel:
    """Estimate the noise among asserted links, given negative samples of known `kinds`.

    `ratios`, with a column for each kind, and `predicates` cover the asserted links and then the
    negative samples. The weights start even among the kinds that can be distinguished from asserted
    links. As far as there is evidence of noise, they move to the mixture that explains the links of
    highest ratio.
    """
    asserted, negatives = np.split(ratios, [len(ratios) - len(kinds)])
    kind_counts = np.bincount(kinds, minlength=asserted.shape[1])

    def evaluate(weights: Floats, match_predicates: bool = False) -> NoiseModel:
        weights = (weights / weights.sum()).astype(np.float32)
        mixed, sample_weights = ratios @ weights, weights[kinds] / kind_counts[kinds]
        if match_predicates:
            # Errors may be confined to a few predicates, whose samples then have to set the bins.
            is_outlier = mixed >= np.quantile(mixed[: len(asserted)], 1 - OUTLIER_FRACTION)
            rates = compute_relative_rates(is_outlier, predicates, sample_weights, 1)
            sample_weights = sample_weights * rates[len(asserted) :]
        thresholds = np.quantile(
            mixed[len(asserted) :],
            1 - np.array(BIN_FRACTIONS),
            weights=sample_weights,
            method="inverted_cdf",
        )
        best, wide = np.mean(mixed[: len(asserted)] >= thresholds[:, None], axis=1) / BIN_FRACTIONS
        return NoiseModel(weights, (best, wide), thresholds[-1])

    # The rate of a kind alone is estimated near 1 if it resembles correct links.
    overlap = [
        evaluate(row).bin_rates[-1] if count else 1
        for row, count in zip(np.eye(len(kind_counts)), kind_counts, strict=True)
    ]
    prior = np.maximum(1 - np.array(overlap), EPSILON) ** 2
    prior *= kind_counts / (kind_counts + MIN_EXAMPLE_COUNT)
    default = fitted = evaluate(prior)
    for _ in range(2):
        mixture = _estimate_mixture(asserted, negatives, kinds, fitted.weights)
        fitted = evaluate(mixture * prior, match_predicates=True)

    if fitted.precision < HIGH_CONFIDENCE:
        # On few links, EM spreads its weight over similar kinds, so each is also tried alone.
        singles = [
            evaluate(row, match_predicates=True) for row in np.eye(len(prior))[prior > 1 / 2]
        ]
        best = max(singles, key=lambda model: model.precision, default=fitted)
        explains_more = best.rate * best.precision > fitted.rate * fitted.precision
        fitted = best if best.precision >= HIGH_CONFIDENCE and explains_more else fitted
    # Some weight always stays on the kinds that the estimate may have overlooked.
    has_noise = fitted.bin_rates[0] > VALID_OUTLIER_RATE
    confidence = has_noise * min(2 * fitted.precision, 1 - RARE_FRACTION)
    blended = evaluate(confidence * fitted.weights + (1 - confidence) * default.weights)
    return replace(blended, bin_rates=fitted.bin_rates)


def _estimate_mixture(asserted: Floats, negatives: Floats, kinds: Ints, weights: Floats) -> Floats:
    """Return each kind's rate, up to a factor, by EM on the links that `weights` rank highest."""
    ratios = asserted @ weights
    cutoff = np.quantile(ratios, 1 - OUTLIER_FRACTION)
    top_counts = np.bincount(kinds, negatives @ weights >= cutoff, len(weights))
    recall = (top_counts + 1) / (np.bincount(kinds, minlength=len(weights)) + 1)
    likelihoods, mixture = asserted[ratios >= cutoff] / recall + EPSILON**2, np.ones(len(weights))
    for _ in range(2 * MIN_EXAMPLE_COUNT):
        posterior = likelihoods * mixture
        mixture = (posterior / posterior.sum(axis=1, keepdims=True)).mean(axis=0)
    # A kind that seldom reaches the cutoff is not extrapolated from its few links there.
    return np.asarray(mixture / np.maximum(recall, 2 * BIN_FRACTIONS[0]))


def compute_relative_rates(
    is_outlier: Flags, predicates: Ints, negative_weights: Floats, pseudocount: int
) -> Floats:
    """Return for each row its predicate's noise rate relative to the graph's.

    `is_outlier` and `predicates` cover the asserted links and then the negative samples, one for
    each of `negative_weights`. `pseudocount` shrinks the result towards 1.
    """
    count, predicate_count = len(predicates) - len(negative_weights), int(predicates.max()) + 1
    observed = np.bincount(predicates[:count], is_outlier[:count], predicate_count)
    negative_mass = is_outlier[count:] * negative_weights
    expected = np.bincount(predicates[count:], negative_mass, predicate_count)
    expected *= observed.sum() / max(expected.sum(), EPSILON)
    return np.asarray(((observed + pseudocount) / (expected + pseudocount))[predicates])
