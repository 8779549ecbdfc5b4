"""Links that lack the inverse which other links of their predicate have."""

import json

import numpy as np
import pandas as pd
from scipy.special import logit

from detectors.base import MISSING, encode_dependencies
from detectors.catalog import links as catalog
from detectors.graph.store import Graph
from detectors.links.explanations import clip_fraction, get_link_names
from detectors.links.features.parallel_edges import build_pair_role_matrix
from detectors.links.link_graph import LinkGraph
from detectors.numerics.arrays import Floats
from detectors.priors import add_scores
from detectors.thresholds import (
    HIGH_CONFIDENCE,
    MAX_REASON_COUNT,
    MIN_SUPPORT,
    RARE_FRACTION,
)


def find_missing_inverses(graph: Graph, link_graph: LinkGraph, scores: Floats) -> pd.DataFrame:
    """Suggest the inverse of each target link without one, discounted by the link's own `scores`.

    Links to undescribed resources are neither counted nor returned.
    """
    pair_roles, targets = build_pair_role_matrix(link_graph), link_graph.targets
    inverse_counts = (pair_roles.T @ pair_roles).tocsr()[0::2, 1::2]
    best_inverses = inverse_counts.argmax(axis=1)
    inverse = best_inverses[targets.p]
    subjects = graph.fetch_arrays("SELECT DISTINCT s FROM context_triples")["s"]
    is_eligible = np.isin(link_graph.nodes, subjects)[targets.o] & (targets.s != targets.o)
    has_inverse = link_graph.find_links(targets.o, inverse, targets.s) >= 0
    has_property = link_graph.count_role_links(targets.o, 2 * inverse) > 0
    hit_counts, eligible_counts, complete_counts = (
        np.bincount(targets.p, is_eligible & mask)[targets.p]
        for mask in (has_inverse, True, has_property)
    )
    fraction = hit_counts / (eligible_counts + 1)
    # An object without the property is no counterexample (AMIE's partial completeness assumption).
    confidence = np.where(has_property, fraction, hit_counts / (complete_counts + 1))
    # A predicate that has one value for nearly every subject gets no second value.
    is_single = link_graph.count_role_links(link_graph.s, 2 * link_graph.p) == 1
    is_full = has_property & (
        link_graph.average_by_predicate(is_single)[inverse] >= HIGH_CONFIDENCE
    )
    indices = np.flatnonzero(is_eligible & ~has_inverse & ~is_full & (hit_counts >= MIN_SUPPORT))

    inverse, fraction = inverse[indices], fraction[indices]
    # Where the inverse is a broader predicate, another value of it may already imply the link.
    is_broader = 2 * hit_counts[indices] < link_graph.predicate_counts[inverse]
    links = add_scores(
        targets.to_triples(indices).assign(inverse=targets.predicates[inverse], fraction=fraction),
        "links.structure.inverse",
        consistency=logit(HIGH_CONFIDENCE * confidence[indices]),
        # A graph that often omits the inverse may do so on purpose.
        benign_other_cases=2 * np.tanh((1 - fraction) / (1 - HIGH_CONFIDENCE) / 2),
        benign_implied=2 * (is_broader & has_property[indices]),
        benign_wrong_link=-2 * np.log1p(-scores[indices]),
    )
    # Two predicates that are each other's best inverse are kept at any confidence, ranked last.
    is_reciprocal = best_inverses[inverse] == targets.p[indices]
    is_plausible = is_reciprocal & ~has_property[indices] & (confidence[indices] >= RARE_FRACTION)
    links = links[is_plausible | (links["score"] >= RARE_FRACTION)].nlargest(
        MAX_REASON_COUNT, "score"
    )

    return _build_inverse_reasons(graph, links.drop_duplicates(["s", "inverse", "o"]))


def _build_inverse_reasons(graph: Graph, links: pd.DataFrame) -> pd.DataFrame:
    fractions = list(map(clip_fraction, links["fraction"]))
    inverses = graph.get_property_names(links["inverse"])
    messages = [
        (catalog.MISSING_SYMMETRIC if names["p"] == inverse else catalog.MISSING_INVERSE)(
            **names, inverse=inverse, fraction=fraction
        )
        for names, inverse, fraction in zip(
            get_link_names(graph, links), inverses, fractions, strict=True
        )
    ]
    return links.assign(
        s=links["o"],
        p=links["inverse"],
        o=links["s"],
        kind=MISSING,
        check="missing-inverse",
        cluster="inverse",
        message=np.array(messages, object),
        depends_on=[encode_dependencies(link) for link in links[["s", "p", "o"]].to_numpy()],
        figures=[json.dumps({"share": fraction}) for fraction in fractions],
    )
