import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.learning.rule_induction.activation import (
    RuleStatistics,
    compute_precision_bounds,
    derive_rule_state,
)


@pytest.mark.parametrize(
    ("statistics", "expected"),
    [
        (RuleStatistics(0, 0, 0), "proposed"),
        (RuleStatistics(1, 1, 0), "active"),
        (RuleStatistics(2, 1, 1), "proposed"),
        (RuleStatistics(100, 4, 0, sampled_count=4), "proposed"),
        (RuleStatistics(100, 5, 0, sampled_count=2), "active"),
        (RuleStatistics(100, 50, 0, sampled_count=0), "proposed"),
        (RuleStatistics(100, 5, 1, sampled_count=2), "proposed"),
        (RuleStatistics(10, 9, 1), "active"),
        (RuleStatistics(100, 0, 2), "proposed"),
        (RuleStatistics(100, 0, 3), "retired"),
        (RuleStatistics(100, 20, 10, sampled_count=5), "proposed"),
    ],
)
def test_a_rules_state_follows_from_its_verdicts(statistics, expected):
    assert derive_rule_state(statistics) == expected


@given(st.integers(1, 500), st.integers(0, 500))
def test_the_bounds_hold_the_observed_precision(accepted, rejected):
    low, high = compute_precision_bounds(RuleStatistics(1000, accepted, rejected))
    assert 0 <= low < accepted / (accepted + rejected) <= high + 1e-12
