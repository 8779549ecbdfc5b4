"""Bayesian probit regression by expectation propagation, with label noise.

Rasmussen and Williams (2006), section 3.6, with sites updated in parallel. A finding is accepted
with probability `noise_rate + (1 - 2 * noise_rate) * Phi(f)`, where f is its prior mean plus the
effects of its features. Features are scaled so that each effect has a standard normal prior.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import ndtr

Floats = NDArray[np.float64]

# The fraction of verdicts that are expected to be mistakes.
LABEL_NOISE_RATE = 0.05
# A verdict that looks like a mistake would widen the posterior, which a Gaussian site cannot do.
_MIN_SITE_PRECISION = 0.02
_DAMPING, _CONVERGENCE_TOLERANCE = 0.6, 0.005


def compute_normal_density(z: Floats) -> Floats:
    return np.asarray(np.exp(-0.5 * z**2) / np.sqrt(2 * np.pi))


def compute_verdict_update(
    mean: Floats, variance: Floats, sign: Floats, noise_rate: Floats | float = LABEL_NOISE_RATE
) -> tuple[Floats, Floats]:
    """Return the gradient and the curvature of a verdict's log likelihood in `mean`.

    The verdict adds `gradient * variance` to the mean, and subtracts `curvature * variance**2`
    from the variance. `sign` is 1 for an accept and -1 for a reject.
    """
    scale = np.sqrt(1 + variance)
    z = sign * mean / scale
    gradient = (
        sign
        * (1 - 2 * noise_rate)
        * compute_normal_density(z)
        / (noise_rate + (1 - 2 * noise_rate) * ndtr(z))
        / scale
    )
    return gradient, np.maximum(gradient * (gradient + mean / scale**2), 0)


@dataclass(frozen=True)
class Posterior:
    """The posterior in dual form.

    With k the covariances of a finding with the labelled ones, its mean moves by
    `k @ dual_coefficients` and its variance falls by `k @ inverse @ k`. The cavity mean and
    variance are each labelled finding's leave-one-out prediction.
    """

    dual_coefficients: Floats
    inverse: Floats
    precisions: Floats
    cavity_mean: Floats
    cavity_variance: Floats


def infer_posterior(
    covariance: Floats, prior: Floats, accepted: NDArray[np.bool_], noise_rate: Floats
) -> Posterior:
    """Return the posterior for the labels `accepted`, under the `prior` mean and `covariance`."""
    sign = np.where(accepted, 1.0, -1.0)
    # Initial sites that trust every verdict let several that agree overrule a confident prior.
    precisions = np.full(len(sign), 0.4)
    shifts = precisions * sign * 1.5
    for _ in range(30 if len(sign) < 1000 else 6):
        inverse = linalg.inv(covariance + np.diag(1 / precisions), assume_a="pos")
        dual_coefficients = inverse @ (shifts / precisions - prior)
        diagonal = np.diag(inverse)
        mean, variance = (
            shifts / precisions - dual_coefficients / diagonal,
            1 / diagonal - 1 / precisions,
        )
        posterior = Posterior(dual_coefficients, inverse, precisions, mean, variance)

        gradient, curvature = compute_verdict_update(mean, variance, sign, noise_rate)
        new_precisions = np.maximum(curvature / (1 - curvature * variance), _MIN_SITE_PRECISION)
        shift_change = gradient + new_precisions * (mean + variance * gradient) - shifts
        if (
            max(np.abs(shift_change).max(), np.abs(new_precisions - precisions).max())
            < _CONVERGENCE_TOLERANCE
        ):
            break
        precisions = precisions + _DAMPING * (new_precisions - precisions)
        shifts = shifts + _DAMPING * shift_change
    return posterior
