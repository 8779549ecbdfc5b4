"""Links whose type pattern is predicted to be false."""

import json

import numpy as np
import pandas as pd
from scipy.special import log_expit, logit

from detectors.base import Context, Detection, build_reasons
from detectors.catalog import patterns as catalog
from detectors.graph.store import Graph
from detectors.numerics.arrays import Floats
from detectors.patterns.classes import ClassMembership
from detectors.patterns.extraction import TypePatterns, extract_patterns
from detectors.priors import add_scores, compute_scores
from detectors.thresholds import MAX_REASON_COUNT, MIN_REASON_SCORE, RARE_FRACTION

# With fewer patterns, a network is less accurate than counting, and Keras is slow to import.
MIN_PATTERN_COUNT = 500
_MODEL = "patterns.link"


def find_implausible_links(graph: Graph, classes: ClassMembership, context: Context) -> Detection:
    patterns = extract_patterns(graph, classes, context.labels)
    if (count := np.count_nonzero(patterns.support)) < MIN_PATTERN_COUNT:
        note = (
            f"No model of type patterns was trained: that takes {MIN_PATTERN_COUNT} different "
            f"patterns, and the graph has {count}."
        )
        return Detection(build_reasons(), notes=(note,))
    context.progress("Learning type patterns", None)
    from detectors.patterns.training import predict_held_out_odds

    evidence = score_pattern_links(
        graph, patterns, predict_held_out_odds(patterns, context.model_directory)
    )
    top_links = evidence[evidence["score"] >= MIN_REASON_SCORE].nlargest(MAX_REASON_COUNT, "score")
    return Detection(
        _build_pattern_reasons(graph, classes, patterns, top_links),
        evidence.drop(columns="pattern"),
    )


def score_pattern_links(graph: Graph, patterns: TypePatterns, odds: Floats) -> pd.DataFrame:
    """Return each link's evidence and score, from the log `odds` that each pattern is false."""
    scores = pd.DataFrame({"odds": odds, "support": patterns.support})
    scores["share"] = scores["support"] / (
        scores["support"].groupby(patterns.tokens[:, 1]).transform("max") + 1
    )
    evidence = graph.fetch_dataframe(
        """
        SELECT s, p, o, avg(odds)::FLOAT AS pattern_odds, min(odds) AS best_pattern_odds,
            max(support)::FLOAT AS pattern_support, max(share)::FLOAT AS pattern_share,
            arg_min(pattern, (odds, pattern)) AS pattern
        FROM occurrences JOIN scores USING (pattern) GROUP BY ALL ORDER BY p, s, o
        """,
        occurrences=patterns.occurrences,
        scores=scores.reset_index(names="pattern"),
    )
    return evidence.assign(score=compute_scores(_MODEL, **_build_prior_features(evidence)))


def _build_prior_features(links: pd.DataFrame) -> dict[str, pd.Series]:
    # Many links seldom share one error.
    log_odds = links["pattern_odds"] + logit(RARE_FRACTION) - 2 * np.log1p(links["pattern_support"])
    return {
        # This saturates at even odds: in a false pattern, a type is wrong as often as the link.
        "pattern_posterior": log_expit(log_odds),
        "benign_pattern_share": links["pattern_share"] / RARE_FRACTION,
    }


def _build_pattern_reasons(
    graph: Graph, classes: ClassMembership, patterns: TypePatterns, links: pd.DataFrame
) -> pd.DataFrame:
    subject, predicate, object_ = patterns.tokens[links["pattern"]].T
    dominant_indices = pd.Series(patterns.support).groupby(patterns.tokens[:, 1]).idxmax()
    dominant = patterns.tokens[dominant_indices.reindex(predicate).to_numpy(int)]
    counts = patterns.support[links["pattern"]].astype(int).tolist()
    nouns = (
        classes.get_nouns(graph, t) for t in (subject, object_, dominant[:, 0], dominant[:, 2])
    )
    messages = [
        (catalog.UNIQUE_PATTERN if count <= 1 else catalog.RARE_PATTERN)(
            s=s, p=p, o=o, expected_s=expected_s, expected_o=expected_o
        )
        for count, p, s, o, expected_s, expected_o in zip(
            counts, graph.get_property_names(links["p"]), *nouns, strict=True
        )
    ]
    return build_reasons(
        add_scores(links, _MODEL, **_build_prior_features(links)).assign(
            check="type-pattern",
            message=np.array(messages, object),
            cluster=links["pattern"].astype(str),
            figures=[json.dumps({"links": count}) for count in counts],
        )
    )
