"""Resources with two types that are disjoint, by declaration or by observation."""

import json

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from detectors.catalog import patterns as catalog
from detectors.graph.labels import to_sentence_case
from detectors.graph.store import Graph
from detectors.graph.terms import OWL, TYPE
from detectors.messages import Message
from detectors.patterns.classes import ClassMembership
from detectors.patterns.extraction import SUBSUMPTION_FRACTION
from detectors.patterns.type_inference import TypeInference
from detectors.priors import add_scores
from detectors.rules import BannedValue, InstancesOf
from detectors.thresholds import (
    CHUNK_SIZE,
    HIGH_CONFIDENCE,
    MIN_EXAMPLE_COUNT,
    MIN_REASON_SCORE,
    MIN_SUPPORT,
)

# Two classes are disjoint if at most this fraction of the smaller, or one resource, is in both.
MAX_OVERLAP_FRACTION = 0.02


def find_type_conflicts(
    graph: Graph, classes: ClassMembership, inference: TypeInference
) -> pd.DataFrame:
    """Score each type of a disjoint pair by how little the resource's properties match it."""
    pairs = pd.concat(
        [_find_declared_conflicts(graph), _find_observed_conflicts(classes)], ignore_index=True
    )
    pairs = pairs[pairs["s"].isin(graph.fetch_arrays("SELECT DISTINCT s FROM triples")["s"])]
    pairs = pairs.sort_values("reliability", ascending=False, kind="stable")
    pairs = pairs.drop_duplicates(["s", "o", "other"]).head(CHUNK_SIZE)
    # The padded column, of similarity 0, is that of classes too small to be measured.
    similarities = np.pad(inference.compute_similarities(pairs["s"].to_numpy()), ((0, 0), (0, 1)))
    rows, get_class_indices = np.arange(len(pairs)), pd.Index(classes.ids).get_indexer
    own_similarity, other_similarity = (
        similarities[rows, get_class_indices(pd.Index(pairs[column]))] for column in ("o", "other")
    )
    pairs = add_scores(
        pairs,
        "patterns.type.conflict",
        consistency=logit(HIGH_CONFIDENCE * pairs["reliability"]),
        # The type that the resource's properties match better is probably the correct one.
        benign_better_match=MIN_EXAMPLE_COUNT * np.maximum(own_similarity - other_similarity, 0),
        # A resource whose properties match both classes may belong to both.
        benign_match=2 * own_similarity * ~pairs["declared"],
    )
    pairs = pairs[pairs["score"] >= MIN_REASON_SCORE].sort_values(
        "score", ascending=False, kind="stable"
    )
    return _build_conflict_reasons(graph, pairs.drop_duplicates(["s", "o"]))


def _find_observed_conflicts(classes: ClassMembership) -> pd.DataFrame:
    """Return both orders of each pair of asserted types that almost never co-occur."""
    sizes, asserted = classes.sizes, classes.asserted
    smaller_sizes = np.minimum.outer(sizes, sizes)
    is_disjoint = (classes.overlap_counts > 0) & (
        classes.overlap_counts <= np.maximum(1, MAX_OVERLAP_FRACTION * smaller_sizes)
    )
    multi_typed = sparse.csr_array(asserted[np.diff(asserted.indptr) > 1])
    nodes = np.flatnonzero(np.diff(asserted.indptr) > 1)
    row, own_class = multi_typed.multiply(multi_typed @ sparse.csr_array(is_disjoint)).nonzero()
    conflict_rate = np.maximum(np.bincount(own_class, minlength=len(sizes)) - 1, 0) / sizes.clip(1)
    overlap_count = (
        (classes.overlap_counts > 0)
        & ~is_disjoint
        & (classes.overlap_counts < SUBSUMPTION_FRACTION * smaller_sizes)
    ).sum(1)
    reliability = (
        sizes
        / (sizes + MIN_SUPPORT)
        / (1 + conflict_rate / MAX_OVERLAP_FRACTION + overlap_count / MIN_SUPPORT)
    )
    row, own_class = (
        row[reliability[own_class] >= MIN_REASON_SCORE],
        own_class[reliability[own_class] >= MIN_REASON_SCORE],
    )
    pair, other_class = multi_typed[row].nonzero()
    row, own_class = row[pair], own_class[pair]
    conflicts = pd.DataFrame(
        {"s": nodes[row], "o": classes.ids[own_class], "other": classes.ids[other_class]}
    )
    return conflicts.assign(
        reliability=np.minimum(reliability[own_class], reliability[other_class]),
        size=sizes[other_class],
        both=classes.overlap_counts[own_class, other_class],
        declared=False,
    ).iloc[np.flatnonzero(is_disjoint[own_class, other_class])]


def _find_declared_conflicts(graph: Graph) -> pd.DataFrame:
    """Return the asserted types that violate owl:disjointWith (OWL 2 RL, rule cax-dw)."""
    return graph.fetch_dataframe(
        """
        WITH axioms AS (SELECT s, o FROM context_triples WHERE p = ? AND s <> o),
        disjoint(o, other) AS (FROM axioms UNION SELECT o, s FROM axioms)
        SELECT s, o, other, 1::DOUBLE AS reliability, 0 AS size, 0 AS both,
            true AS declared
        FROM triples JOIN disjoint USING (o)
        JOIN instances_of((SELECT list(DISTINCT other) FROM disjoint)) USING (s)
        WHERE p = ? AND class = other ORDER BY ALL
        """,
        [graph.id_of(f"<{OWL}disjointWith>"), graph.id_of(TYPE)],
    )


def _build_conflict_reasons(graph: Graph, pairs: pd.DataFrame) -> pd.DataFrame:
    nouns = (
        [to_sentence_case(name) for name in graph.get_display_names(pairs[column])]
        for column in ("o", "other")
    )
    messages = list(
        map(
            _describe_conflict, *nouns, pairs["size"], pairs["both"], pairs["declared"], strict=True
        )
    )
    terms = zip(graph.get_terms(pairs["other"]), graph.get_terms(pairs["o"]), strict=True)
    return pairs.assign(
        p=graph.id_of(TYPE),
        check="type-conflict",
        message=np.array(messages, object),
        rule=[BannedValue(InstancesOf(other), TYPE, own).to_json() for other, own in terms],
        cluster=pairs["other"].astype(str) + ">" + pairs["o"].astype(str),
        figures=[json.dumps({"with_both": int(both)}) for both in pairs["both"]],
    )


def _describe_conflict(cls: str, other: str, size: int, overlap: int, is_declared: bool) -> Message:
    """Say that `cls` and `other`, which has `size` members, have only `overlap` in common."""
    if is_declared:
        return catalog.DECLARED_CONFLICT(other=other)
    template = catalog.RARE_CONFLICT if overlap > 1 else catalog.UNIQUE_CONFLICT
    return template(cls=cls, other=other, count=int(overlap) - 1, total=int(size) - 1)
