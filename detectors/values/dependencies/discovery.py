"""Discovery of approximate functional dependencies, and of the field that names a source.

Two resources with the same key agree on every field that the key determines. The search therefore
compares a few hundred such pairs for each key, whatever the size of the graph.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.thresholds import (
    COMMON_FRACTION,
    HIGH_CONFIDENCE,
    MIN_FREQUENT_COUNT,
    MIN_SAMPLE_SIZE,
    MIN_SUPPORT,
    NEARLY_ALL_FRACTION,
    RARE_FRACTION,
)
from detectors.values.column_store import ColumnStore
from detectors.values.value_profile import ValueProfile

MAX_KEY_COUNT = 500
MAX_PAIR_COUNT = 400
# The agreement beyond chance (Cohen's kappa) that makes a dependency. Sources may mostly disagree
# and still describe one entity.
MIN_KAPPA, MIN_SOURCED_KAPPA = 0.7, 0.25
MAX_KEYS_PER_FIELD = 3
MAX_SOURCE_COUNT = 500


@dataclass(frozen=True)
class Determinant:
    """A key field, its kappa for each dependent field, and the field that names the source."""

    key: int
    dependents: dict[int, float]
    source: int | None = None


def find_determinants(profile: ValueProfile) -> list[Determinant]:
    """Return the fields of `profile` that best determine other fields."""
    columns = profile.columns
    # Measurements are equal only by chance.
    is_measurement = columns.compute_fractions(columns.numbers % 1 > 0) > COMMON_FRACTION
    fields = np.flatnonzero((columns.sizes >= MIN_SAMPLE_SIZE) & ~is_measurement)
    pairs = {key: _sample_pairs(profile, key) for key in fields.tolist()}
    keys = sorted((key for key in pairs if len(pairs[key])), key=lambda key: -columns.sizes[key])
    if len(keys) > MAX_KEY_COUNT:
        profile.notes.append(
            f"Dependencies were sought for the {MAX_KEY_COUNT} most used of {len(keys):,} "
            "properties whose values repeat."
        )
    is_nominal = ~(
        columns.get_typed_field_mask(columns.numbers)
        | columns.get_typed_field_mask(columns.moments)
    )
    determinants = [
        _evaluate_key(columns, key, pairs[key], is_nominal) for key in keys[:MAX_KEY_COUNT]
    ]
    return _select_determinants(columns, determinants)


def _sample_pairs(profile: ValueProfile, key: int) -> Ints:
    """Return rows of two subjects with the same `key`. Large groups are undersampled."""
    subjects, values = profile.columns.get_single_values(key)
    rng = np.random.default_rng(0)
    order = rng.permutation(len(values))
    order = order[np.argsort(values[order], kind="stable")]
    subjects, values = subjects[order], values[order]
    indices = np.flatnonzero((values[1:] == values[:-1]) & ~profile.is_excluded(key, values[1:]))
    _, groups, sizes = np.unique(values[indices], return_inverse=True, return_counts=True)
    if len(sizes) < MIN_FREQUENT_COUNT or len(indices) < MIN_SAMPLE_SIZE:
        indices = indices[:0]
    elif len(indices) > MAX_PAIR_COUNT:
        weights = 1 / np.sqrt(sizes[groups])
        indices = rng.choice(indices, MAX_PAIR_COUNT, replace=False, p=weights / weights.sum())
    return np.stack([subjects[indices], subjects[indices + 1]], axis=1)


def _compute_agreement(left: Ints, right: Ints) -> tuple[Floats, Ints]:
    """Return, by column, the fraction of comparable rows that are equal, and their number."""
    is_comparable = (left >= 0) & (right >= 0)
    pair_counts = is_comparable.sum(axis=0)
    return (is_comparable & (left == right)).sum(axis=0) / np.maximum(pair_counts, 1), pair_counts


def _evaluate_key(columns: ColumnStore, key: int, pairs: Ints, is_nominal: Flags) -> Determinant:
    fields = columns.get_cooccurring_fields(key, columns.sizes > 0)
    if not len(fields):
        return Determinant(key, {})
    left, right = np.split(columns.get_object_matrix(fields, pairs.T.ravel()), 2)
    agreement, pair_counts = _compute_agreement(left, right)
    chance, _ = _compute_agreement(left, np.random.default_rng(0).permutation(right))
    is_comparable = pair_counts >= MIN_SAMPLE_SIZE
    # Where nearly all random pairs agree, the key explains nothing.
    is_informative = is_comparable & (chance <= HIGH_CONFIDENCE)
    kappa = np.divide(agreement - chance, 1 - chance, np.zeros_like(chance), where=is_informative)

    def select_dependents(min_kappa: float) -> dict[int, float]:
        mask = kappa >= min_kappa
        return dict(zip(fields[mask].tolist(), kappa[mask], strict=True))

    if len(dependents := select_dependents(MIN_SOURCED_KAPPA)) > 1:
        for source in fields[(agreement < RARE_FRACTION) & is_comparable]:
            if is_nominal[source] and _is_source(columns, key, source):
                return Determinant(key, dependents, int(source))
    return Determinant(key, select_dependents(MIN_KAPPA))


def _is_source(columns: ColumnStore, key: int, source: int) -> bool:
    """Return whether each value of the field `source` occurs once with many values of `key`."""
    subjects, keys = columns.get_single_values(key)
    sources = columns.get_objects(source, subjects)
    mask = sources >= 0
    source_count = len(np.unique(sources[mask]))
    report_count = len(np.unique(keys[mask].astype(np.int64) << 32 | sources[mask]))
    return bool(
        MIN_SUPPORT <= source_count <= MAX_SOURCE_COUNT
        and report_count >= NEARLY_ALL_FRACTION * len(subjects)
        and report_count >= MIN_SUPPORT * len(np.unique(keys))
        and report_count >= MIN_SAMPLE_SIZE * source_count / 2
    )


def _compute_mean_group_size(columns: ColumnStore, key: int) -> float:
    _, keys = columns.get_single_values(key)
    return len(keys) / len(np.unique(keys))


def _select_determinants(columns: ColumnStore, candidates: list[Determinant]) -> list[Determinant]:
    """Return one key for each source, and the few best keys for each other field."""
    sourced: list[Determinant] = []
    used_fields: set[int] = set()
    # A reported field also identifies entities, but splits those that sources disagree on. The
    # true key therefore has the largest groups.
    for candidate in sorted(
        (candidate for candidate in candidates if candidate.source is not None),
        key=lambda candidate: -_compute_mean_group_size(columns, candidate.key),
    ):
        if not used_fields & {candidate.key, *candidate.dependents}:
            sourced.append(candidate)
            used_fields |= {candidate.key, *candidate.dependents}
    keys_by_field = defaultdict(list)
    for candidate in candidates:
        for field, kappa in candidate.dependents.items():
            if not used_fields & {candidate.key, field} and kappa >= MIN_KAPPA:
                keys_by_field[field].append((-kappa, candidate.key))
    dependents_by_key: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for field, keys in keys_by_field.items():
        for negative_kappa, key in sorted(keys)[:MAX_KEYS_PER_FIELD]:
            dependents_by_key[key][field] = -negative_kappa
    return sourced + [Determinant(*item) for item in dependents_by_key.items()]
