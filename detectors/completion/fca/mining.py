"""Concepts, implications and association rules of a formal context (Alam et al., section 2).

The miner enumerates minimal generators level by level: attribute sets whose extent shrinks with
every attribute. Each concept is the closure of one, and they are exactly the non-redundant
premises. One sparse product closes a whole level.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np
import pandas as pd
from scipy import sparse

from detectors.numerics.arrays import Flags, Ints, Matrix
from detectors.numerics.incidence import (
    build_incidence_matrix,
    get_cells,
    get_entries,
    select_within_budget,
)


@dataclass(frozen=True)
class SearchBounds:
    """Limits on the search. `work` is roughly the number of multiplications for one level."""

    support: int = 1
    premise: float = inf
    work: float = inf


UNBOUNDED = SearchBounds()


@dataclass(frozen=True)
class Level:
    """The minimal generators of one size, with a row for each."""

    generators: Ints  # attributes, rarest first
    subsets: Ints  # the rows of the level before that have one attribute fewer
    extents: Matrix
    counts: Matrix  # how many objects of the extent have each attribute
    complete: bool = True  # false if the bound on work left generators out

    @property
    def support(self) -> Ints:
        return np.diff(self.extents.indptr)


def iter_levels(
    table: Matrix, bounds: SearchBounds = UNBOUNDED, conclusions: Flags | None = None
) -> Iterator[Level]:
    """Yield the levels from the empty generator upwards. The last counts only `conclusions`."""
    full_set = sparse.csr_array(np.ones((1, table.shape[0]), dtype=np.int32))
    empty_generator = np.empty((1, 0), dtype=np.int64)
    level = Level(empty_generator, empty_generator, full_set, _count_attributes(full_set, table))
    while len(level.generators):
        yield level
        size = level.generators.shape[1] + 1
        if size > bounds.premise:
            return
        counted_table = table
        if size == bounds.premise and conclusions is not None:
            counted_table = sparse.csr_array(table.multiply(conclusions))
            counted_table.eliminate_zeros()
        level = _build_next_level(level, table, counted_table, bounds)


def _count_attributes(extents: Matrix, table: Matrix) -> Matrix:
    counts = sparse.csr_array(extents @ table)
    counts.sort_indices()
    return counts


def _build_next_level(
    level: Level, table: Matrix, counted_table: Matrix, bounds: SearchBounds
) -> Level:
    parent, added, support = _find_extensions(level, table, bounds.support)
    generators = np.column_stack([level.generators[parent], added])
    subsets = _find_subset_rows(level, generators, parent)
    is_minimal = ((subsets >= 0) & (level.support[subsets] > support[:, None])).all(axis=1)
    # The budget goes first to the attributes that split a large extent evenly.
    split_fraction = support / level.support[parent]
    row_length = level.extents @ np.diff(counted_table.indptr) / np.maximum(level.support, 1)
    cost = support * row_length[parent]
    is_first_level = generators.shape[1] == 1
    priority = (
        -support if is_first_level else split_fraction * (1 - split_fraction) * np.log1p(support)
    )
    # Looking an object up costs about as much as four multiplications.
    cost += 0 if is_first_level else 4 * level.support[parent]
    keep_mask = is_minimal & select_within_budget(cost * is_minimal, priority, bounds.work)
    if is_first_level:
        extents = sparse.csr_array(table.T)[added[keep_mask]]
    else:
        row, objects, _ = get_entries(level.extents[parent[keep_mask]])
        has_attribute = get_cells(table, objects, added[keep_mask][row]) > 0
        extents = build_incidence_matrix(
            row[has_attribute], objects[has_attribute], (int(keep_mask.sum()), table.shape[0])
        )
    complete = bool((keep_mask == is_minimal).all())
    return Level(
        generators[keep_mask],
        subsets[keep_mask],
        extents,
        _count_attributes(extents, counted_table),
        complete,
    )


def _find_extensions(level: Level, table: Matrix, min_support: int) -> tuple[Ints, Ints, Ints]:
    """Pair each generator with each more frequent attribute that splits its extent."""
    parent, added, support = get_entries(level.counts)
    keep_mask = (support >= min_support) & (support < level.support[parent])
    if level.generators.shape[1]:
        rank = np.argsort(np.argsort(table.sum(axis=0), kind="stable"))
        keep_mask &= rank[added] > rank[level.generators[parent, -1]]
    return parent[keep_mask], added[keep_mask], support[keep_mask]


def _find_subset_rows(level: Level, generators: Ints, parent: Ints) -> Ints:
    """Return the row of each subset in `level`, or -1 if it is not a minimal generator."""
    size = level.generators.shape[1]
    if not size:
        return parent[:, None]
    generator_index = pd.MultiIndex.from_arrays(list(level.generators.T))
    subset_rows = [
        generator_index.get_indexer(
            pd.MultiIndex.from_arrays(list(np.delete(generators, i, axis=1).T))
        )
        for i in range(size)
    ]
    return np.column_stack([*subset_rows, parent])


def mine_concepts(table: Matrix) -> set[tuple[frozenset[int], frozenset[int]]]:
    """Return the extent and intent of every concept of `table`."""
    concepts = set()
    for level in iter_levels(table):
        row, attribute, count = get_entries(level.counts)
        is_shared = count == level.support[row]
        intents = build_incidence_matrix(row[is_shared], attribute[is_shared], level.counts.shape)
        concepts |= set(zip(_iter_row_sets(level.extents), _iter_row_sets(intents), strict=True))
    full_set = frozenset(range(table.shape[1]))
    if all(intent != full_set for _, intent in concepts):
        concepts.add((frozenset(), full_set))
    return concepts


def _iter_row_sets(matrix: Matrix) -> Iterator[frozenset[int]]:
    columns, starts = matrix.indices.tolist(), matrix.indptr.tolist()
    return (frozenset(columns[start:end]) for start, end in pairwise(starts))


def mine_association_rules(
    level: Level, previous_level: Level | None, confidence: float, conclusions: Flags
) -> pd.DataFrame:
    """Return the rules of `level`: `premise` (its row), `conclusion`, `support` and `agree`.

    `agree / support` is the confidence, which is 1 for an implication. A rule must be more
    confident than each rule with one condition fewer; the highest of those confidences is
    `baseline`.
    """
    premise, conclusion, agree_count = get_entries(level.counts)
    keep_mask = conclusions[conclusion] & (agree_count >= confidence * level.support[premise])
    for condition in level.generators.T:
        keep_mask &= condition[premise] != conclusion
    premise, conclusion, agree_count = (
        premise[keep_mask],
        conclusion[keep_mask],
        agree_count[keep_mask],
    )
    baseline = np.zeros(len(premise))
    if previous_level is not None:
        for subset in level.subsets[premise].T:
            subset_confidence = (
                get_cells(previous_level.counts, subset, conclusion)
                / previous_level.support[subset]
            )
            baseline = np.maximum(baseline, subset_confidence)
    support = level.support[premise]
    rules = pd.DataFrame(
        {"premise": premise, "conclusion": conclusion, "support": support, "agree": agree_count}
    ).assign(baseline=baseline)
    is_improvement: Flags = agree_count / support > baseline
    return rules[is_improvement]
