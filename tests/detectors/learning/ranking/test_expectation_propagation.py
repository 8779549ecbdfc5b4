import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from detectors.learning.ranking.expectation_propagation import (
    LABEL_NOISE_RATE,
    compute_normal_density,
    infer_posterior,
)


@given(st.floats(-1.5, 1.5), st.integers(1, 30), st.booleans())
def test_the_posterior_mean_of_a_shared_effect_agrees_with_integration(prior, count, answer):
    accepted = np.full(count, answer)
    posterior = infer_posterior(
        np.ones((count, count)), np.full(count, prior), accepted, np.full(count, LABEL_NOISE_RATE)
    )
    effects = np.linspace(-8, 8, 4001)
    likelihood = LABEL_NOISE_RATE + (1 - 2 * LABEL_NOISE_RATE) * ndtr(
        (prior + effects) * (1 if answer else -1)
    )
    exact = np.average(effects, weights=compute_normal_density(effects) * likelihood**count)
    assert abs(posterior.dual_coefficients.sum() - exact) < 0.15
