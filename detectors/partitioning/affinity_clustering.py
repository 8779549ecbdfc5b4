"""An order of resources in which closely linked ones are adjacent.

This is affinity clustering (Bateni et al., 2017): each cluster merges with its closest neighbor
until none has a neighbor. Each round at least halves the number of clusters.
"""

import numpy as np
import pyarrow as pa
from scipy.sparse.csgraph import connected_components

from detectors.graph.store import Graph
from detectors.numerics.arrays import Ints, build_sparse_matrix


def compute_affinity_order(graph: Graph, links: str) -> pa.Table:
    """Return the `rank` of each resource `s` at either end of `links`, a relation with s and o."""
    endpoints = graph.fetch_arrays(f"SELECT s, o FROM {links}")
    is_linked = np.zeros(graph.id_limit, bool)
    is_linked[endpoints["s"]] = is_linked[endpoints["o"]] = True
    node_indices = np.cumsum(is_linked, dtype=np.int32) - 1
    nodes = np.flatnonzero(is_linked)
    merge_rounds = _merge_clusters(
        node_indices[endpoints.pop("s")], node_indices[endpoints.pop("o")], len(nodes)
    )
    ranks = np.arange(len(nodes))
    for cluster in reversed(merge_rounds):
        ranks = np.argsort(np.argsort(ranks[cluster], kind="stable"))
    return pa.table({"s": nodes, "rank": ranks})


def _merge_clusters(s: Ints, o: Ints, node_count: int) -> list[Ints]:
    """Return for each round the new cluster of each cluster of the previous round."""
    volumes = np.bincount(s, minlength=node_count) + np.bincount(o, minlength=node_count)
    merge_rounds: list[Ints] = []
    while (is_crossing := s != o).any():
        s, o = s[is_crossing], o[is_crossing]
        closest = _find_closest_neighbors(s, o, volumes)
        cluster_indices = np.arange(len(volumes))
        _, cluster = connected_components(
            build_sparse_matrix(cluster_indices, closest, (len(volumes),) * 2), directed=False
        )
        merge_rounds.append(cluster)
        s, o, volumes = cluster[s], cluster[o], np.bincount(cluster, volumes).astype(np.int64)
    return merge_rounds


def _find_closest_neighbors(s: Ints, o: Ints, volumes: Ints) -> Ints:
    """Return each cluster's neighbor with the most common links per volume, which demotes hubs."""
    affinity = build_sparse_matrix(s, o, (len(volumes),) * 2)
    affinity = affinity + affinity.T.tocsr()
    affinity.data /= volumes.astype(np.float32)[affinity.indices]
    starts, lengths = affinity.indptr[:-1], np.diff(affinity.indptr)
    has_neighbors = lengths > 0
    row_maxima = np.repeat(
        np.maximum.reduceat(affinity.data, starts[has_neighbors]), lengths[has_neighbors]
    )
    maximal_entries = np.flatnonzero(affinity.data == row_maxima)
    closest = np.arange(len(volumes))
    closest[has_neighbors] = affinity.indices[
        maximal_entries[np.searchsorted(maximal_entries, starts[has_neighbors])]
    ]
    return closest
