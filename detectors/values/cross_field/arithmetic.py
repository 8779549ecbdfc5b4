"""Numbers that violate a ratio or a sum which nearly always holds."""

from collections.abc import Iterator

from detectors.values.candidates import Candidate
from detectors.values.cross_field.equations import attribute_violations
from detectors.values.cross_field.ratios import find_ratio_equations
from detectors.values.cross_field.sums import find_sum_equations
from detectors.values.value_profile import ValueProfile


def find_arithmetic_violations(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield the values that are the likely cause of a violated equation."""
    equations = [*find_ratio_equations(profile), *find_sum_equations(profile)]
    return attribute_violations(profile, equations)
