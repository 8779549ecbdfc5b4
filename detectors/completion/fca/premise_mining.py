"""The association rules that conclude a category, and the definitions among them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from detectors.completion import name_patterns
from detectors.completion.fca import mining
from detectors.completion.fca.formal_context import AttributeKind, FormalContext
from detectors.completion.name_tokens import FULL_OVERLAP, NameTokens
from detectors.numerics.arrays import Flags, Floats, Matrix
from detectors.numerics.incidence import (
    build_incidence_matrix,
    compute_lower_bound,
    get_cells,
    select_within_budget,
)
from detectors.thresholds import HIGH_CONFIDENCE, MIN_AGREEMENT, MIN_SUPPORT, RARE_FRACTION

# A curator can assess two conditions and a class. The work bound amounts to a few seconds.
SEARCH_BOUNDS = mining.SearchBounds(support=2, premise=2, work=30_000_000)
# Among millions of pairs many hold by chance, so a second condition has higher thresholds.

MIN_PAIR_CONFIDENCE = 0.3
PAIR_MARGIN = 2.0  # standard errors above the better of its two halves
# The total support of the retained rules. The least confident rules are dropped first.
MAX_VISIT_COUNT = 8_000_000
# A definition holds in both directions at least this often. The paper's example has 5/7.
MIN_DEFINITION_CONFIDENCE = 0.7
# From this overlap between the names of premise and category, a rule is not due to chance.
MIN_NAME_OVERLAP = 0.4
# The factor on the merit of a rule for each trait that makes it a less clear explanation.
DEMOTION = 0.85
NO_ATTRIBUTE = -1


@dataclass(frozen=True)
class MinedRules:
    """The mined `rules`, and the `extents` of their premises.

    Each rule has the attributes `first`, `second` and `conclusion`, the counts `support` and
    `agree`, its `premise`'s row in `extents`, its name overlap `shared`, and its `pooled`
    confidence.
    """

    rules: pd.DataFrame
    extents: Matrix
    name_matches: pd.DataFrame
    complete: bool


def mine_category_rules(context: FormalContext, tokens: NameTokens) -> MinedRules | None:
    """Mine the rules of `context`. Return None if `SEARCH_BOUNDS` leave no premise."""
    # With an extra empty row, even an attribute of all resources is a minimal generator.
    table = sparse.csr_array(
        sparse.vstack([context.table, build_incidence_matrix([], [], (1, len(context.kinds)))])
    )
    _, *levels = mining.iter_levels(table, SEARCH_BOUNDS, context.is_category)
    if not levels:
        return None
    single_level = levels[0]
    name_matches = name_patterns.find_name_matches(context, tokens)
    parts = [_mine_single_rules(context, single_level, name_matches)]
    if len(levels) > 1:
        parts.append(_mine_pair_rules(context, levels[1], single_level))
    rules = pd.concat(parts, ignore_index=True)
    lower_bound = np.maximum(compute_lower_bound(rules["agree"], rules["support"]), rules["pooled"])
    is_within_budget = select_within_budget(rules["support"], lower_bound, MAX_VISIT_COUNT)
    rules = rules[is_within_budget].sort_values("conclusion", kind="stable", ignore_index=True)
    extents = sparse.csr_array(sparse.vstack([level.extents for level in levels]))
    complete = all(level.complete for level in levels)
    return MinedRules(_score_rules(rules, context, tokens), extents, name_matches, complete)


def _mine_single_rules(
    context: FormalContext, level: mining.Level, name_matches: pd.DataFrame
) -> pd.DataFrame:

    # Weak rules decide nothing alone, but together they rank the long tail.
    rules = mining.mine_association_rules(level, None, RARE_FRACTION, context.is_category)
    members = context.sizes[rules["conclusion"]]
    rules["baseline"] = members / level.extents.shape[1]
    # Where nearly all resources are in the category, as in the paper's example, a rule that holds
    # in both directions is kept although it does not beat the base rate.
    is_mutual = rules["agree"] >= MIN_DEFINITION_CONFIDENCE * np.maximum(rules["support"], members)
    rules = rules[is_mutual | (rules["agree"] / rules["support"] > rules["baseline"])]
    rules = rules.assign(first=level.generators[rules["premise"], 0], second=NO_ATTRIBUTE)
    # A shape can constrain the class of a property's values, but not their category.
    is_linked = context.kinds[rules["first"]] == AttributeKind.LINKED
    rules = rules[~is_linked | context.is_class[rules["conclusion"]]]
    pooled = pd.DataFrame({"first": name_matches["value"], "conclusion": name_matches["category"]})
    pooled["pooled"] = name_patterns.compute_pooled_confidence(
        name_matches, context.sizes[name_matches["value"]]
    )
    rules = rules.merge(pooled, how="left", on=["first", "conclusion"])
    # A rule with one agreeing resource needs a name match.
    rules = rules[(rules["agree"] > 1) | rules["pooled"].notna()].fillna({"pooled": 0.0})
    # That most members of a parent category are in one child follows from the hierarchy itself.
    inherited = sparse.csr_array(context.inherited.T @ context.table)
    asserted_rules: pd.DataFrame = rules[
        (get_cells(inherited, rules["first"], rules["conclusion"]) < rules["agree"])
    ]
    return asserted_rules


def _mine_pair_rules(
    context: FormalContext, level: mining.Level, previous_level: mining.Level
) -> pd.DataFrame:
    rules = mining.mine_association_rules(
        level, previous_level, MIN_PAIR_CONFIDENCE, context.is_category
    )
    first, second = level.generators[rules["premise"]].T
    kinds = context.kinds[np.stack([first, second])]
    # A shape has one target, which is how a rule expresses "has some value for".
    is_expressible = (kinds != AttributeKind.LINKED).all(axis=0) & (
        kinds != AttributeKind.PROPERTY
    ).any(axis=0)
    is_improvement = (
        compute_lower_bound(rules["agree"], rules["support"], PAIR_MARGIN) > rules["baseline"]
    )
    rules = rules.assign(first=first, second=second, pooled=0.0)
    rules["premise"] += len(previous_level.generators)
    retained_rules: pd.DataFrame = rules[
        is_expressible & is_improvement & (rules["agree"] >= MIN_SUPPORT)
    ]
    return retained_rules


def compute_held_out_confidence(rules: pd.DataFrame, is_member: bool) -> Floats:
    """Return each rule's lower bound without one resource; 0 if it would not have been mined."""
    agree_count, support = rules["agree"].to_numpy() - is_member, rules["support"].to_numpy() - 1
    is_improvement = compute_lower_bound(agree_count, support, PAIR_MARGIN) > rules["baseline"]
    is_mined = np.where(
        rules["second"] == NO_ATTRIBUTE,
        agree_count > 1,
        is_improvement & (agree_count >= MIN_SUPPORT),
    )
    return np.asarray(compute_lower_bound(agree_count, support) * is_mined)


