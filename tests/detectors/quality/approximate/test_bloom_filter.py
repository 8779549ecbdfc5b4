import numpy as np
import pytest

from detectors.quality.approximate.bloom_filter import BloomCounter


def estimate_fraction(bits, seed, balanced=False):
    """Estimate the distinct fraction of 5,000 items, of which 3,500 are distinct."""
    rng = np.random.default_rng(seed)
    distinct = rng.integers(2**64, size=3500, dtype=np.uint64)
    counter = BloomCounter(bits, rng, balanced)
    counter.add(rng.permutation(np.concatenate([distinct, distinct[:1500]])))
    return counter.estimate_distinct_fraction()


def test_a_high_load_is_corrected_for_false_positives():
    measures = [estimate_fraction(2**14, seed) for seed in range(30)]
    assert np.mean([measure.value for measure in measures]) == pytest.approx(0.7, abs=0.002)
    assert np.mean([measure.low <= 0.7 <= measure.high for measure in measures]) >= 0.85


@pytest.mark.parametrize("balanced", [False, True])
def test_a_low_load_is_nearly_exact(balanced):
    assert estimate_fraction(2**22, 0, balanced).value == pytest.approx(0.7, abs=0.001)


def test_the_balanced_filter_widens_its_interval_for_false_negatives():
    plain, balanced = estimate_fraction(2**15, 0), estimate_fraction(2**15, 0, balanced=True)
    assert balanced.low <= 0.7 <= balanced.high
    assert balanced.high > plain.high + 0.01


def test_a_saturated_filter_has_an_upper_bound_of_one():
    assert estimate_fraction(64, 0).high == 1
