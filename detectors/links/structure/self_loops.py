"""Links from a resource to itself."""

import json

import numpy as np
import pandas as pd
from scipy.special import logit

from detectors.catalog import links as catalog
from detectors.graph.store import Graph
from detectors.graph.terms import OWL, RDFS, SAME_AS, SKOS, SUBCLASS_OF
from detectors.links.explanations import get_link_names
from detectors.links.link_graph import LinkGraph
from detectors.priors import add_scores
from detectors.thresholds import HIGH_CONFIDENCE, MIN_REASON_SCORE, MIN_SUPPORT, RARE_FRACTION

# The standards define these as reflexive, and reasoners materialize the loops.
REFLEXIVE_PREDICATES = (
    SAME_AS,
    SUBCLASS_OF,
    f"<{RDFS}subPropertyOf>",
    f"<{RDFS}isDefinedBy>",
    f"<{OWL}equivalentClass>",
    f"<{OWL}equivalentProperty>",
    f"<{SKOS}exactMatch>",
)


def find_self_loops(graph: Graph, link_graph: LinkGraph) -> pd.DataFrame:
    """Return a reason for each self-loop of a predicate that is not reflexive."""
    is_reflexive = link_graph.match_predicates(graph, *REFLEXIVE_PREDICATES)
    indices = np.flatnonzero((link_graph.s == link_graph.o) & ~is_reflexive[link_graph.p])
    p = link_graph.p[indices]
    loop_counts, link_counts = np.bincount(p)[p], link_graph.predicate_counts[p]
    other_counts = link_counts - loop_counts
    loops = add_scores(
        link_graph.to_triples(indices).assign(loop_count=loop_counts, other_count=other_counts),
        "links.structure.self_loop",
        consistency=logit(HIGH_CONFIDENCE * other_counts / (other_counts + MIN_SUPPORT)),
        benign_other_cases=np.log1p((loop_counts - 1) / link_counts / RARE_FRACTION**2),
    ).query(f"score >= {MIN_REASON_SCORE}")
    rows = zip(get_link_names(graph, loops), loops["other_count"], strict=True)
    return loops.assign(
        check="self-link",
        cluster="self",
        message=np.array(
            [catalog.SELF_LOOP(**names, count=count) for names, count in rows], object
        ),
        figures=[json.dumps({"self_links": count}) for count in loops["loop_count"]],
    )
