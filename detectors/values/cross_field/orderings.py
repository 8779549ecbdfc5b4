"""Pairs of values that violate an order which nearly always holds: an end before its start."""

import re
from collections.abc import Iterator

import numpy as np

from detectors.catalog import values as messages
from detectors.graph.terms import get_lexical_form
from detectors.numerics.arrays import Floats, Ints
from detectors.priors import compute_consistency
from detectors.rules import LessThan
from detectors.thresholds import (
    MIN_DOMINANCE_RATIO,
    MIN_SAMPLE_SIZE,
    NEARLY_ALL_FRACTION,
)
from detectors.values.candidates import Candidate
from detectors.values.cross_field.outlier_scores import compute_surprise
from detectors.values.value_profile import ValueProfile

_START_NAME = re.compile(
    r"\b(start|begin|birth|born|from|min|minimum|low|lowest|first|open|created)"
)
_END_NAME = re.compile(r"\b(end|death|died|until|to\b|max|high|last|clos|modified|updated)")


def find_ordering_violations(profile: ValueProfile) -> Iterator[Candidate]:
    """Yield both values of each pair of dates or numbers that is in the wrong order."""
    columns = profile.columns
    for term_values in (columns.moments, columns.numbers):
        for start_field, other_fields, sample in columns.iter_samples(term_values):
            greater_columns = _find_greater_columns(sample, term_values is columns.moments)
            for end_field in other_fields[greater_columns].tolist():
                yield from _check_field_pair(profile, [start_field, end_field], term_values)


def _find_greater_columns(sample: Floats, are_dates: bool) -> Ints:
    """Return the other columns of `sample` that are mostly greater than the first."""
    starts, ends = sample[:, :1], sample[:, 1:]
    less_counts, greater_counts = (ends < starts).sum(axis=0), (ends > starts).sum(axis=0)
    chance_counts = (ends < np.roll(starts, len(starts) // 2)).sum(axis=0)
    is_significant = are_dates | (chance_counts > 2 * less_counts + 1)
    return np.flatnonzero(is_significant & (greater_counts > MIN_DOMINANCE_RATIO * less_counts))


def _check_field_pair(
    profile: ValueProfile, fields: list[int], term_values: Floats
) -> Iterator[Candidate]:
    subjects, objects = profile.columns.get_complete_rows(fields, term_values)
    mask = ~np.logical_or(*map(profile.is_excluded, fields, objects.T, strict=True))
    subjects, objects = subjects[mask], objects[mask]
    starts, ends = term_values[objects].T
    rows = np.flatnonzero(starts > ends)
    if len(subjects) < MIN_SAMPLE_SIZE or not len(rows):
        return
    are_dates = term_values is profile.columns.moments
    start_field, end_field = (profile.fields[field] for field in fields)
    is_named = _is_order_implied(start_field.name.lower(), end_field.name.lower(), are_dates)
    count = len(subjects) - len(rows)
    # One number is often below another by chance or by its scale, so numbers need fitting names.
    if not is_named and not (are_dates and count >= NEARLY_ALL_FRACTION * len(subjects)):
        return
    start_mask = compute_surprise(starts[rows], starts) > compute_surprise(ends[rows], ends) + 1
    # A year BC that lost its sign.
    start_mask |= (ends[rows] < 0) & (-starts[rows] <= ends[rows])
    is_temporal = are_dates or "year" in end_field.name
    template = messages.EARLIER_THAN_START if is_temporal else messages.LESS_THAN_START
    texts = map(get_lexical_form, profile.graph.get_terms(objects[rows].ravel()))
    for row, is_start_wrong in zip(rows, start_mask, strict=True):
        start, end = next(texts), next(texts)
        # A year, or a day without a time, covers every moment within it.
        if are_dates and start.startswith(end):
            continue
        message = template(
            start=start,
            end=end,
            start_property=start_field.name,
            end_property=end_field.name,
            count=count,
            total=len(subjects),
        )
        values = list(zip(fields, objects[row].tolist(), strict=True))
        for index, is_likelier in enumerate((is_start_wrong, not is_start_wrong)):
            yield Candidate(
                *values[index],
                "ordering.named" if is_named else "ordering.unnamed",
                {
                    "consistency": compute_consistency(count, len(subjects)),
                    "benign_other_value": not is_likelier,
                },
                message,
                f"{start_field.p} {end_field.p} {is_likelier}",
                LessThan(start_field.target, start_field.predicate, end_field.predicate),
                figures={"in_order": count, "with_both": len(subjects)},
                s=int(subjects[row]),
                depends_on=[values[1 - index]],
            )


def _is_order_implied(start_name: str, end_name: str, are_dates: bool) -> bool:
    """Return whether the names are those of a start and an end, such as "min age" and "max age"."""
    is_named = _START_NAME.search(start_name) and _END_NAME.search(end_name)
    has_same_stem = _START_NAME.sub("", start_name) == _END_NAME.sub("", end_name)
    return bool(is_named and (are_dates or has_same_stem or " " not in start_name + end_name))
