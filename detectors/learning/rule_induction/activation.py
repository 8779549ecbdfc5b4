"""Derive a general rule's state (proposed, active or retired) from the verdicts."""

from dataclasses import dataclass
from typing import Literal

from detectors.numerics.intervals import compute_wilson_interval

# Fewer accepted findings than this are no evidence about the unreviewed ones.
MIN_ACCEPTED_COUNT = 5
# The queue shows a rule's highest-scored violations first, so some must be a random sample.
MIN_SAMPLED_COUNT = 2
# Five accepted findings out of five just reach this; after one rejection it takes nine.
ACTIVE_PRECISION = 0.7
# One or two rejections may be label noise.
MIN_REJECTED_COUNT = 3
# A rule is retired once it is clear that it is wrong more often than right.
RETIRED_PRECISION = 0.5
# One-sided 90% confidence.
Z_SCORE = 1.2816

RuleState = Literal["proposed", "active", "retired"]


@dataclass(frozen=True)
class RuleStatistics:
    """Counts of a rule's findings. `sampled_count` is the accepted ones drawn at random."""

    violation_count: int
    accepted_count: int
    rejected_count: int
    sampled_count: int = 0


def compute_precision_bounds(statistics: RuleStatistics) -> tuple[float, float]:
    """Return the Wilson interval of the fraction of the rule's findings that are errors."""
    settled_count = statistics.accepted_count + statistics.rejected_count
    low, high = compute_wilson_interval(statistics.accepted_count, settled_count, Z_SCORE)
    return float(low), float(high)


def derive_rule_state(statistics: RuleStatistics) -> RuleState:
    """Return the state that `statistics` supports. An active rule can become proposed again."""
    low, high = compute_precision_bounds(statistics)
    if (
        statistics.accepted_count
        and not statistics.rejected_count
        and statistics.accepted_count >= statistics.violation_count
    ):
        return "active"
    # With this many accepted, the rule is precise enough whatever the unseen findings are.
    is_precise_enough = statistics.accepted_count >= ACTIVE_PRECISION * statistics.violation_count
    is_sampled = statistics.sampled_count >= MIN_SAMPLED_COUNT or is_precise_enough
    if statistics.accepted_count >= MIN_ACCEPTED_COUNT and is_sampled and low >= ACTIVE_PRECISION:
        return "active"
    if statistics.rejected_count >= MIN_REJECTED_COUNT and high < RETIRED_PRECISION:
        return "retired"
    return "proposed"
