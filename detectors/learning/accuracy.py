"""Estimate the fraction of a graph's facts that are right, from the audit sample's verdicts."""

from collections.abc import Iterable

from detectors.base import Label


def estimate_accuracy(labels: Iterable[Label]) -> tuple[float, float, float] | None:
    """Return the accuracy and its 95% Jeffreys interval, or None if `labels` has no audit fact."""
    from scipy.special import betaincinv

    is_error = [label.accepted for label in labels if label.is_audit_sample]
    if not is_error:
        return None
    wrong_count, right_count = sum(is_error), len(is_error) - sum(is_error)
    low, high = betaincinv(right_count + 0.5, wrong_count + 0.5, [0.025, 0.975])
    return (
        right_count / len(is_error),
        float(low) if right_count else 0.0,
        float(high) if wrong_count else 1.0,
    )
