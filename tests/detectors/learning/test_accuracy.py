import numpy as np

from detectors.base import Label
from detectors.learning.accuracy import estimate_accuracy


def test_the_accuracy_interval_has_95_percent_coverage():
    rng, covered = np.random.default_rng(0), []
    for true_accuracy in rng.uniform(0.6, 0.99, 1000):
        is_error = rng.random(40) > true_accuracy
        _, low, high = estimate_accuracy(
            Label("wrong", "", "", "", w, is_audit_sample=True) for w in is_error
        )
        covered.append(low <= true_accuracy <= high)
    assert 0.93 <= np.mean(covered) <= 0.98


def test_only_the_audit_sample_counts_towards_accuracy():
    assert estimate_accuracy([Label("wrong", "", "", "", accepted=True)]) is None
