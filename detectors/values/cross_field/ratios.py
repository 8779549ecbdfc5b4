"""Products that nearly always hold: population = density × area, or metres = 0.3048 × feet.

In logarithms such a relation is a sum with a constant. The constant depends only on the units,
and cancels in the difference between two resources, which is what the search compares.
"""

import re
from collections.abc import Iterator

import numpy as np

from detectors.catalog import values as messages
from detectors.messages import Message
from detectors.numerics.arrays import Floats, Ints
from detectors.thresholds import (
    COMMON_FRACTION,
    MAJORITY_FRACTION,
    MIN_SAMPLE_SIZE,
    NEARLY_ALL_FRACTION,
    RARE_FRACTION,
    ROUNDING_TOLERANCE,
)
from detectors.values.cross_field.equations import MAX_MAGNITUDE, Equation
from detectors.values.value_profile import ValueProfile

# Published numbers are rounded, and differ in year or definition.
LOG_RESIDUAL_TOLERANCE = 0.08
# Copies of one quantity give many equivalent relations. Each must add a new field.
MAX_RELATIONS_PER_FIELD = 16
# A relation whose errors are mostly below this is a conversion or a definition.
EXACT_TOLERANCE = 0.001
# The smallest logarithmic difference that the tolerance cannot explain.
MIN_DIFFERENCE = 0.2
# Integers with a median below this are counts, such as a quantity, and so are not rounded.
MAX_COUNT_MEDIAN = 30

_QUOTIENT_NAME = re.compile(
    r"densit|\bper\b|\brat(e|io)\b|average|\bmean\b|percent|share|speed|index"
)


def find_ratio_equations(profile: ValueProfile) -> Iterator[Equation]:
    """Yield the equations `a = k × b` and `a = k × b × c` that hold between numeric fields."""
    numbers = profile.columns.numbers
    is_in_range = (numbers > 1 / MAX_MAGNITUDE) & (numbers < MAX_MAGNITUDE)
    logs = np.log(np.where(is_in_range, numbers, np.nan))
    seen: set[frozenset[int]] = set()
    for field, other_fields, sample in profile.columns.iter_samples(logs):
        for columns in _find_factor_columns(sample):
            fields = [field, *other_fields[columns].tolist()]
            if frozenset(fields) not in seen and (equation := _fit_equation(profile, fields, logs)):
                seen.add(frozenset(fields))
                yield equation


def _find_factor_columns(sample: Floats) -> list[list[int]]:
    """Return the columns of `sample`, singly or in pairs, whose changes sum to the first's."""
    # Adjacent rows should lack the same columns, or few differences would remain.
    differences = np.diff(sample[np.lexsort(np.isnan(sample).T)], axis=0).astype(np.float32)
    differences[np.abs(differences) < MIN_DIFFERENCE] = np.nan
    differences = differences[~np.isnan(differences[:, 0])]
    product, factors = differences[:, :1], differences[:, 1:]
    single_counts = _count_satisfied(product - factors)
    residuals = product[:, :, None] - factors[:, :, None] - factors[:, None, :]
    pair_counts = np.triu(_count_satisfied(residuals), 1)
    best_singles = np.argsort(-single_counts, kind="stable")[:2].tolist()
    selected = [[column] for column in best_singles if single_counts[column]]
    covered: set[int] = set()
    for index in np.argsort(-pair_counts, None, "stable")[: np.count_nonzero(pair_counts)]:
        columns = [*divmod(int(index), len(pair_counts))]
        if not covered.issuperset(columns):
            covered.update(columns)
            selected.append(columns)
    return selected[:MAX_RELATIONS_PER_FIELD]


def _count_satisfied(residuals: Floats) -> Ints:
    """Return the number of small `residuals`, or 0 if too few. Each involves two resources."""
    counts = (np.abs(residuals) < np.sqrt(2) * LOG_RESIDUAL_TOLERANCE).sum(axis=0)
    totals = (~np.isnan(residuals)).sum(axis=0)
    min_counts = np.maximum(MAJORITY_FRACTION**2 * totals, MIN_SAMPLE_SIZE / 2)
    return np.where(counts >= min_counts, counts, 0)


def _fit_equation(profile: ValueProfile, fields: list[int], logs: Floats) -> Equation | None:
    """Return the first of `fields` as a constant times the product of the others, if that holds."""
    subjects, objects = profile.columns.get_complete_rows(fields, logs)
    actual_logs, numbers = logs[objects], profile.columns.numbers[objects]
    if len(subjects) < MIN_SAMPLE_SIZE:
        return None
    signs = np.array([1, -1, -1][: len(fields)])
    residuals = actual_logs @ signs
    residuals -= np.median(residuals)
    excess = np.abs(residuals) - _estimate_rounding_error(numbers).sum(axis=1)
    satisfied_fraction = float(np.mean(excess < LOG_RESIDUAL_TOLERANCE))
    median_residual = float(np.median(np.abs(residuals)))
    # Values that hardly vary, such as years, are proportional to anything.
    if (
        np.ptp(np.quantile(actual_logs[:, 0], [RARE_FRACTION, NEARLY_ALL_FRACTION]))
        < MIN_DIFFERENCE
        or satisfied_fraction < MAJORITY_FRACTION
        or median_residual > LOG_RESIDUAL_TOLERANCE / 2
    ):
        return None
    is_exact = max(median_residual, np.quantile(excess, 1 - COMMON_FRACTION)) < EXACT_TOLERANCE
    errors = np.where(excess >= (ROUNDING_TOLERANCE if is_exact else MIN_DIFFERENCE), excess, 0)
    names = [profile.fields[field].name for field in fields]
    expected_logs = actual_logs - residuals[:, None] * signs
    log10_residuals = np.log10(np.e) * residuals
    exponents = np.round(log10_residuals).astype(int)
    exponents[np.abs(log10_residuals - exponents) > ROUNDING_TOLERANCE] = 0

    def build_message(row: int, column: int) -> Message:
        operands = [
            messages.OPERAND(property=name, number=number)
            for name, number in zip(names, numbers[row], strict=True)
        ]
        message = messages.RATIO_VIOLATED(
            operands=operands[:column] + operands[column + 1 :],
            property=names[column],
            expected=np.exp(expected_logs[row, column]),
            actual=numbers[row, column],
        )
        factor = 10.0 ** abs(int(exponents[row]))
        return messages.DECIMAL_SHIFT(reason=message, factor=factor) if factor > 1 else message

    return Equation(
        *("ratio", fields, subjects, objects, actual_logs, expected_logs, errors, is_exact),
        derived_index=_find_derived_index(names),
        build_message=build_message,
        decimal_shifts=-exponents[:, None] * signs,
    )


def _estimate_rounding_error(numbers: Floats) -> Floats:
    """Return the relative error that rounding to the digits of `numbers` can have caused."""
    steps = np.zeros_like(numbers)
    for step in (0.01, 0.1, 1.0):
        is_multiple = np.abs(numbers / step - np.round(numbers / step)) < 1e-6
        steps = np.where(is_multiple, step, steps)
    steps[:, (steps == 1).all(axis=0) & (np.median(numbers, axis=0) < MAX_COUNT_MEDIAN)] = 0
    errors: Floats = np.minimum(steps / 2 / numbers, np.log(2))
    return errors


def _find_derived_index(names: list[str]) -> int | None:
    """Return the index of the factor that is named like a quotient, or else of the product."""
    quotients = (index for index in (1, 2) if _QUOTIENT_NAME.search(names[index].lower()))
    return next(quotients, 0) if len(names) > 2 else None
