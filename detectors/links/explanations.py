"""Explanations of why a link is unsupported.

An anomaly is the absence of something that most links of the predicate have. Its strength is the
fraction of the predicate's links that do have it.
"""

import json
from typing import Any

import numpy as np
import pandas as pd

from detectors.catalog import links as catalog
from detectors.graph.labels import to_sentence_case
from detectors.graph.store import Graph
from detectors.links.link_graph import LinkGraph
from detectors.numerics.arrays import Floats, Ints, Matrix, get_row_indices
from detectors.numerics.sparse_rows import compute_row_maxima
from detectors.thresholds import MIN_EXAMPLE_COUNT, RARE_FRACTION

# A weaker anomaly is not mentioned.
MIN_STRENGTH = 0.6
MAX_SENTENCE_COUNT = 2
PERCENT = 100
# Below these, two resources count as distant, and a resource as dissimilar to its peers.
MIN_DIFFUSION_SIMILARITY, MIN_PEER_SIMILARITY = 0.15, 0.3

# The keys are public: they are those of a reason's `figures`.
_TEMPLATES = {
    "odd_object": catalog.ATYPICAL_OBJECT,
    "odd_subject": catalog.ATYPICAL_SUBJECT,
    "one_way": catalog.NOT_MUTUAL,
    "second_object": catalog.SECOND_OBJECT,
    "second_subject": catalog.SECOND_SUBJECT,
    "other_link": catalog.CONFLICTING_LINK,
    "no_neighbour": catalog.NO_COMMON_NEIGHBOR,
    "far_apart": catalog.DISTANT,
    "unlike_subjects": catalog.DISSIMILAR_SUBJECT,
    "unlike_objects": catalog.DISSIMILAR_OBJECT,
    "no_word": catalog.NO_COMMON_TOKEN,
}
# For a class in which no other member has the role, and for one in which a few do.
_CLASS_TEMPLATES = {
    "odd_object": (catalog.ONLY_OBJECT_IN_CLASS, catalog.RARE_OBJECT_IN_CLASS),
    "odd_subject": (catalog.ONLY_SUBJECT_IN_CLASS, catalog.RARE_SUBJECT_IN_CLASS),
}


def compute_anomaly_strengths(link_graph: LinkGraph, features: pd.DataFrame) -> pd.DataFrame:
    """Return a column for each anomaly and a row for each link, with 0 where it is absent."""

    def is_atypical(end: str) -> pd.Series:
        is_new_role = (features[f"{end}_role_indicator_count"] > 0) & (
            features[f"{end}_role_links"] == 0
        )
        excess = features[f"{end}_role_max_confidence"] - features[f"{end}_role_rate"]
        return is_new_role & (excess < RARE_FRACTION)

    def is_dissimilar(end: str, opposite: str) -> pd.Series:
        has_peers = features[f"{opposite}_role_links"] > 2
        return has_peers & (features[f"{end}_profile_peer_similarity"] < MIN_PEER_SIMILARITY)

    is_connected = (features["subject_degree"] > 0) & (features["object_degree"] > 0)
    is_distant = is_connected & (features["far_diffusion"] < MIN_DIFFUSION_SIMILARITY)
    has_parallel = features["parallel_links"] > 0
    masks = {
        "odd_object": is_atypical("object"),
        "odd_subject": is_atypical("subject"),
        "one_way": features["mutual"] == 0,
        "second_object": features["subject_role_links"] > 0,
        "second_subject": features["object_role_links"] > 0,
        "other_link": has_parallel & (features["parallel_confidence"] < RARE_FRACTION),
        "no_neighbour": features["common_neighbor_count"] == 0,
        "far_apart": is_distant & (features["three_steps"] == 0),
        "unlike_subjects": is_dissimilar("subject", "object"),
        "unlike_objects": is_dissimilar("object", "subject"),
        "no_word": features["common_tokens"] == 0,
    }
    return pd.DataFrame(
        {
            name: mask * link_graph.average_by_predicate(~mask.to_numpy())[link_graph.p]
            for name, mask in masks.items()
        },
        dtype=np.float32,
    )


