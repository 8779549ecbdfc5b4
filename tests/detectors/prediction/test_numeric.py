import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detectors.prediction.numeric import _compute_held_out_medians


def describe_readings(factor=1):
    rng = random.Random(0)
    levels = [rng.gauss(100, 2) * 1.5 ** (index % 10) for index in range(200)]
    levels[0] *= factor
    return [f":station :s{i % 10}; :level {level:.2f}" for i, level in enumerate(levels)]


def test_a_number_unlike_its_own_series_is_found_and_rescaled(find_errors):
    errors = find_errors(describe_readings(factor=10))
    assert errors["r0", "level"].replacement.startswith('"101.88')
    assert {subject for subject, _ in errors} == {"r0"}


def test_series_at_different_levels_raise_no_alarm(find_errors):
    assert not find_errors(describe_readings())


@given(st.lists(st.lists(st.integers(-50, 50), min_size=2, max_size=8), min_size=1, max_size=4))
def test_each_median_leaves_its_own_row_out(groups):
    rows = [(sorted(group), rank) for group in groups for rank in range(len(group))]
    medians = _compute_held_out_medians(
        np.array([group[rank] for group, rank in rows], dtype=float),
        np.array([rank for _, rank in rows]),
        np.array([len(group) - 1 for group, _ in rows]),
    )
    assert medians.tolist() == [np.median(np.delete(group, rank)) for group, rank in rows]
