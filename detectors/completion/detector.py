"""The detector of missing categories, types and defining values."""

import numpy as np
import pandas as pd

from detectors.base import Context, Detection, build_reasons
from detectors.completion import converse_rules, features, hierarchy, penalties, scoring
from detectors.completion.definitions import encode_definitions
from detectors.completion.explanations import Explainer
from detectors.completion.fca import formal_context, premise_mining
from detectors.completion.name_tokens import FULL_OVERLAP, NameTokens, read_name_tokens
from detectors.graph.store import Graph
from detectors.label_filters import get_confirmed_errors
from detectors.numerics.arrays import Flags
from detectors.priors import add_scores
from detectors.thresholds import HIGH_CONFIDENCE, MIN_EXAMPLE_COUNT

# Suggestions below this score are dropped.
MIN_SCORE = 0.03
# More than curators review between two imports. The limit grows for a large graph.
BASE_SUGGESTION_LIMIT = 5_000
MAX_DEFINITION_COUNT = 2_000
# The overlap that a match of a one-token name counts as, since it often occurs by chance. A rule
# that holds in both directions counts as the same.
WEAK_NAME_OVERLAP = 0.6
TRUNCATED_SEARCH_NOTE = (
    "The graph has more combinations of facts than the search for definitions can try. "
    "It tried the most promising ones."
)


def suggest_completions(graph: Graph, run_context: Context) -> Detection:
    """Return the suggestions for `graph`, with the category definitions as an artifact."""
    errors = get_confirmed_errors(run_context.labels)
    properties = run_context.options.get("category_properties") or hierarchy.CATEGORY_PROPERTIES
    members = formal_context.read_memberships(graph, properties, errors)
    if not members.duplicated(["p", "o"]).any():
        return Detection(build_reasons())
    run_context.progress("Mining definitions of categories", None)
    context = formal_context.build_formal_context(graph, members, errors)
    tokens = read_name_tokens(graph, context)
    mined = premise_mining.mine_category_rules(context, tokens)
    if mined is None:
        return Detection(build_reasons())
    run_context.progress("Ranking suggested members", None)
    values = converse_rules.find_missing_values(context, mined, _compute_mean_value_counts(graph))
    suggestions = pd.concat(
        [_find_missing_members(context, tokens, mined), values.assign(name_source="")]
    )
    suggestions = _filter_admissible(graph, context, suggestions[suggestions["score"] >= MIN_SCORE])
    definitions = mined.rules[mined.rules["definition"]]
    priority = definitions["merit"] * np.log(definitions["agree"])
    definitions = definitions.loc[priority.nlargest(MAX_DEFINITION_COUNT).index]
    explainer = Explainer(graph, context, tokens, pd.concat([suggestions, definitions]))
    notes = () if mined.complete else (TRUNCATED_SEARCH_NOTE,)
    reasons = build_reasons(explainer.build_reasons(suggestions))

    artifacts = encode_definitions(explainer.iter_definitions(definitions))
    return Detection(reasons, notes=notes, artifacts=artifacts)


def _compute_mean_value_counts(graph: Graph) -> pd.Series:
    means = graph.fetch_dataframe("""
        SELECT p, avg(least(n, 2)) AS mean
        FROM (SELECT s, p, count(*) AS n FROM triples GROUP BY ALL) GROUP BY p
    """)
    return means.set_index("p")["mean"]


def _find_missing_members(
    context: formal_context.FormalContext, tokens: NameTokens, mined: premise_mining.MinedRules
) -> pd.DataFrame:
    """Return the best scored non-members, each with the rule or name that explains it."""
    cells = features.compute_cell_features(context, tokens, mined)
    cells["rate"] = scoring.estimate_membership_rate(cells)
    # A member of an exclusive family gets no second category of it, such as a second year.
    cells = cells[~cells["member"] & (cells["excluded"] < HIGH_CONFIDENCE)]
    cells = cells.nlargest(_get_suggestion_limit(context) * 2, "rate")
    rules = mined.rules.reindex(cells["rule"]).set_axis(cells.index)
    resource, category = cells["resource"].to_numpy(), cells["category"].to_numpy()
    # The overlap must come from one source: tokens from several may co-occur by chance.
    in_text = cells["in_text"] * np.where(tokens.lengths[category] > 1, 1, WEAK_NAME_OVERLAP)
    name_overlap = np.maximum(in_text, rules["shared"].fillna(0))
    name_overlap = np.maximum(name_overlap, WEAK_NAME_OVERLAP * rules["definition"].eq(True))
    # Each other value of the same property weakens the match, as a second distributor does.
    name_overlap = name_overlap / (1 + cells["one_of"] * (1 - cells["in_lead"]) / 2)
    similarity = penalties.compute_member_similarity(context, resource, category)
    is_reliable = rules["believable"].eq(True) | (rules["pooled"] > 0)
    is_reliable &= (rules["shared"] >= premise_mining.MIN_NAME_OVERLAP) | (
        rules["agree"] >= HIGH_CONFIDENCE * (rules["support"] - 1)
    )
    has_full_name = [
        cells["in_text"] > FULL_OVERLAP,
        ~is_reliable & (cells["named"] > FULL_OVERLAP),
    ]
    name_source = np.select(has_full_name, ["text", "values"], "")
    # A name match explains better than a rule that may hold by chance.
    rules = rules.where(is_reliable | (name_source == ""))
    counts = rules[["first", "second", "agree", "support"]].fillna(premise_mining.NO_ATTRIBUTE)
    suggestions = counts.astype(int).assign(
        proposed=rules["proposed"].eq(True),
        resource=resource,
        conclusion=category,
        name_source=name_source,
    )
    prior_features = scoring.build_prior_features(cells["rate"], name_overlap, similarity)
    class_counts = penalties.count_other_classes(context, resource, category)
    is_copy = penalties.has_same_name(context, tokens.names, resource, category)
    suggestions = add_scores(
        suggestions,
        "completion.category",
        **prior_features,
        benign_class_count=np.log1p(class_counts / MIN_EXAMPLE_COUNT),
        # The copy of a category predicts it perfectly, and adds no information.
        benign_same_name=is_copy * (1 + np.maximum(prior_features["offset_membership"], 0)),
    )
    is_explained = rules["first"].notna() | (name_source != "")
    keep_mask: Flags = is_explained.to_numpy() & ~penalties.has_disjoint_category(
        context, resource, category
    )
    return suggestions[keep_mask]


def _get_suggestion_limit(context: formal_context.FormalContext) -> int:
    return max(BASE_SUGGESTION_LIMIT, len(context.resources) // 5)


def _filter_admissible(
    graph: Graph, context: formal_context.FormalContext, suggestions: pd.DataFrame
) -> pd.DataFrame:
    """Return the best `suggestions` that `graph` neither entails nor forbids."""
    suggestions = suggestions.nlargest(_get_suggestion_limit(context), "score")
    facts = pd.DataFrame(
        {
            "s": context.resources[suggestions["resource"]],
            "p": context.predicates[suggestions["conclusion"]],
            "o": context.objects[suggestions["conclusion"]],
        }
    )
    is_circular = (facts["s"] == facts["o"]).to_numpy()
    return suggestions[
        ~(is_circular | hierarchy.is_entailed(graph, facts) | hierarchy.is_forbidden(graph, facts))
    ]
