"""The link detector: the model's scores, the predicates' regularities and the structural checks."""

import numpy as np
import pandas as pd

from detectors.base import DECISION_THRESHOLD, Context, Detection, build_reasons
from detectors.graph.store import Graph
from detectors.links.explanations import compute_anomaly_strengths, explain_links
from detectors.links.link_graph import LinkGraph, read_link_graph
from detectors.links.regularities import find_atypical_objects, find_cardinality_errors
from detectors.links.scoring import MIN_LINK_COUNT, score_links
from detectors.links.structure.cycles import find_cycles
from detectors.links.structure.inverses import find_missing_inverses
from detectors.links.structure.self_loops import find_self_loops
from detectors.numerics.arrays import Floats
from detectors.thresholds import (
    HIGH_CONFIDENCE,
    MAX_REASON_COUNT,
    MIN_EXAMPLE_COUNT,
    MIN_REASON_SCORE,
)

ONE_WAY_SCORE = 0.65


def detect_links(graph: Graph, context: Context) -> Detection:
    """Return reasons for wrong and missing links, and evidence on every link of `graph`."""
    link_graph = read_link_graph(graph)
    targets = link_graph.targets
    if not len(targets):
        return Detection(build_reasons(), notes=("The graph has no links between resources.",))
    scores = score_links(graph, link_graph, context)
    if scores is None:
        zeros = np.zeros(len(targets))
        note = (
            f"Links were not scored: that takes {MIN_LINK_COUNT} links, and as many that could "
            f"exist and do not. The graph has {len(targets):,}."
        )
        structural = _find_structural_errors(graph, link_graph, zeros, zeros)
        return Detection(build_reasons(*structural), notes=(note,))

    anomalies = compute_anomaly_strengths(targets, scores.evidence)
    # The model estimates its score from the graph itself, so it needs no fitted prior. Where it
    # has found the graph's noise, that score already reflects the regularities.
    score, is_noisy = scores.score, scores.noise.precision > DECISION_THRESHOLD
    if not is_noisy:
        one_way_score = _score_one_way_links(anomalies, scores.log_ratio)
        score = np.maximum(score, one_way_score * (targets.s != targets.o))
    count = min(np.count_nonzero(score >= MIN_REASON_SCORE), MAX_REASON_COUNT)
    top_links = np.argsort(-score, kind="stable")[:count]
    unsupported = explain_links(graph, targets, anomalies, scores.log_ratio, top_links)
    checks = () if is_noisy else (find_cardinality_errors, find_atypical_objects)
    reasons = build_reasons(
        unsupported.assign(check="unsupported", score=score[top_links]),
        *(
            check(
                graph,
                link_graph,
                {"log_ratio": scores.log_ratio / MIN_EXAMPLE_COUNT},
                context.min_score,
            )
            for check in checks
        ),
        *_find_structural_errors(graph, link_graph, scores.log_ratio, score),
    )
    evidence = pd.concat([targets.to_triples(), scores.evidence], axis=1)
    return Detection(reasons, evidence.assign(log_ratio=scores.log_ratio, score=score))


def _score_one_way_links(anomalies: pd.DataFrame, log_ratios: Floats) -> Floats:
    """Score the links of a symmetric predicate that lack their inverse and other support too.

    Two independent anomalies show that the link is wrong, not that its inverse is missing.
    """
    is_strong = anomalies >= HIGH_CONFIDENCE
    is_wrong = is_strong["one_way"] & (is_strong.sum(axis=1) > 1) & (log_ratios > 0)
    return ONE_WAY_SCORE * is_wrong.to_numpy(float)


def _find_structural_errors(
    graph: Graph, link_graph: LinkGraph, log_ratios: Floats, scores: Floats
) -> list[pd.DataFrame]:
    """Run the checks that need no model. They use its `log_ratios` and `scores` as features."""
    tables = [
        find_self_loops(graph, link_graph.targets),
        find_cycles(graph, link_graph, log_ratios),
        find_missing_inverses(graph, link_graph, scores),
    ]
    # Their features are kept out of the fit. Sets with injected errors count every original link
    # as correct, real cycles and self-loops included, and would teach that these are harmless.
    return [table.drop(columns="features") for table in tables]