def _is_number_explained(rules: pd.DataFrame, context: FormalContext, tokens: NameTokens) -> Flags:
    """Return False for the rules in which only the conclusion names a year or number.

    That all comedies are "1990s comedies" is true of an extract, and of no later version.
    """
    has_number = tokens.in_name @ tokens.is_number.astype(np.int32) > 0
    # The appended element is the one at index NO_ATTRIBUTE.
    can_explain = np.append(has_number | ~context.is_category, False)
    is_explained: Flags = can_explain[rules["first"]] | can_explain[rules["second"]]
    return is_explained | ~has_number[rules["conclusion"]] | context.is_class[rules["conclusion"]]


def _score_rules(rules: pd.DataFrame, context: FormalContext, tokens: NameTokens) -> pd.DataFrame:
    """Add each rule's `merit` as an explanation, and mark each category's `definition`."""
    first, second, category = (rules[name].to_numpy() for name in ("first", "second", "conclusion"))
    is_pair = second != NO_ATTRIBUTE
    name_overlap = tokens.compute_overlap(category, first)
    name_overlap[is_pair] = np.minimum(
        1, name_overlap[is_pair] + tokens.compute_overlap(category[is_pair], second[is_pair])
    )
    # A reliable name pattern accounts for the remainder of the name.
    name_overlap[rules["pooled"] >= name_patterns.MIN_POOLED_CONFIDENCE] = 1
    confidence = rules["agree"] / rules["support"]
    converse = rules["agree"] / context.sizes[category]
    lower_bound = np.maximum(compute_lower_bound(rules["agree"], rules["support"]), rules["pooled"])
    # A shorter rule whose tokens are in the category's name is the clearer explanation.
    merit = lower_bound * (1 + name_overlap + converse / 2) * np.where(is_pair, DEMOTION, 1)
    merit *= np.where(context.kinds[first] <= AttributeKind.VALUE, 1, 1 - RARE_FRACTION)
    base_rate = context.sizes[category] / len(context.resources)
    is_discriminative = (confidence >= (1 + base_rate) / 2) | (name_overlap >= MIN_NAME_OVERLAP)
    merit *= np.where(is_discriminative, 1, DEMOTION**2)
    has_value_premise = ~context.is_category[first] | is_pair & ~context.is_category[second]
    # "Films set in 1964" shares most tokens with "Films set in 1974", and does not imply it.
    is_name_supported = name_overlap >= np.where(has_value_premise, MIN_NAME_OVERLAP, FULL_OVERLAP)
    is_supported = rules["agree"] >= np.where(is_name_supported, 2, MIN_AGREEMENT)
    is_proposed = (
        is_supported
        & (confidence >= MIN_DEFINITION_CONFIDENCE)
        & _is_number_explained(rules, context, tokens)
    )
    # An incoming link is evidence of a class, but an implication cannot express it.
    is_definition = (
        is_proposed
        & is_discriminative
        & (converse >= MIN_DEFINITION_CONFIDENCE)
        & (context.kinds[first] != AttributeKind.LINKED)
    )
    # Categories often overlap, so one defines another only at a high confidence.
    is_definition &= has_value_premise | (
        compute_lower_bound(rules["agree"], rules["support"]) >= HIGH_CONFIDENCE
    )
    best = (
        (merit * np.where(has_value_premise, 1, DEMOTION**2))[is_definition]
        .groupby(category[is_definition])
        .idxmax()
    )
    return rules.assign(
        shared=name_overlap,
        merit=merit / np.where(is_supported, 1, 2),
        believable=is_supported & is_discriminative & (confidence >= MIN_PAIR_CONFIDENCE),
        proposed=is_proposed,
        definition=rules.index.isin(best),
    )
