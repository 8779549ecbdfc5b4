"""Links that contradict a regularity of their predicate.

The link model learns which links look random. A person's error is seldom random, but it often
gives a unique value to a second resource, or points to something that is described quite unlike
the predicate's other objects.
"""

import json

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from detectors.catalog import links as catalog
from detectors.graph.labels import to_sentence_case
from detectors.graph.store import Graph
from detectors.links.explanations import clip_fraction, get_link_names
from detectors.links.link_graph import LinkGraph
from detectors.numerics.arrays import Floats, Ints, Matrix, build_sparse_matrix, get_row_indices
from detectors.numerics.incidence import get_cells, get_entries
from detectors.numerics.sparse_rows import (
    keep_largest_per_row,
    replace_values,
)
from detectors.priors import add_scores, compute_log_odds
from detectors.thresholds import (
    HIGH_CONFIDENCE,
    MAX_REASON_COUNT,
    MIN_EXAMPLE_COUNT,
    MIN_SUPPORT,
)

# Only this many of a node's roles and descriptors, the most frequent, are counted.
MAX_DESCRIPTOR_COUNT = 48
NO_VALUE = -1


def find_cardinality_errors(
    graph: Graph, link_graph: LinkGraph, features: dict[str, Floats], min_score: float
) -> pd.DataFrame:
    """Return the links that repeat a subject or an object which nearly always occurs once.

    `features` has further features of the priors, with a value for each target link.
    """
    targets, tables = link_graph.targets, []
    for side, nodes, template in (
        (0, targets.s, catalog.SECOND_OBJECT),
        (1, targets.o, catalog.SECOND_SUBJECT),
    ):
        roles, matrix = 2 * targets.p + side, link_graph.role_matrix
        node_counts, single_counts = (
            np.bincount(matrix.indices, weights, link_graph.role_count)[roles]
            for weights in (None, matrix.data == 1)
        )
        counts = link_graph.count_role_links(nodes, roles)
        indices = np.flatnonzero(
            (counts > 1) & (single_counts >= HIGH_CONFIDENCE * (node_counts + 1))
        )
        log_odds = compute_log_odds(single_counts, np.maximum(node_counts - 1, single_counts))
        has_parallel = link_graph.pair_counter[targets.encode_pair(targets.s, targets.o)] > 1
        links = _score_links(
            targets,
            indices,
            f"links.regularity.{('functional', 'inverse_functional')[side]}",
            min_score,
            features
            | {
                "regularity": (log_odds - logit(HIGH_CONFIDENCE)) / 2,
                "benign_link_count": np.log(counts),
                "benign_parallel_link": has_parallel & (targets.s != targets.o),
            },
        )
        fractions = (single_counts / node_counts)[links["link"]]
        messages = [
            template(**names, fraction=clip_fraction(fraction))
            for names, fraction in zip(get_link_names(graph, links), fractions, strict=True)
        ]
        tables.append(
            links.assign(
                check=("second-value", "shared-value")[side],
                message=pd.Series(messages, links.index, object),
                figures=[json.dumps({"share": clip_fraction(value)}) for value in fractions],
            )
        )
    return pd.concat(tables)


