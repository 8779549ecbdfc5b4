"""The features of a suggested membership.

A cell is one resource and one category. Its features exclude the cell itself from every count, so
that members and non-members are comparable and the model can train on the members.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from detectors.completion.fca.formal_context import FormalContext
from detectors.completion.fca.premise_mining import (
    NO_ATTRIBUTE,
    MinedRules,
    compute_held_out_confidence,
)
from detectors.completion.name_patterns import (
    compute_contradiction_features,
    find_category_families,
)
from detectors.completion.name_tokens import FULL_OVERLAP, NameTokens
from detectors.numerics.arrays import Flags, Floats, Ints
from detectors.numerics.incidence import (
    compute_lower_bound,
    get_cells,
    get_entries,
    select_within_budget,
)
from detectors.thresholds import EPSILON

# A rule with a lower confidence bound contributes features, but no candidates.
MIN_CERTAINTY = 0.15
# The limit of non-member candidates from rules, and again of those from names.
MAX_CANDIDATE_COUNT = 400_000
# A name that matches more resources per member is too frequent to indicate membership.
MAX_MENTIONS_PER_MEMBER = 25
# Rules are applied in batches that visit about this many resources, to bound memory.
BATCH_SIZE = 1_000_000
# The leading tokens, in which a text classifies its subject: "Heat is a 1995 crime film".
LEAD_TOKEN_COUNT = 15
NO_RULE = -1


def compute_cell_features(
    context: FormalContext, tokens: NameTokens, mined: MinedRules
) -> pd.DataFrame:
    """Return each candidate cell's `resource`, `category`, `member`, best `rule` and features."""
    value_tokens = sparse.csr_array(
        (context.table - context.inherited) @ tokens.in_name @ tokens.decades
    )
    value_tokens.sort_indices()
    keys = np.unique(
        np.concatenate(
            [
                *_iter_rule_candidates(context, mined),
                _find_name_candidates(context, tokens, value_tokens),
            ]
        )
    )
    category, resource = np.divmod(keys, len(context.resources))
    is_asserted = get_cells(context.inherited, resource, category) == 0
    keys, category, resource = keys[is_asserted], category[is_asserted], resource[is_asserted]
    member = get_cells(context.table, resource, category)
    cells = pd.DataFrame({"resource": resource, "category": category, "member": member > 0})
    excluded, vacant = find_category_families(
        context, tokens, mined.name_matches
    ).compute_exclusion_features(resource, category, member)
    categories = context.table @ context.is_category.astype(np.int32)
    return cells.assign(
        **_compute_rule_features(context, mined, keys),
        **_compute_name_features(context, tokens, value_tokens, cells),
        **compute_contradiction_features(context, mined.name_matches, resource, category),
        excluded=excluded,
        vacant=vacant,
        members=context.sizes[category] - member,
        categories=categories[resource] - member,
    )


