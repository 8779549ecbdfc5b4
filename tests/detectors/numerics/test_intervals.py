import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm

from detectors.numerics.intervals import compute_wilson_interval


@given(st.integers(0, 500), st.integers(1, 500))
def test_the_bounds_agree_with_scipy(success_count, trial_count):
    success_count = min(success_count, trial_count)
    expected = binomtest(success_count, trial_count).proportion_ci(0.95, "wilson")
    bounds = compute_wilson_interval(success_count, trial_count, norm.ppf(0.975))
    assert bounds == pytest.approx(tuple(expected), abs=1e-9)


def test_no_trials_give_the_whole_range():
    assert compute_wilson_interval(0, 0, 2) == pytest.approx((0, 1))