def find_atypical_objects(
    graph: Graph, link_graph: LinkGraph, features: dict[str, Floats], min_score: float
) -> pd.DataFrame:
    """Return the links whose object is described, but lacks what the other objects have.

    An undescribed object is never reported, since absent triples say nothing about it.
    """
    targets = link_graph.targets
    descriptors, matrix = _build_descriptor_matrix(link_graph)
    # A partition has only some triples of the nodes in its halo.
    is_described = (np.diff(matrix.indptr) >= MIN_SUPPORT) & link_graph.is_in_partition
    described = np.flatnonzero(is_described[targets.o])
    p, o = targets.p[described], targets.o[described]
    totals = np.bincount(p, minlength=len(link_graph.predicates))
    objects = build_sparse_matrix(o, p, (link_graph.node_count, len(totals)))
    supports = matrix.sum(axis=0)
    frequent = keep_largest_per_row(
        replace_values(matrix, supports[matrix.indices]), MAX_DESCRIPTOR_COUNT
    ).sign()
    counts = sparse.csr_array(keep_largest_per_row(objects, MAX_DESCRIPTOR_COUNT).T @ frequent)
    confidence = counts.data / (totals[get_row_indices(counts)] + 2)
    is_typical = (2 * confidence > 1) & (counts.data >= MIN_EXAMPLE_COUNT)
    typical = replace_values(counts, confidence * is_typical)
    typical.eliminate_zeros()

    row, column, confidence = get_entries(keep_largest_per_row(typical, MIN_EXAMPLE_COUNT)[p])
    is_missing, surprise = get_cells(matrix, o[row], column) == 0, -np.log1p(-confidence)
    missing_fraction = np.zeros(len(targets))
    missing_fraction[described] = np.bincount(row, surprise * is_missing, len(p)) / (
        np.bincount(row, surprise, len(p)) + 2
    )
    # Each row is sorted by confidence, so its first missing descriptor is the most typical.
    missing = pd.DataFrame({"link": described[row], "column": column, "confidence": confidence})
    missing = missing[is_missing].drop_duplicates("link").set_index("link")
    links = _score_links(
        targets,
        np.flatnonzero(2 * missing_fraction > 1),
        "links.regularity.object",
        min_score,
        features
        | {
            "missing_fraction": logit(missing_fraction),
            "benign_link_count": np.log(link_graph.count_role_links(targets.o, 2 * targets.p + 1)),
        },
    )
    missing = missing.loc[links["link"]].join(descriptors, on="column")
    return _describe_atypical_objects(graph, links, missing)


def _build_descriptor_matrix(link_graph: LinkGraph) -> tuple[pd.DataFrame, Matrix]:
    """Return the descriptors, and a 0/1 matrix of nodes by descriptors.

    A descriptor is a class, a property, or a property with one linked value. It has the term ids
    `term` and `value`, and `is_class`.
    """
    codes, keys = pd.factorize(link_graph.encode_pair(link_graph.p, link_graph.o))
    p, o = np.divmod(keys, link_graph.node_count)
    values = build_sparse_matrix(link_graph.s, codes, (link_graph.node_count, len(keys)))
    descriptors = pd.concat(
        [
            pd.DataFrame({"term": link_graph.attributes, "is_class": link_graph.is_class}),
            pd.DataFrame({"term": link_graph.predicates, "is_class": False}),
            pd.DataFrame({"term": link_graph.predicates[p], "is_class": False}),
        ],
        ignore_index=True,
    )
    descriptors["value"] = np.append(
        np.full(len(descriptors) - len(keys), NO_VALUE), link_graph.nodes[o]
    )
    parts = [link_graph.attribute_matrix, link_graph.role_matrix[:, ::2].sign(), values]
    return descriptors, sparse.csr_array(sparse.hstack(parts))


def _score_links(
    targets: LinkGraph, indices: Ints, model: str, min_score: float, features: dict[str, Floats]
) -> pd.DataFrame:
    """Return the target links at `indices` that `model` scores `min_score` or higher."""
    links = add_scores(
        targets.to_triples(indices).assign(link=indices),
        model,
        **{name: values[indices] for name, values in features.items()},
    )
    return links[links["score"] >= min_score].nlargest(MAX_REASON_COUNT, "score")


def _describe_atypical_objects(
    graph: Graph, links: pd.DataFrame, missing: pd.DataFrame
) -> pd.DataFrame:
    """Add a message to each of `links`, whose object lacks the descriptor in `missing`."""
    has_value = missing["value"] != NO_VALUE
    rows = zip(
        get_link_names(graph, links),
        missing.assign(has_value=has_value).to_dict("records"),
        graph.get_property_names(missing["term"]),
        graph.get_display_names(missing["value"].where(has_value, missing["term"])),
        strict=True,
    )
    messages = []
    for names, descriptor, name, value in rows:
        fraction = clip_fraction(descriptor["confidence"])
        if descriptor["is_class"]:
            message = catalog.OBJECT_NOT_IN_CLASS(
                **names, cls=to_sentence_case(value), fraction=fraction
            )
        elif descriptor["has_value"]:
            message = catalog.OBJECT_LACKS_VALUE(
                **names, other=name, value=value, fraction=fraction
            )
        else:
            message = catalog.OBJECT_LACKS_PROPERTY(**names, other=name, fraction=fraction)
        messages.append(message)
    return links.assign(
        check="atypical-object",
        message=pd.Series(messages, links.index, object),
        cluster=links["o"].astype(str),
        figures=[json.dumps({"share": clip_fraction(value)}) for value in missing["confidence"]],
    )