def explain_links(
    graph: Graph, link_graph: LinkGraph, anomalies: pd.DataFrame, log_ratios: Floats, indices: Ints
) -> pd.DataFrame:
    """Return the links at `indices`, each with a `message` and `figures` from its `anomalies`."""
    links, roles = link_graph.to_triples(indices), 2 * link_graph.p[indices]
    ranks = pd.Series(log_ratios).rank(pct=True).to_numpy()
    classes = {
        "odd_subject": _find_excluding_classes(graph, link_graph, link_graph.s[indices], roles),
        "odd_object": _find_excluding_classes(graph, link_graph, link_graph.o[indices], roles + 1),
    }
    messages, statistics = [], []
    rows = zip(
        get_link_names(graph, links), anomalies.iloc[indices].to_dict("records"), strict=True
    )
    for row, (names, strengths) in enumerate(rows):
        present = {str(key): value for key, value in strengths.items() if value >= MIN_STRENGTH}
        sentences = []
        # An anomaly of type is easier to understand than one of position.
        for key in sorted(present, key=lambda key: (key not in classes, -present[key])):
            if cls := classes.get(key, {}).get(row):
                template = _CLASS_TEMPLATES[key][cls["other_count"] > 0]
                sentences.append(template(**names, **cls))
            else:
                sentences.append(_TEMPLATES[key](**names, fraction=clip_fraction(present[key])))
        fallback = catalog.LOW_SUPPORT(**names, fraction=clip_fraction(ranks[indices[row]]))
        messages.append(
            catalog.EXPLANATIONS(sentences=sentences[:MAX_SENTENCE_COUNT] or [fallback])
        )
        statistics.append(json.dumps({key: round(value, 2) for key, value in present.items()}))
    return links.assign(message=pd.Series(messages, dtype=object), figures=statistics)


def get_link_names(graph: Graph, links: pd.DataFrame) -> list[dict[str, str]]:
    """Return the display names of each of `links`, as the message parameters s, p and o."""
    subjects, objects = graph.get_display_names(links["s"]), graph.get_display_names(links["o"])
    rows = zip(subjects, graph.get_property_names(links["p"]), objects, strict=True)
    return [{"s": s, "p": p, "o": o} for s, p, o in rows]


def clip_fraction(fraction: float) -> float:
    """Round `fraction` to a percentage other than 0 and 100, which the link would contradict."""
    return min(max(round(fraction * PERCENT), 1), PERCENT - 1) / PERCENT


def _find_excluding_classes(
    graph: Graph, link_graph: LinkGraph, nodes: Ints, roles: Ints
) -> dict[int, dict[str, Any]]:
    """Map each index of `nodes` to its largest class whose other members seldom have its role."""
    members: Matrix = link_graph.attribute_matrix[:, link_graph.is_class]
    node_classes = members[nodes]
    if not node_classes.nnz:
        return {}
    row, size = get_row_indices(node_classes), members.sum(axis=0)[node_classes.indices]
    has_role = link_graph.role_matrix.sign()
    other_counts = (members.T @ has_role).tocsr()[node_classes.indices, roles[row]] - 1
    # Few members of any class have a rare role, so they must also be few among its nodes.
    limit = RARE_FRACTION * np.minimum(size, has_role.sum(axis=0)[roles[row]])
    weight = size * (other_counts < limit) * (size >= MIN_EXAMPLE_COUNT)
    best = np.flatnonzero((weight > 0) & (weight == compute_row_maxima(node_classes, weight)[row]))
    class_ids = link_graph.attributes[link_graph.is_class][node_classes.indices[best]]
    return {
        int(row[entry]): {
            "count": int(size[entry]),
            "cls": to_sentence_case(name),
            "other_count": int(other_counts[entry]),
        }
        for entry, name in zip(best, graph.get_display_names(class_ids), strict=True)
    }
