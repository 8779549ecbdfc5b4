"""The features of a batch of links, as one table.

No feature may leak whether a link is in the graph, or the model would trust every real link. Counts
and paths mask the single link. Fitted tables and embeddings cannot, so the links are split into
folds, and each gets features that were fitted without its fold.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from detectors.graph.store import Graph
from detectors.links.features.cooccurrence import (
    CooccurrenceFeatures,
    RoleIndicators,
    ValueIndicators,
)
from detectors.links.features.degrees import DegreeFeatures
from detectors.links.features.embeddings import EmbeddingFeatures
from detectors.links.features.name_similarity import NameFeatures
from detectors.links.features.parallel_edges import ParallelEdgeFeatures, build_pair_role_matrix
from detectors.links.features.paths import PathFeatures
from detectors.links.link_graph import NO_LINK, LinkBatch, LinkGraph
from detectors.links.thread_pool import MAX_THREAD_COUNT, run_in_threads
from detectors.numerics.arrays import Flags, Ints
from detectors.numerics.sparse_rows import Columns
from detectors.thresholds import CHUNK_SIZE

FOLD_COUNT = 5
# With more links than this, two concurrent folds take too much memory.
MAX_PARALLEL_LINK_COUNT = 600_000

FeatureGroup = Callable[[LinkBatch], Columns]


def compute_features(
    graph: Graph, link_graph: LinkGraph, links: LinkBatch, is_error: Flags, rng: np.random.Generator
) -> pd.DataFrame:
    """Return a row of features for each of `links`. Nothing is fitted on links with `is_error`."""
    paths, pair_roles = PathFeatures(link_graph, rng), build_pair_role_matrix(link_graph)
    indicator_sets = RoleIndicators(link_graph), ValueIndicators(link_graph)
    masking_groups: list[FeatureGroup] = [
        DegreeFeatures(link_graph),
        paths,
        NameFeatures(graph, link_graph, paths),
    ]
    masked_s, _, masked_o = link_graph.get_masked_links(links)
    has_mask = links.masked != NO_LINK
    fold = _assign_folds(
        np.where(has_mask, masked_s, links.s), np.where(has_mask, masked_o, links.o)
    )
    graph_fold = _assign_folds(link_graph.s, link_graph.o)
    columns: Columns = {}
    generators = rng.spawn(FOLD_COUNT)

    def fill_fold(fold_index: int) -> None:
        background = link_graph.filter_links((graph_fold != fold_index) & ~is_error)
        groups: list[FeatureGroup] = [
            *masking_groups,
            ParallelEdgeFeatures(pair_roles, link_graph, background),
            EmbeddingFeatures(background, generators[fold_index]),
            *(CooccurrenceFeatures(indicators, background) for indicators in indicator_sets),
        ]
        rows = np.flatnonzero(fold == fold_index)
        rows = rows[np.argsort(links.p[rows], kind="stable")]
        for start in range(0, len(rows), CHUNK_SIZE):
            chunk = rows[start : start + CHUNK_SIZE]
            for group in groups:
                for name, values in group(links[chunk]).items():
                    # setdefault is atomic, and untouched zeros take no memory.
                    columns.setdefault(name, np.zeros(len(links), np.float32))[chunk] = values

    run_in_threads(
        fill_fold,
        range(FOLD_COUNT),
        1 if len(link_graph) > MAX_PARALLEL_LINK_COUNT else MAX_THREAD_COUNT,
    )
    return pd.DataFrame(columns, copy=False)


def _assign_folds(s: Ints, o: Ints) -> Ints:
    """Return a fold that is equal for all links between two nodes, so that none leaks another."""
    hashes = pd.util.hash_array(
        pd.util.hash_array(np.minimum(s, o)) ^ np.maximum(s, o).astype(np.uint64)
    )
    return (hashes % FOLD_COUNT).astype(np.int64)
