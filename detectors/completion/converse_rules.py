"""The converse of a definition: a member of "French films" has the country France."""

import numpy as np
import pandas as pd

from detectors.completion import name_patterns
from detectors.completion.fca.formal_context import AttributeKind, FormalContext
from detectors.completion.fca.premise_mining import (
    MAX_VISIT_COUNT,
    MIN_DEFINITION_CONFIDENCE,
    NO_ATTRIBUTE,
    MinedRules,
)
from detectors.completion.penalties import compute_member_similarity
from detectors.completion.scoring import build_prior_features
from detectors.numerics.incidence import (
    compute_lower_bound,
    get_cells,
    get_entries,
    select_within_budget,
)
from detectors.priors import add_scores
from detectors.thresholds import MIN_AGREEMENT, MIN_EXAMPLE_COUNT

# A property with this many values per subject on average is multivalued.
MULTIVALUED_MEAN = 1.2


def find_missing_values(
    context: FormalContext, mined: MinedRules, mean_value_counts: pd.Series
) -> pd.DataFrame:
    """Return the members that lack a defining value, each with its best rule and a score.

    `mean_value_counts` has each predicate's mean number of values per subject.
    """
    rules = _select_value_rules(context, mined)
    rules = rules[select_within_budget(rules["support"], rules["certainty"], MAX_VISIT_COUNT)]
    row, resource, _ = get_entries(context.extents[rules["first"].to_numpy()])
    is_missing = get_cells(context.table, resource, rules["conclusion"].to_numpy()[row]) == 0
    candidates = rules.iloc[row[is_missing]].assign(resource=resource[is_missing])
    value = candidates["conclusion"].to_numpy()
    has_other = (
        get_cells(context.table, candidates["resource"], context.property_attributes[value]) > 0
    )
    is_multivalued = (
        mean_value_counts.reindex(context.predicates[value]).to_numpy() >= MULTIVALUED_MEAN
    )
    # Among other values, the suggested one is often present under another name.
    is_named = candidates["is_named"].to_numpy()
    similarity = compute_member_similarity(
        context, candidates["resource"].to_numpy(), candidates["first"].to_numpy()
    )
    features = build_prior_features(candidates["certainty"], is_named & ~has_other, similarity)
    candidates = add_scores(candidates, "completion.value", **features)
    candidates = candidates[np.where(is_multivalued, is_named, ~has_other)]
    ranked: pd.DataFrame = candidates.sort_values("score", ascending=False, kind="stable")
    return ranked.drop_duplicates(["resource", "conclusion"])


def _select_value_rules(context: FormalContext, mined: MinedRules) -> pd.DataFrame:
    """Return the rules from a category to a value that its name or its definition supports."""
    category, value, agree_count = context.member_attribute_counts
    rules = pd.DataFrame({"first": category, "conclusion": value, "agree": agree_count})
    rules = rules.assign(support=context.sizes[category], second=NO_ATTRIBUTE)
    keep_mask = context.kinds[value] == AttributeKind.VALUE
    rules = rules[
        keep_mask & (agree_count < rules["support"]) & (2 * agree_count >= rules["support"])
    ]
    name_matches = mined.name_matches[["category", "value"]].set_axis(
        ["first", "conclusion"], axis=1
    )
    name_matches["pooled"] = name_patterns.compute_pooled_confidence(
        mined.name_matches, context.sizes[mined.name_matches["category"]]
    )
    rules = rules.merge(name_matches, how="left", on=["first", "conclusion"])
    is_named = rules["pooled"] >= name_patterns.MIN_POOLED_CONFIDENCE
    # A rule without a matching name is one of very many tested, and needs a wider margin.
    rule_confidence = compute_lower_bound(
        rules["agree"], rules["support"] - 1, np.where(is_named, 1, 2)
    )
    blended_confidence = rule_confidence * rules["support"] + MIN_EXAMPLE_COUNT * rules["pooled"]
    blended_confidence /= rules["support"] + MIN_EXAMPLE_COUNT
    converse = rules["agree"] / context.sizes[rules["conclusion"]]
    is_confident = rules["agree"] >= np.maximum(
        MIN_AGREEMENT, MIN_DEFINITION_CONFIDENCE * rules["support"]
    )
    is_definition = is_confident & (converse >= MIN_DEFINITION_CONFIDENCE)
    rules = rules.assign(
        proposed=(rules["agree"] > 1)
        & (rules["agree"] >= MIN_DEFINITION_CONFIDENCE * rules["support"]),
        is_named=is_named,
        certainty=np.where(is_named, blended_confidence, rule_confidence),
    )
    selected_rules: pd.DataFrame = rules[is_named | is_definition]
    return selected_rules
