"""Embedding features: the similarity of a link's endpoints to each other and to their peers.

The peers of a subject are the other subjects with the same predicate and object, and vice versa.
"""

import numpy as np
from scipy import sparse

from detectors.links.link_graph import LinkBatch, LinkGraph
from detectors.numerics.arrays import Floats, Ints, Matrix, build_sparse_matrix, get_row_indices
from detectors.numerics.sparse_rows import (
    Columns,
    KeyCounter,
    compute_row_dots,
    normalize_rows,
    normalize_vectors,
    replace_values,
)
from detectors.thresholds import CHUNK_SIZE, EPSILON, MIN_SUPPORT

# The rank falls on graphs with many nodes, to keep each embedding near this many floats.
VECTOR_BUDGET = 8_000_000
MIN_RANK, MAX_RANK = 16, 64
NEAR_STEPS, FAR_STEPS = 3, 10


class EmbeddingFeatures:
    """Embeds the nodes of `background` by their attributes (the profile) and by diffusion."""

    def __init__(self, background: LinkGraph, rng: np.random.Generator) -> None:
        self._link_graph = link_graph = background
        rank = int(np.clip(VECTOR_BUDGET // link_graph.node_count, MIN_RANK, MAX_RANK))
        node, role, other = link_graph.half_edges
        self._values = KeyCounter(link_graph.encode_pair(role, other))
        # The empty last column is the one at index -1, that of an unknown value.
        node_values = build_sparse_matrix(
            node, self._values.codes, (link_graph.node_count, len(self._values) + 1)
        )
        self._value_nodes = sparse.csr_array(node_values.T)
        self._peer_counts = np.diff(self._value_nodes.indptr)
        indicators = sparse.hstack(
            [
                node_values[:, self._peer_counts > 1],
                link_graph.role_matrix.sign(),
                link_graph.attribute_matrix,
            ]
        )
        self._profile = normalize_vectors(
            _compute_singular_vectors(sparse.csr_array(indicators), rank, rng)
        )
        self._near, self._far = _diffuse_random_vectors(link_graph.adjacency, rank, rng)

    def __call__(self, links: LinkBatch) -> Columns:
        s, o = self._profile[links.s], self._profile[links.o]
        columns = {
            "profile_similarity": compute_row_dots(s, o),
            "near_diffusion": compute_row_dots(self._near[links.s], self._near[links.o]),
            "far_diffusion": compute_row_dots(self._far[links.s], self._far[links.o]),
        }
        for endpoint, nodes, roles, others in links.get_endpoints():
            value_index = self._values.get_indices(self._link_graph.encode_pair(roles, others))
            distinct_values, inverse = np.unique(value_index, return_inverse=True)
            peers = self._value_nodes[distinct_values]
            for name, vectors in (("profile", self._profile), ("diffusion", self._near)):
                total = peers @ vectors
                columns[f"{endpoint}_{name}_peer_similarity"] = compute_row_dots(
                    vectors[nodes], normalize_vectors(total)[inverse]
                )
            agreement = np.sqrt(compute_row_dots(total, total)) / np.maximum(
                self._peer_counts[distinct_values], 1
            )
            columns[f"{endpoint}_peer_agreement"] = agreement[inverse]
        return columns | self._compute_pairing_features(links.p, s, o)

    def _compute_pairing_features(self, predicates: Ints, s: Floats, o: Floats) -> Columns:
        """Score each pair of profiles `s` and `o` by their predicate's cross-covariance.

        It is fastest when `predicates` is sorted.
        """
        link_graph = self._link_graph
        names = ("pairing", "subject_typicality", "object_typicality", "predicate_pairing")

        columns = np.zeros((len(names), len(predicates)), np.float32)
        starts = np.flatnonzero(np.diff(predicates, prepend=-1))
        for start, stop in zip(starts, [*starts[1:], len(predicates)], strict=True):
            link_indices = link_graph.get_link_indices(predicates[start])
            if len(link_indices := link_indices[:: 1 + len(link_indices) // CHUNK_SIZE]):
                subjects, objects = (
                    self._profile[link_graph.s[link_indices]],
                    self._profile[link_graph.o[link_indices]],
                )
                columns[:, start:stop] = _score_pairing(
                    subjects, objects, s[start:stop], o[start:stop]
                )

        return dict(zip(names, columns, strict=True))


def _score_pairing(subjects: Floats, objects: Floats, s: Floats, o: Floats) -> list[Floats]:
    mean_s, mean_o = subjects.mean(axis=0), objects.mean(axis=0)
    covariance = (subjects - mean_s).T @ (objects - mean_o) / len(subjects)
    covariance_norm = np.linalg.norm(covariance) + EPSILON
    return [
        compute_row_dots((s - mean_s) @ covariance, o - mean_o) / covariance_norm,
        s @ mean_s / (np.linalg.norm(mean_s) + EPSILON),
        o @ mean_o / (np.linalg.norm(mean_o) + EPSILON),
        np.full(len(s), covariance_norm),
    ]


def _compute_singular_vectors(indicators: Matrix, rank: int, rng: np.random.Generator) -> Floats:
    """Approximate the leading left singular vectors of `indicators` by subspace iteration."""
    supports = np.bincount(indicators.indices, minlength=indicators.shape[1])
    weighted = normalize_rows(
        replace_values(indicators, (supports[indicators.indices] + MIN_SUPPORT) ** -0.3)
    )
    vectors: Floats = rng.standard_normal((indicators.shape[0], rank), np.float32)
    # A power of 0.5 orthonormalizes the columns. The last step keeps some of their scale.
    for power in (0.5, 0.5, 0.375):
        vectors = weighted @ (weighted.T @ vectors)
        values, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
        values = np.maximum(values, EPSILON * values.max() + EPSILON**2)
        vectors = vectors @ (axes / values**power).astype(np.float32)
    return vectors


def _diffuse_random_vectors(adjacency: Matrix, rank: int, rng: np.random.Generator) -> list[Floats]:
    """Return random vectors after `NEAR_STEPS` and `FAR_STEPS` rounds of neighbor averaging."""
    scale = 1 / np.sqrt(np.diff(adjacency.indptr) + 1)
    step = replace_values(adjacency, scale[get_row_indices(adjacency)] * scale[adjacency.indices])
    step = step + sparse.diags_array((scale**2).astype(np.float32))
    # All vectors converge to the stationary direction, which carries no information.
    stationary = (1 / scale / np.linalg.norm(1 / scale)).astype(np.float32)
    vectors: Floats = rng.standard_normal((len(scale), rank), np.float32)
    vectors -= np.outer(stationary, stationary @ vectors)
    snapshots = []
    for step_count in range(1, FAR_STEPS + 1):
        vectors = step @ vectors
        if step_count in (NEAR_STEPS, FAR_STEPS):
            snapshots.append(normalize_vectors(vectors))
    return snapshots
