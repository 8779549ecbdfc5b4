"""Families of categories with similar names: "Films directed by …", "1994 films".

A family pools evidence for categories that are too small to have any, and shows which categories
exclude each other.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from detectors.completion.fca.formal_context import AttributeKind, FormalContext
from detectors.completion.name_tokens import FULL_OVERLAP, NameTokens
from detectors.numerics.arrays import Flags, Floats, Ints, Matrix
from detectors.numerics.incidence import (
    build_incidence_matrix,
    compute_lower_bound,
    get_cells,
    get_entries,
)
from detectors.thresholds import MIN_EXAMPLE_COUNT

# From this confidence, a name pattern such as "Films directed by …" supports a rule.
MIN_POOLED_CONFIDENCE = 0.5


def find_name_matches(context: FormalContext, tokens: NameTokens) -> pd.DataFrame:
    """Return each `category` with each `value` of its members whose name is part of its own.

    `agree` counts the resources that have both. `pattern` identifies the `remainder` of the name
    together with the value's property, such as "Films directed by …" and director.
    """
    category, value, agree_count = context.member_attribute_counts
    keep_mask = context.kinds[value] == AttributeKind.VALUE
    keep_mask &= (tokens.lengths[value] > 0) & (tokens.lengths[value] <= tokens.lengths[category])
    category, value, agree_count = category[keep_mask], value[keep_mask], agree_count[keep_mask]
    keep_mask = tokens.compute_overlap(value, category) > FULL_OVERLAP
    category, value, agree_count = category[keep_mask], value[keep_mask], agree_count[keep_mask]
    codes = tokens.in_name @ tokens.codes
    remainder = codes[category] - codes[value] + context.predicates[category]
    pattern = pd.factorize(remainder * 31 + context.predicates[value])[0]
    return pd.DataFrame(
        {
            "category": category,
            "value": value,
            "agree": agree_count,
            "remainder": remainder,
            "pattern": pattern,
        }
    )


def compute_pooled_confidence(name_matches: pd.DataFrame, totals: Ints) -> Floats:
    """Return a lower bound on `agree / totals` among the other categories of each pattern.

    One agreeing resource of each is excluded, since without it the pair would not be listed.
    """
    pattern, agree_count = name_matches["pattern"].to_numpy(), name_matches["agree"].to_numpy()
    # The cap keeps a large category from dominating its pattern.
    weight = np.minimum(1, MIN_EXAMPLE_COUNT / totals)
    successes, trials = (agree_count - 1) * weight, (totals - 1) * weight
    return compute_lower_bound(
        np.bincount(pattern, successes)[pattern] - successes,
        np.bincount(pattern, trials)[pattern] - trials,
    )


def compute_contradiction_features(
    context: FormalContext, name_matches: pd.DataFrame, resources: Ints, categories: Ints
) -> dict[str, Floats]:
    """Compare each resource's values with the value that its category is named after.

    `contradicted` is the confidence that members need that value, where the resource has another
    instead: a film that Coppola wrote but did not direct. `one_of` counts the resource's other
    values of that property: a film with five distributors is seldom categorized under each.
    """
    required = name_matches.assign(
        need=compute_pooled_confidence(name_matches, context.sizes[name_matches["category"]])
    )
    required = required.sort_values("need").drop_duplicates("category", keep="last")
    required = required.set_index("category").reindex(categories, fill_value=0)
    value, necessity = required["value"].to_numpy(), required["need"].to_numpy()
    has_value = get_cells(context.table, resources, value)
    has_property = get_cells(context.table, resources, context.property_attributes[value])
    values = np.flatnonzero(context.kinds == AttributeKind.VALUE)
    by_property = build_incidence_matrix(
        values, context.property_attributes[values], (len(context.kinds),) * 2
    )
    value_counts = get_cells(
        context.table @ by_property, resources, context.property_attributes[value]
    )
    return {
        "contradicted": necessity * (has_property > has_value),
        "one_of": necessity * has_value * (value_counts - 1),
    }


@dataclass(frozen=True)
class CategoryFamilies:
    category_matrix: Matrix  # attributes by families
    resource_counts: Matrix  # resources by families: how many categories of the family each has
    exclusivity: Floats  # a bound on the share of a family's resources that have only one
    coverage: Floats  # the share of categorised resources that have one

    def compute_exclusion_features(
        self, resources: Ints, categories: Ints, member: Ints
    ) -> tuple[Floats, Floats]:
        """Return two features of each cell: `excluded` and `vacant`.

        The first is the exclusivity of a family in which the resource has another category. The
        second is the coverage of an exclusive family in which it has none.
        """
        cell, family, _ = get_entries(self.category_matrix[categories])
        has_sibling = get_cells(self.resource_counts, resources[cell], family) > member[cell]
        excluded, vacant = np.zeros((2, len(resources)))
        np.maximum.at(excluded, cell, has_sibling * self.exclusivity[family])
        np.maximum.at(vacant, cell, ~has_sibling * self.coverage[family] * self.exclusivity[family])
        return excluded, vacant


def find_category_families(
    context: FormalContext, tokens: NameTokens, name_matches: pd.DataFrame
) -> CategoryFamilies:
    category_matrix, is_numeric = _group_categories(context, tokens, name_matches)
    asserted = sparse.csr_array(context.table - context.inherited)
    resource_counts = sparse.csr_array(asserted @ category_matrix)
    resource_counts.sort_indices()
    member_counts = np.bincount(resource_counts.indices, minlength=len(is_numeric))
    single_counts = np.bincount(resource_counts.indices, resource_counts.data == 1, len(is_numeric))
    category, family, _ = get_entries(category_matrix)
    largest = np.zeros(len(is_numeric), dtype=np.int64)
    np.maximum.at(largest, family, asserted.sum(axis=0)[category])
    # Only resources outside a family's largest category can show that two categories overlap.
    trial_counts = member_counts - largest
    exclusivity = compute_lower_bound(trial_counts, trial_counts + member_counts - single_counts)
    # Numbers such as years are assumed exclusive unless the data contradicts that.
    exclusivity[is_numeric] = (single_counts / np.maximum(member_counts, 1) * (trial_counts > 0))[
        is_numeric
    ]
    categorized_count = int(np.count_nonzero(asserted @ context.is_category.astype(np.int32)))
    return CategoryFamilies(
        category_matrix, resource_counts, exclusivity, member_counts / max(categorized_count, 1)
    )


def _group_categories(
    context: FormalContext, tokens: NameTokens, name_matches: pd.DataFrame
) -> tuple[Matrix, Flags]:
    """Return a matrix of categories by families, and which families differ in a number.

    A family is the names that differ in one token, number or value, or all values of one property.
    """
    categories = np.flatnonzero(context.is_category)
    multiword = categories[tokens.lengths[categories] > 1]
    row, token, _ = get_entries(tokens.in_name[multiword])
    category, is_number = multiword[row], tokens.is_number[token]
    remainder = (
        (tokens.in_name @ tokens.codes)[category]
        - tokens.codes[token]
        + context.predicates[category]
    )
    # The sign distinguishes the family of "1994 films" and "1995 films" from all "… films".
    keys = np.r_[
        remainder,
        -remainder[is_number],
        name_matches["remainder"].to_numpy(),
        context.predicates[categories],
    ]
    key_categories = np.r_[
        category, category[is_number], name_matches["category"].to_numpy(), categories
    ]
    family, distinct = pd.factorize(keys)
    category_matrix = build_incidence_matrix(
        key_categories, family, (len(context.kinds), len(distinct))
    )
    keep_mask = np.flatnonzero(category_matrix.sum(axis=0) > 1)
    return sparse.csr_array(category_matrix[:, keep_mask]), np.asarray(distinct)[keep_mask] < 0