def _iter_rule_cells(
    context: FormalContext, mined: MinedRules, rules: pd.DataFrame
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield batches of a rule, the key of a cell that it covers, and its held-out confidence."""
    for _, batch in rules.groupby(rules["support"].cumsum() // BATCH_SIZE):
        row, resource, _ = get_entries(mined.extents[batch["premise"].to_numpy()])
        category = batch["conclusion"].to_numpy()[row]
        member = get_cells(context.table, resource, category)
        confidence = np.stack(
            [compute_held_out_confidence(batch, agrees) for agrees in (False, True)]
        )
        keys = category * len(context.resources) + resource
        yield batch.index.to_numpy()[row], keys, confidence[member, row]


def _iter_rule_candidates(context: FormalContext, mined: MinedRules) -> Iterator[Ints]:
    """Yield the keys of the cells that the most confident rules cover."""
    rules = mined.rules
    confidence = np.maximum(
        compute_lower_bound(rules["agree"], rules["support"] - 1), rules["pooled"]
    )
    is_within_budget = select_within_budget(
        rules["support"] - rules["agree"], confidence, MAX_CANDIDATE_COUNT
    )
    threshold = max(
        MIN_CERTAINTY, confidence[~is_within_budget].max() if not is_within_budget.all() else 0
    )
    pooled = rules["pooled"].to_numpy()
    for rule, keys, held_out_confidence in _iter_rule_cells(
        context, mined, rules[confidence > threshold]
    ):
        yield pd.unique(keys[np.maximum(held_out_confidence, pooled[rule]) > threshold])


def _find_name_candidates(
    context: FormalContext, tokens: NameTokens, value_tokens: sparse.csr_array
) -> Ints:
    """Return the keys of the cells whose resource mentions the category name's rarest token."""
    mentions = sparse.csr_array((value_tokens + tokens.in_text).T)
    counts = np.diff(mentions.indptr)
    category, token, _ = get_entries(tokens.in_name)
    names = pd.DataFrame({"category": category, "word": token, "mentions": counts[token]})
    names = names[context.is_category[category]].sort_values("mentions", kind="stable")
    rarest = names.drop_duplicates("category")
    mentions_per_member = rarest["mentions"] / context.sizes[rarest["category"]]
    rarest = rarest[
        (mentions_per_member <= MAX_MENTIONS_PER_MEMBER)
        & select_within_budget(rarest["mentions"], -mentions_per_member, MAX_CANDIDATE_COUNT)
    ]
    row, resource, _ = get_entries(mentions[rarest["word"].to_numpy()])
    category = rarest["category"].to_numpy()[row]
    # A member needs a mention other than the category itself.
    is_member = get_cells(context.table, resource, category)
    token = rarest["word"].to_numpy()[row]
    is_mentioned = (get_cells(value_tokens, resource, token) > is_member) | (
        get_cells(tokens.in_text, resource, token) > 0
    )
    return (category * len(context.resources) + resource)[is_mentioned]


def _compute_rule_features(
    context: FormalContext, mined: MinedRules, keys: Ints
) -> dict[str, Floats | Ints]:
    """Aggregate, for each of the cell `keys`, the rules that cover it."""
    rules = mined.rules
    is_single = (rules["second"] == NO_ATTRIBUTE).to_numpy()
    names = ("single", "pair", "votes", "worded", "pooled", "converse", "merit")
    features = {name: np.zeros(len(keys)) for name in names}
    best_rule = np.full(len(keys), NO_RULE)
    index = pd.Index(keys)
    shared, pooled = rules["shared"].to_numpy(), rules["pooled"].to_numpy()
    converse = (rules["agree"] / context.sizes[rules["conclusion"]]).to_numpy()
    merit = (rules["merit"] + (rules["merit"].max() + 1) * rules["definition"]).to_numpy()
    for rule, visited_keys, confidence in _iter_rule_cells(context, mined, rules):
        cell = index.get_indexer(pd.Index(visited_keys))
        is_candidate = cell >= 0
        rule, cell, confidence = rule[is_candidate], cell[is_candidate], confidence[is_candidate]
        single_confidence = confidence * is_single[rule]
        np.maximum.at(features["single"], cell, single_confidence)
        np.maximum.at(features["pair"], cell, confidence)
        np.add.at(features["votes"], cell, single_confidence**2)
        np.maximum.at(features["worded"], cell, confidence * shared[rule])
        np.maximum.at(features["pooled"], cell, pooled[rule])
        np.maximum.at(features["converse"], cell, confidence * converse[rule])
        np.maximum.at(features["merit"], cell, merit[rule])
        is_best = merit[rule] == features["merit"][cell]
        best_rule[cell[is_best]] = rule[is_best]
    del features["merit"]
    return {"rule": best_rule, **features}


def _compute_name_features(
    context: FormalContext, tokens: NameTokens, value_tokens: sparse.csr_array, cells: pd.DataFrame
) -> dict[str, Floats]:
    """Return the name's overlap with the resource's values and text, and its precision."""
    category, member = cells["category"].to_numpy(), cells["member"].to_numpy()
    cell, token, _ = get_entries(tokens.in_name[category])
    resource = cells["resource"].to_numpy()[cell]
    in_values = get_cells(value_tokens, resource, token) > member[cell]
    earliness = get_cells(tokens.in_text, resource, token)
    weights = tokens.weights[token]
    name_weight = np.maximum(np.bincount(cell, weights, len(cells)), EPSILON)

    def compute_fraction(features: Floats | Flags) -> Floats:
        return np.bincount(cell, weights * features, len(cells)) / name_weight

    features = {
        "in_values": compute_fraction(in_values),
        "in_text": compute_fraction(earliness > 0),
        "early": compute_fraction(earliness),
    }
    features["named"] = compute_fraction(in_values | (earliness > 0))
    features["in_lead"] = compute_fraction(earliness >= 1 / np.sqrt(LEAD_TOKEN_COUNT))
    for name in ("in_lead", "in_text", "named"):
        is_full_match = features[name] > FULL_OVERLAP
        member_count, match_count = (
            np.bincount(category, flags)[category] - flags
            for flags in (is_full_match & member, is_full_match)
        )
        features[f"{name}_rate"] = is_full_match * (member_count + 0.3) / (match_count + 1.5)
    return features
