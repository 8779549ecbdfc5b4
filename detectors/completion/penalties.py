"""Evidence against a suggestion that a rule supports.

One wrong link makes a person meet the premise "is distributed by a studio". The person's other
attributes show that they are not a film.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from detectors.completion.fca.formal_context import FormalContext
from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.numerics.incidence import build_incidence_matrix, get_cells, get_entries
from detectors.thresholds import MIN_AGREEMENT, MIN_EXAMPLE_COUNT, RARE_FRACTION

# An attribute is typical of a category if this fraction of the members have it. Members lack some
# typical attributes too, so this fraction of them counts as a full match.
TYPICAL_FRACTION = 0.8
# Only large categories are expected to overlap.
MAX_COMPARED_CATEGORIES = 1_000


def compute_member_similarity(context: FormalContext, resources: Ints, categories: Ints) -> Floats:
    """Return 1 where a resource has its category's typical attributes, falling steeply to 0."""
    category, attribute, count = context.member_attribute_counts
    keep_mask = count >= np.maximum(TYPICAL_FRACTION * context.sizes[category], MIN_AGREEMENT)
    keep_mask &= attribute != category
    typical = build_incidence_matrix(
        category[keep_mask], attribute[keep_mask], (len(context.sizes), len(context.sizes))
    )
    cell, attribute, _ = get_entries(typical[categories])
    match_counts = np.bincount(
        cell, get_cells(context.table, resources[cell], attribute), len(resources)
    )

    # One or two attributes are often missing with the category, so a pseudocount is added.
    match_fraction = (match_counts + MIN_AGREEMENT) / (
        np.bincount(cell, minlength=len(resources)) + MIN_AGREEMENT
    )
    similarity: Floats = np.minimum(1, match_fraction / TYPICAL_FRACTION) ** 6
    return _compute_class_factor(context, resources, categories) * similarity


def _compute_class_factor(context: FormalContext, resources: Ints, categories: Ints) -> Floats:
    """Return a factor below 1 where no member of the category has any class of the resource."""
    category, attribute, count = context.member_attribute_counts
    keep_mask, classes = context.is_class[attribute], np.flatnonzero(context.is_class)
    member_classes = build_incidence_matrix(
        category[keep_mask], attribute[keep_mask], (len(context.sizes), len(context.sizes))
    )
    cell, class_index, _ = get_entries(sparse.csr_array(context.table[:, classes][resources]))
    shared_counts = np.bincount(
        cell, get_cells(member_classes, categories[cell], classes[class_index]), len(resources)
    )
    is_typed = np.bincount(cell, minlength=len(resources)) > 0
    # A category whose members are all untyped gives no evidence about classes.
    is_unseen = is_typed & (shared_counts == 0) & (np.diff(member_classes.indptr)[categories] > 0)
    # The Good-Turing estimate: an unseen class is as likely as those that occur once.
    singleton_counts = np.bincount(category, keep_mask & (count == 1), len(context.sizes))[
        categories
    ]
    return np.where(
        is_unseen,
        np.clip(singleton_counts / context.sizes[categories], RARE_FRACTION**2, 1),
        1,
    )


def count_other_classes(context: FormalContext, resources: Ints, categories: Ints) -> Ints:
    """Return the number of each resource's asserted classes if its category is a class, else 0."""
    class_counts = (context.table - context.inherited) @ context.is_class.astype(np.int32)
    return np.asarray(class_counts[resources] * context.is_class[categories])


def has_same_name(
    context: FormalContext, names: list[str], resources: Ints, categories: Ints
) -> Flags:
    """Return whether each resource is already in a category with the name of the suggested one.

    A class and a subject heading are queried differently, so neither duplicates the other.
    """
    name_ids = 2 * pd.factorize(pd.Series(names).str.lower())[0] + context.is_class
    category_indices = np.flatnonzero(context.is_category)
    name_counts = context.table @ build_incidence_matrix(
        category_indices, name_ids[category_indices], (len(names), 2 * len(names))
    )
    return get_cells(name_counts, resources, name_ids[categories]) > 0


def has_disjoint_category(context: FormalContext, resources: Ints, categories: Ints) -> Flags:
    """Return whether each resource is in a category that seldom overlaps the suggested one."""
    sizes = context.sizes * context.is_category
    largest = np.argsort(-sizes, kind="stable")[
        : min(MAX_COMPARED_CATEGORIES, np.count_nonzero(sizes))
    ]
    memberships = sparse.csr_array(context.table[:, largest])
    expected = np.outer(sizes[largest].astype(float), sizes[largest]) / np.count_nonzero(
        memberships.sum(axis=1)
    )
    is_disjoint = (expected >= MIN_EXAMPLE_COUNT) & (
        (memberships.T @ memberships).toarray() <= RARE_FRACTION * expected
    )
    ranks = np.full(len(sizes), -1)
    ranks[largest] = np.arange(len(largest))
    cell, other_category, _ = get_entries(memberships[resources])
    suggested = ranks[categories[cell]]
    return (
        np.bincount(cell, (suggested >= 0) & is_disjoint[suggested, other_category], len(resources))
        > 0
    )
