"""Features of the other links between the same two nodes, inverses included."""

import numpy as np

from detectors.links.link_graph import LinkBatch, LinkGraph
from detectors.numerics.arrays import Matrix, build_sparse_matrix, get_row_indices
from detectors.numerics.sparse_rows import (
    Columns,
    KeyCounter,
    compute_row_maxima,
    keep_largest_per_row,
)

# Two resources seldom have more parallel links, and the pairs of roles grow quadratically.
MAX_PARALLEL_EDGES = 12


def build_pair_role_matrix(link_graph: LinkGraph) -> Matrix:
    """Return the roles that link each pair of `pair_counter`, and an empty row for index -1."""
    shape = (len(link_graph.pair_counter) + 1, link_graph.role_count)
    return keep_largest_per_row(
        build_sparse_matrix(link_graph.pair_counter.codes, link_graph.half_edges[1], shape),
        MAX_PARALLEL_EDGES,
    )


class ParallelEdgeFeatures:
    """Counts in `background` which roles link the same pairs."""

    def __init__(self, pair_roles: Matrix, link_graph: LinkGraph, background: LinkGraph) -> None:
        self._pair_roles, self._link_graph, self._predicate_counts = (
            pair_roles,
            link_graph,
            background.predicate_counts,
        )
        node, _, neighbor = background.half_edges
        is_in_background = np.zeros(pair_roles.shape[0], bool)
        is_in_background[
            link_graph.pair_counter.get_indices(link_graph.encode_pair(node, neighbor))
        ] = True
        cooccurrence = (pair_roles[is_in_background].T @ pair_roles[is_in_background]).tocoo()
        self._cooccurrence = KeyCounter(
            cooccurrence.row.astype(np.int64) * link_graph.role_count + cooccurrence.col,
            cooccurrence.data,
        )

    def __call__(self, links: LinkBatch) -> Columns:
        link_graph = self._link_graph
        masked_s, masked_p, masked_o = link_graph.get_masked_links(links)
        is_forward = (masked_s == links.s) & (masked_o == links.o)
        is_backward = (masked_s == links.o) & (masked_o == links.s)
        masked_role = np.select([is_forward, is_backward], [2 * masked_p, 2 * masked_p + 1], -1)

        pair_roles = self._pair_roles[
            link_graph.pair_counter.get_indices(link_graph.encode_pair(links.s, links.o))
        ]
        row, other_role = get_row_indices(pair_roles), pair_roles.indices.astype(np.int64)
        role = 2 * links.p[row]
        # A self-loop links its pair in both roles, and counts once.
        is_visible = (other_role != masked_role[row]) & ~(
            (links.s == links.o)[row] & (other_role % 2 == 1)
        )
        counts = self._cooccurrence[role * link_graph.role_count + other_role] * is_visible
        confidence, coverage = (
            counts / (self._predicate_counts[side // 2] + 1) for side in (other_role, role)
        )
        return {
            "parallel_links": np.bincount(row, is_visible, len(links)),
            "parallel_confidence": compute_row_maxima(pair_roles, confidence),
            "parallel_coverage": compute_row_maxima(pair_roles, coverage),
            "mutual": np.bincount(row, is_visible & (other_role == role + 1), len(links)),
        }
