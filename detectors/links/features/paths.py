"""Features of the other paths between a link's endpoints."""

import numpy as np

from detectors.links.link_graph import LinkBatch, LinkGraph
from detectors.numerics.arrays import Ints, Matrix, build_sparse_matrix, get_row_indices
from detectors.numerics.sparse_rows import (
    Columns,
    KeyCounter,
    compute_row_maxima,
    drop_row_entries,
    keep_first_per_row,
    keep_largest_per_row,
    replace_values,
    sample_at_most,
)
from detectors.thresholds import MIN_SUPPORT

# Paths continue only through a node's neighbors of lowest degree, which bounds a hub's cost.
MAX_NEIGHBOR_COUNT = 48
WALK_NEIGHBOR_COUNT = 8
# The number of links on which the support of two-step paths is counted.
PATH_SAMPLE_SIZE = 150_000


class PathFeatures:
    def __init__(self, link_graph: LinkGraph, rng: np.random.Generator) -> None:
        self.link_graph = link_graph
        adjacency = link_graph.adjacency
        self._neighbor_counts = np.diff(adjacency.indptr)
        weighted = replace_values(
            adjacency, 1 / np.sqrt(self._neighbor_counts[adjacency.indices] + 1)
        )
        self._neighbors = keep_largest_per_row(weighted, MAX_NEIGHBOR_COUNT)
        self._walk_neighbors = keep_first_per_row(self._neighbors, WALK_NEIGHBOR_COUNT)
        # Two extra neighbors, so that masking a real link leaves no detectable gap.
        self._padded_neighbors = keep_first_per_row(self._neighbors, WALK_NEIGHBOR_COUNT + 2)

        role, self._pairs = link_graph.half_edges[1], link_graph.pair_counter
        # Of several links between two nodes, the most frequent predicate labels the step.
        order = np.argsort(link_graph.predicate_counts[role // 2], kind="stable")
        self._pair_role = np.zeros(len(self._pairs), np.int64)
        self._pair_role[self._pairs.codes[order]] = role[order]
        self._neighbor_roles = self._pair_role[
            self._pairs.get_indices(
                link_graph.encode_pair(get_row_indices(self._neighbors), self._neighbors.indices)
            )
        ]

        self._is_sampled = np.zeros(len(link_graph) + 1, bool)
        sample_indices = sample_at_most(rng, np.arange(len(link_graph)), PATH_SAMPLE_SIZE)
        self._is_sampled[sample_indices] = True
        links = link_graph.links[sample_indices]
        row, _, path_type = self._find_two_step_paths(links)
        row, path_type = np.divmod(
            np.unique(row * link_graph.role_count**2 + path_type), link_graph.role_count**2
        )
        self._support = KeyCounter(links.p[row] * link_graph.role_count**2 + path_type)
        self._sample_counts = np.bincount(links.p, minlength=len(link_graph.predicates))
        self._scale = len(link_graph) / len(sample_indices)
        # A node pairs all its roles, and an rdf:Seq has a role for each of its members.
        roles = keep_largest_per_row(link_graph.role_matrix, MAX_NEIGHBOR_COUNT)
        path_counts = (roles.T @ roles).tocoo()
        self._path_counts = KeyCounter(
            path_counts.row.astype(np.int64) * link_graph.role_count + path_counts.col,
            path_counts.data,
        )

    def _find_two_step_paths(self, links: LinkBatch) -> tuple[Ints, Ints, Ints]:
        """Return for each common neighbor the link's row, the neighbor, and the path's type."""
        link_graph = self.link_graph
        is_flipped = self._neighbor_counts[links.s] > self._neighbor_counts[links.o]
        near, far = np.where(is_flipped, links.o, links.s), np.where(is_flipped, links.s, links.o)
        entries = self._get_entry_indices(near)
        row = np.repeat(np.arange(len(links)), np.diff(self._neighbors.indptr)[near])
        middle = self._neighbors.indices[entries]
        second = self._pairs.get_indices(link_graph.encode_pair(far[row], middle))
        connected = np.flatnonzero(second >= 0)
        row, middle = row[connected], middle[connected]
        to_near, to_far = (
            self._neighbor_roles[entries[connected]] ^ 1,
            self._pair_role[second[connected]] ^ 1,
        )
        path_type = np.where(
            is_flipped[row],
            to_far * link_graph.role_count + to_near,
            to_near * link_graph.role_count + to_far,
        )
        masked_of_s, masked_of_o = self._get_masked_neighbors(links)
        keep_mask = (
            (middle != masked_of_s[row]) & (middle != masked_of_o[row]) & (middle != far[row])
        )
        keep_mask &= (near != far)[row]
        return row[keep_mask], middle[keep_mask].astype(np.int64), path_type[keep_mask]

    def _get_entry_indices(self, nodes: Ints) -> Ints:
        starts, lengths = self._neighbors.indptr[nodes], np.diff(self._neighbors.indptr)[nodes]
        offsets: Ints = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
        return offsets + np.arange(len(offsets))

    def _get_masked_neighbors(self, links: LinkBatch) -> tuple[Ints, Ints]:
        """Return the neighbor that each endpoint has through the masked link, or -1."""
        s, _, o = self.link_graph.get_masked_links(links)
        masked_of_s, masked_of_o = (
            np.select([endpoint == s, endpoint == o], [o, s], -1) for endpoint in (links.s, links.o)
        )
        return masked_of_s, masked_of_o

    def get_weighted_neighbors(self, links: LinkBatch) -> tuple[Matrix, Matrix]:
        """Return each endpoint's neighbors, without the other endpoint or the masked link."""
        masked_of_s, masked_of_o = self._get_masked_neighbors(links)
        return (
            keep_first_per_row(
                drop_row_entries(self._padded_neighbors[links.s], links.o, masked_of_s),
                WALK_NEIGHBOR_COUNT,
            ),
            keep_first_per_row(
                drop_row_entries(self._padded_neighbors[links.o], links.s, masked_of_o),
                WALK_NEIGHBOR_COUNT,
            ),
        )

    def __call__(self, links: LinkBatch) -> Columns:
        return self._compute_path_features(links) | self._compute_walk_features(links)

    def _compute_path_features(self, links: LinkBatch) -> Columns:
        link_graph, count = self.link_graph, len(links)
        row, middle, path_type = self._find_two_step_paths(links)
        link_indices = link_graph.find_links(links.s, links.p, links.o)
        p = links.p[row]
        support = (
            self._support[p * link_graph.role_count**2 + path_type]
            - self._is_sampled[link_indices][row]
        )
        confidence = support * self._scale / (self._path_counts[path_type] + MIN_SUPPORT)
        link_paths = build_sparse_matrix(row, np.arange(len(row)), (count, len(row) + 1))
        return {
            "common_neighbor_count": np.bincount(row, minlength=count),
            "resource_allocation": np.bincount(row, 1 / self._neighbor_counts[middle], count),
            "path_confidence": compute_row_maxima(link_paths, confidence),
            "path_total": np.bincount(row, confidence, count),
            "path_coverage": compute_row_maxima(link_paths, support / (self._sample_counts[p] + 1)),
        }

    def _compute_walk_features(self, links: LinkBatch) -> Columns:
        from_s, from_o = self.get_weighted_neighbors(links)
        two_from_s = drop_row_entries(from_s @ self._walk_neighbors, links.s, links.o)
        two_from_o = drop_row_entries(from_o @ self._walk_neighbors, links.s, links.o)
        return {
            "three_steps": two_from_s.multiply(from_o).sum(axis=1)
            + two_from_o.multiply(from_s).sum(axis=1),
            "four_steps": two_from_s.multiply(two_from_o).sum(axis=1),
            "subject_reach": np.diff(two_from_s.indptr),
            "object_reach": np.diff(two_from_o.indptr),
            "subject_neighbor_count": np.diff(from_s.indptr),
            "object_neighbor_count": np.diff(from_o.indptr),
        }
