"""Totals that nearly always equal the sum of two parts: total area = land + water."""

from collections.abc import Iterator

import numpy as np

from detectors.catalog import values as messages
from detectors.messages import Message
from detectors.numerics.arrays import Floats
from detectors.thresholds import (
    COMMON_FRACTION,
    MAJORITY_FRACTION,
    MIN_SAMPLE_SIZE,
    MIN_SUPPORT,
    ROUNDING_TOLERANCE,
)
from detectors.values.cross_field.equations import MAX_MAGNITUDE, Equation
from detectors.values.value_profile import ValueProfile

# A sum holds within this fraction of the total, which allows for rounding.
TOLERANCE = 0.005
MAX_SUMS_PER_FIELD = 2


def find_sum_equations(profile: ValueProfile) -> Iterator[Equation]:
    """Yield the equations `a = b + c` that hold between numeric fields."""
    numbers = profile.columns.numbers
    numbers = np.where(np.abs(numbers) < MAX_MAGNITUDE, numbers, np.nan)
    for field, other_fields, sample in profile.columns.iter_samples(numbers):
        for columns in _find_addend_columns(sample.astype(np.float32)):
            fields = [field, *other_fields[columns].tolist()]
            if equation := _fit_equation(profile, fields, numbers):
                yield equation


def _find_addend_columns(sample: Floats) -> list[list[int]]:
    """Return the pairs of other columns that sum to the first, where neither is negligible."""
    total, addends = sample[:, :1], sample[:, 1:]
    tolerances = TOLERANCE * np.abs(total)
    addends = np.where(np.abs(addends) > 2 * tolerances, addends, np.nan)
    residuals = np.abs(total[:, :, None] - addends[:, :, None] - addends[:, None, :])
    counts = np.triu((residuals < tolerances[:, :, None]).sum(axis=0), 1)
    min_counts = MAJORITY_FRACTION * (~np.isnan(residuals)).sum(axis=0)
    counts[counts < np.maximum(min_counts, MIN_SAMPLE_SIZE / 2)] = 0
    best = np.argsort(-counts, axis=None, kind="stable")[:MAX_SUMS_PER_FIELD]
    return [[*divmod(int(index), len(counts))] for index in best if counts.flat[index]]


def _fit_equation(profile: ValueProfile, fields: list[int], numbers: Floats) -> Equation | None:
    subjects, objects = profile.columns.get_complete_rows(fields, numbers)
    amounts = numbers[objects]
    signs = np.array([1, -1, -1])
    residuals = amounts @ signs
    errors = np.abs(residuals) / np.maximum(np.abs(amounts).max(axis=1), 1 / MAX_MAGNITUDE)
    if (
        len(subjects) < MIN_SAMPLE_SIZE
        or min(len(np.unique(column)) for column in amounts.T) <= MIN_SUPPORT
        or np.mean(errors <= TOLERANCE) < 1 - COMMON_FRACTION
    ):
        return None
    errors = np.where(errors >= ROUNDING_TOLERANCE, errors, 0)
    names = [profile.fields[field].name for field in fields]

    def build_message(row: int, _: int) -> Message:
        return messages.SUM_VIOLATED(
            first=messages.OPERAND(property=names[1], number=amounts[row, 1]),
            second=messages.OPERAND(property=names[2], number=amounts[row, 2]),
            expected=float(amounts[row, 1:].sum()),
            property=names[0],
            actual=amounts[row, 0],
        )

    expected = np.arcsinh(amounts - residuals[:, None] * signs)
    return Equation(
        *("sum", fields, subjects, objects, np.arcsinh(amounts), expected, errors),
        is_exact=True,
        derived_index=0,
        build_message=build_message,
        decimal_shifts=np.zeros_like(objects),
    )
