import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.prediction.surprises import compute_tails


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0, 1, 3, 7, 50, 1e6]))))
def test_a_tail_counts_the_groups_ratios_from_its_square_root_up(rows):
    groups, ratios = np.array(rows).reshape(-1, 2).T
    expected = [
        np.mean(np.maximum(ratios[groups == group], 1) >= max(ratio, 1) ** 0.5)
        for group, ratio in rows
    ]
    assert compute_tails(groups, ratios).tolist() == pytest.approx(expected)
