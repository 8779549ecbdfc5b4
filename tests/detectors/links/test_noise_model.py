import numpy as np
import pytest

from detectors.links.noise_model import compute_relative_rates, fit_noise_model

# Correct links are normal around the origin, and each kind of error around its own center.
CENTERS = 5 * np.eye(3)


def sample_ratios(error_kinds, centers=CENTERS):
    """Return exact likelihood ratios for links of `error_kinds`, where -1 is a correct link."""
    means = np.where(error_kinds[:, None] >= 0, centers[error_kinds], 0)
    points = np.random.default_rng(len(error_kinds)).normal(means)
    return np.exp(points @ centers.T - (centers**2).sum(axis=1) / 2).astype(np.float32)


def fit_on_mixture(rate, centers=CENTERS):
    is_error = np.random.default_rng(0).random(40_000) < rate
    asserted, kinds = sample_ratios(np.where(is_error, 1, -1), centers), np.arange(9000) % 3
    ratios = np.vstack([asserted, sample_ratios(kinds, centers)])
    return fit_noise_model(ratios, np.zeros(len(ratios), int), kinds), asserted, is_error


@pytest.mark.parametrize("rate", [0.03, 0.15])
def test_the_rate_and_the_kind_of_noise_are_recovered(rate):
    noise, _, _ = fit_on_mixture(rate)
    assert noise.rate == pytest.approx(rate, rel=0.2)
    assert noise.weights[1] > 0.9
    assert noise.precision > 0.9


def test_the_posterior_is_calibrated():
    noise, asserted, is_error = fit_on_mixture(0.1, CENTERS * 0.7)
    posterior = noise.compute_posterior(np.log(asserted @ noise.weights))
    assert is_error[(posterior > 0.7) & (posterior < 0.9)].mean() == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize("separation", [1, 0.4, 0.1])
def test_a_graph_without_errors_has_a_low_precision_however_unpredictable(separation):
    noise, _, _ = fit_on_mixture(0, CENTERS * separation)
    assert noise.precision < 0.4


def test_a_predicate_with_more_outliers_than_expected_has_a_higher_rate():
    predicates = np.tile(np.repeat([0, 1], 10_000), 2)
    rates = np.append(np.where(predicates[:20_000], 0.2, 0.02), np.full(20_000, 0.5))
    is_outlier = np.random.default_rng(0).random(len(rates)) < rates
    relative = compute_relative_rates(is_outlier, predicates, np.ones(20_000), 1)
    assert relative[[0, -1]] == pytest.approx([0.02 / 0.11, 0.2 / 0.11], rel=0.2)
