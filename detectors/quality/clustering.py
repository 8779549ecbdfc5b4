"""The exact average clustering coefficient (Debattista et al., section 4.0.4).

The edges are the triples between two different resources, undirected and deduplicated. A node with
one neighbor has coefficient 0, and a resource with none is not a node.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from detectors.graph.store import Graph
from detectors.quality.report import Measure

# The number of two-edge paths in memory at once: about 100 MB.
PATH_BATCH_SIZE = 5_000_000


def measure_clustering(graph: Graph) -> Measure:
    """Return the average clustering coefficient of `graph`."""
    edges = graph.fetch_arrays("""
        SELECT DISTINCT least(s, o) AS a, greatest(s, o) AS b FROM triples
        WHERE s <> o AND o IN (SELECT id FROM terms WHERE kind <> 'literal')
    """)
    return Measure.from_exact(compute_average_coefficient(edges["a"], edges["b"]))


def compute_average_coefficient(a: NDArray[Any], b: NDArray[Any]) -> float:
    """Return the average clustering coefficient of the distinct edges from `a` to `b`."""
    if not len(a):
        return 0.0
    degree = np.bincount(np.concatenate([a, b]))
    # Each edge points to its endpoint of higher degree. Then no out-degree exceeds sqrt(2m), and
    # the work is O(m^1.5) at worst.
    is_forward = (degree[a] < degree[b]) | ((degree[a] == degree[b]) & (a < b))
    endpoints = np.where(is_forward, a, b), np.where(is_forward, b, a)
    oriented = sparse.csr_array(
        (np.ones(len(a), dtype=np.int32), endpoints), shape=(len(degree),) * 2
    )
    lowest, highest = _count_closed_paths(oriented, oriented)
    middle, _ = _count_closed_paths(sparse.csr_array(oriented.T), oriented)
    pair_counts = degree * (degree - 1) / 2
    local_coefficients = (lowest + middle + highest)[degree > 1] / pair_counts[degree > 1]
    return float(local_coefficients.sum() / np.count_nonzero(degree))


def _count_closed_paths(
    first_step: sparse.csr_array, oriented: sparse.csr_array
) -> NDArray[np.int64]:
    """Count, by start and by end, the paths along `first_step` and `oriented` that close."""
    cumulative_paths = np.cumsum(first_step @ np.diff(oriented.indptr).astype(np.int64))
    boundaries = np.searchsorted(
        cumulative_paths, np.arange(PATH_BATCH_SIZE, cumulative_paths[-1], PATH_BATCH_SIZE)
    )
    counts = np.zeros((2, len(cumulative_paths)), dtype=np.int64)
    for start, end in zip([0, *boundaries], [*boundaries, len(cumulative_paths)], strict=True):
        closed = (first_step[start:end] @ oriented).multiply(oriented[start:end])
        counts[0, start:end] = closed.sum(axis=1)
        counts[1] += closed.sum(axis=0)
    return counts
