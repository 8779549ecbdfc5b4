"""Hashes that identify a blank node by its position and content, independently of its label."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detectors.graph.triple_terms import TRIPLE_TERM_PREFIX
from detectors.numerics.hashes import Hashes, mix_hashes

type Indices = NDArray[Any]
type Mask = NDArray[np.bool_]
# The nodes at one distance from a root, their position hashes, and whether those encode a path.
type Level = tuple[Indices, Hashes, bool]

# Enough for an address within a contact within a publisher. Each level costs one pass.
CONTENT_DEPTH = 6
# Deeper nodes, such as the cells of a long list, form one level, which bounds the passes.
MAX_LEVEL_COUNT = 64
_UNREFERENCED_POSITION, _UNREACHED_POSITION = 1, 2


class BlankNodeGraph:
    """The quads that contain a blank node as their subject or object.

    `quads` has the columns s, p, o and g, which index `term_hashes`; g is -1 in the default graph.
    Indices from `first_blank` on are blank nodes, whose entries in `term_hashes` are their IDs.
    """

    def __init__(self, quads: Indices, term_hashes: Hashes, first_blank: int) -> None:
        self.quads = quads[np.lexsort(quads[:, :3].T)]
        self.term_hashes, self.first_blank = term_hashes, first_blank
        self.is_blank = np.arange(len(term_hashes)) >= first_blank
        is_distinct = np.diff(self.quads[:, :3], axis=0, prepend=-1).any(axis=1)
        self.s, self.p, self.o = self.quads[is_distinct, :3].T
        self._ground_hashes = np.where(self.is_blank, 0, term_hashes)

    @cached_property
    def content_hashes(self) -> Hashes:
        """For each blank node, a hash of its triples and those of its descendants."""
        hashes = self._ground_hashes
        for _ in range(CONTENT_DEPTH):
            hashes = self._sum_outgoing(self.is_blank[self.s], hashes)
        return hashes

    @cached_property
    def neighborhood_hashes(self) -> Hashes:
        """For each blank node, a hash that also covers incoming edges and graph names.

        This is color refinement (Weisfeiler-Leman), which separates nodes of equal signature.
        """
        s, p, o, g = self.quads.T
        graph_hashes = np.where(g < 0, 1, self._ground_hashes[g])
        edge_hashes = hash_pairs(self.term_hashes[p], graph_hashes)
        colors = self.content_hashes
        for _ in range(CONTENT_DEPTH):
            sums = np.zeros_like(colors)
            np.add.at(sums, s, hash_pairs(edge_hashes, colors[o]))
            np.add.at(sums, o, hash_pairs(~edge_hashes, colors[s]))
            colors = np.where(self.is_blank, hash_pairs(colors, sums), colors)
        return colors

    @cached_property
    def signatures(self) -> Hashes:
        """For each blank node, a hash of its owner, its path from the owner, and its content.

        The path includes the IRIs and literals of each blank node on it, because they give the
        node its meaning: the coordinates of an address are those of that street.
        """
        ground_content = self._sum_outgoing(
            self.is_blank[self.s] & ~self.is_blank[self.o], self._ground_hashes
        )
        edges = self._select_parent_edges()
        s, p, o = self.s[edges], self.p[edges], self.o[edges]
        paths, ancestors = np.zeros_like(ground_content), np.full(len(ground_content), -1)
        paths[o] = hash_pairs(ground_content[s], self.term_hashes[p])
        ancestors[o] = np.where(self.is_blank[s], s, -1)
        # Pointer jumping doubles the covered length in each pass, so long lists need few passes.
        while len(nodes := np.flatnonzero(ancestors >= 0)):
            paths[nodes] = hash_pairs(paths[nodes], paths[ancestors[nodes]])
            ancestors[nodes] = ancestors[ancestors[nodes]]
        return hash_pairs(paths, self.content_hashes)

    def iter_levels(self) -> Iterator[Level]:
        """Yield the blank nodes level by level, starting next to the IRIs.

        A position hashes the parent's ID and the predicate, so the caller must store the IDs of
        each level in `term_hashes` before it requests the next one.
        """
        is_reached = ~self.is_blank
        yield from self._iter_descendant_levels(is_reached)
        is_unreferenced = self._find_unreferenced()
        yield _build_pathless_level(is_unreferenced, _UNREFERENCED_POSITION)
        is_reached |= is_unreferenced
        yield from self._iter_descendant_levels(is_reached)
        yield _build_pathless_level(~is_reached, _UNREACHED_POSITION)

    def _iter_descendant_levels(self, is_reached: Mask) -> Iterator[Level]:
        remaining_edges = np.flatnonzero(~is_reached[self.o])
        for _ in range(MAX_LEVEL_COUNT):
            edges = remaining_edges[is_reached[self.s[remaining_edges]]]
            if not len(edges):
                return
            nodes, node_indices = np.unique(self.o[edges], return_inverse=True)
            positions = np.full(len(nodes), np.iinfo(np.uint64).max, np.uint64)
            parents, predicates = self.term_hashes[self.s[edges]], self.term_hashes[self.p[edges]]
            np.minimum.at(positions, node_indices, hash_pairs(parents, predicates))
            yield nodes, positions, True
            is_reached[nodes] = True
            remaining_edges = remaining_edges[~is_reached[self.o[remaining_edges]]]

    def _sum_outgoing(self, edge_mask: Mask, object_hashes: Hashes) -> Hashes:
        """Return the term hashes, with each blank node's the sum over its edges in `edge_mask`."""
        s, p, o = self.s[edge_mask], self.p[edge_mask], self.o[edge_mask]
        hashes = self._ground_hashes.copy()
        np.add.at(hashes, s, hash_pairs(self.term_hashes[p], object_hashes[o]))
        return hashes

    def _find_unreferenced(self) -> Mask:
        is_unreferenced = self.is_blank.copy()
        is_unreferenced[self.o] = False
        return is_unreferenced

    def _select_parent_edges(self) -> Indices:
        """Return one edge into each blank node, on a shortest path from an IRI if there is one."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        edges = np.flatnonzero(self.is_blank[self.o])
        s, p, o = self.s[edges], self.p[edges], self.o[edges]
        size = len(self.term_hashes)
        adjacency = csr_array((np.ones(len(edges)), (s, o)), shape=(size, size))
        from_iris, from_unreferenced = (
            dijkstra(adjacency, indices=np.flatnonzero(is_root), unweighted=True, min_only=True)
            for is_root in (~self.is_blank, self._find_unreferenced())
        )
        depths = np.minimum(from_iris, from_unreferenced + size)
        order = np.argsort(hash_pairs(self.neighborhood_hashes[s], self.term_hashes[p]))
        order = order[(np.isfinite(depths[o]) & (depths[s] + 1 == depths[o]))[order]]
        selected: Indices = edges[order[np.unique(o[order], return_index=True)[1]]]
        return selected


def build_term_hash_sql(blank_node_hash: str = "('0x' || term[4:])::UBIGINT") -> str:
    """Return SQL for the hash of the column `term`. A blank node's is its ID, by default."""
    # The labels within a triple term differ from one import to the next.
    return f"""
        CASE WHEN starts_with(term, '_:') THEN {blank_node_hash}
            WHEN starts_with(term, '{TRIPLE_TERM_PREFIX}')
            THEN md5_number_lower(regexp_replace(term, ' _:[^ ]+', ' _:', 'g'))
            ELSE md5_number_lower(term) END
    """


def hash_pairs(left: Hashes, right: Hashes) -> Hashes:
    """Hash `left` and `right` elementwise. Stored IDs depend on this, so it must not change."""
    return mix_hashes(left * np.uint64(0x9E3779B97F4A7C15) + right + np.uint64(1))


def _build_pathless_level(mask: Mask, position: int) -> Level:
    return np.flatnonzero(mask), np.full(mask.sum(), position, np.uint64), False
