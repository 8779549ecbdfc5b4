"""The links between a graph's resources, as arrays of dense indices."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from detectors.graph.store import Graph
from detectors.graph.terms import TYPE, build_ids_sql
from detectors.numerics.arrays import Flags, Floats, Ints, Matrix, build_sparse_matrix
from detectors.numerics.sparse_rows import KeyCounter

NO_LINK = -1


@dataclass(frozen=True)
class LinkBatch:
    """Links to be scored, real or sampled.

    Each is scored as if the graph's link at index `masked` did not exist. A real link masks itself,
    and a negative sample masks the link that it replaces, if any.
    """

    s: Ints
    p: Ints
    o: Ints
    masked: Ints

    def __len__(self) -> int:
        return len(self.s)

    def __getitem__(self, indices: Ints | Flags | slice) -> LinkBatch:
        return LinkBatch(self.s[indices], self.p[indices], self.o[indices], self.masked[indices])

    def get_endpoints(self) -> list[tuple[str, Ints, Ints, Ints]]:
        """Return for each endpoint its name, its nodes, their roles and the opposite nodes."""
        return [("subject", self.s, 2 * self.p, self.o), ("object", self.o, 2 * self.p + 1, self.s)]

    @staticmethod
    def concatenate(*batches: LinkBatch) -> LinkBatch:
        fields = ("s", "p", "o", "masked")
        return LinkBatch(
            *(np.concatenate([getattr(batch, name) for batch in batches]) for name in fields)
        )


@dataclass(frozen=True)
class LinkGraph:
    """Links sorted by predicate. `nodes`, `predicates` and `attributes` map indices to term ids.

    `is_in_partition` marks the nodes whose outgoing links are scored; the others are in the halo.
    `attribute_matrix` has a row for each node. An attribute is a class, or a property with a
    literal value. A role is an endpoint of a predicate: 2p for its subject, 2p + 1 for its object.
    """

    s: Ints
    p: Ints
    o: Ints
    nodes: Ints
    is_in_partition: Flags
    predicates: Ints
    attributes: Ints
    is_class: Flags
    attribute_matrix: Matrix

    def __len__(self) -> int:
        return len(self.s)

    @property
    def node_count(self) -> int:
        return len(self.nodes)

    @property
    def role_count(self) -> int:
        return 2 * len(self.predicates)

    @property
    def links(self) -> LinkBatch:
        return LinkBatch(self.s, self.p, self.o, np.arange(len(self)))

    def to_triples(self, indices: Ints | slice = slice(None)) -> pd.DataFrame:
        """Return the links at `indices` as term ids."""
        s, o = self.nodes[self.s[indices]], self.nodes[self.o[indices]]
        return pd.DataFrame({"s": s, "p": self.predicates[self.p[indices]], "o": o})

    def match_predicates(self, graph: Graph, *terms: str) -> Flags:
        """Return for each predicate whether it is one of `terms`."""
        return np.isin(self.predicates, graph.fetch_arrays(f"FROM {build_ids_sql(*terms)}")["id"])

    def get_link_indices(self, p: int) -> Ints:
        """Return the indices of the links of predicate `p`."""
        return np.arange(*np.searchsorted(self.p, [p, p + 1]))

    def filter_links(self, keep_mask: Flags) -> LinkGraph:
        if keep_mask.all():
            return self
        return replace(self, s=self.s[keep_mask], p=self.p[keep_mask], o=self.o[keep_mask])

    @cached_property
    def is_target(self) -> Flags:
        return self.is_in_partition[self.s]

    @cached_property
    def targets(self) -> LinkGraph:
        return self.filter_links(self.is_target)

    def encode_pair(self, first: Ints, second: Ints) -> Ints:
        """Return one key for each index in `first` and node in `second`."""
        return np.asarray(first.astype(np.int64) * self.node_count + second)

    def encode_link(self, s: Ints, p: Ints, o: Ints) -> Ints:
        return self.encode_pair(self.encode_pair(p, s), o)

    def find_links(self, s: Ints, p: Ints, o: Ints) -> Ints:
        """Return the index of each link, or NO_LINK."""
        return self._link_counter.get_indices(self.encode_link(s, p, o))

    def get_masked_links(self, links: LinkBatch) -> tuple[Ints, Ints, Ints]:
        """Return the subject, predicate and object that each of `links` masks, or -1."""
        s, p, o = (
            np.where(links.masked == NO_LINK, -1, column[links.masked])
            for column in (self.s, self.p, self.o)
        )
        return s, p, o

    def count_role_links(self, nodes: Ints, roles: Ints) -> Ints:
        return self._role_counter[self.encode_pair(roles, nodes)]

    @cached_property
    def pair_counter(self) -> KeyCounter:
        """The number of links between two nodes, keyed by `encode_pair` in either order."""
        return KeyCounter(self.encode_pair(self.half_edges[0], self.half_edges[2]))

    @cached_property
    def _role_counter(self) -> KeyCounter:
        return KeyCounter(self.encode_pair(self.half_edges[1], self.half_edges[0]))

    @cached_property
    def _link_counter(self) -> KeyCounter:
        return KeyCounter(self.encode_link(self.s, self.p, self.o))

    @cached_property
    def half_edges(self) -> tuple[Ints, Ints, Ints]:
        """Every link from each of its endpoints: the node, its role and the other node."""
        return (
            np.concatenate([self.s, self.o]),
            np.concatenate([2 * self.p, 2 * self.p + 1]),
            np.concatenate([self.o, self.s]),
        )

    @cached_property
    def degree(self) -> Ints:
        return np.bincount(self.half_edges[0], minlength=self.node_count)

    @cached_property
    def predicate_counts(self) -> Ints:
        """The number of links of each predicate."""
        return np.bincount(self.p, minlength=len(self.predicates))

    @cached_property
    def role_matrix(self) -> Matrix:
        """The number of links of each node in each role."""
        return build_sparse_matrix(
            self.half_edges[0], self.half_edges[1], (self.node_count, self.role_count)
        )

    @cached_property
    def adjacency(self) -> Matrix:
        """The number of links between two different nodes, in either direction."""
        node, _, other = self.half_edges
        return build_sparse_matrix(
            node[node != other], other[node != other], (self.node_count, self.node_count)
        )

    def average_by_predicate(self, values: Flags) -> Floats:
        """Return for each predicate the fraction of its links for which `values` holds."""
        return np.bincount(self.p, values, len(self.predicates)) / np.maximum(
            self.predicate_counts, 1
        )


def read_link_graph(graph: Graph) -> LinkGraph:
    """Read every triple whose object is a resource, except types, which become attributes."""
    type_id = graph.id_of(TYPE)
    links = graph.fetch_arrays(f"""
        SELECT s, p, o FROM context_triples JOIN terms ON o = id
        WHERE kind <> 'literal' AND p <> {type_id} ORDER BY p, s, o
    """)
    nodes, endpoints = np.unique(np.concatenate([links["s"], links["o"]]), return_inverse=True)
    predicates, p = np.unique(links["p"], return_inverse=True)
    node_attributes = graph.fetch_arrays("""
        SELECT s, 2 * class::BIGINT + 1 AS attribute_key FROM instances
        UNION
        SELECT s, 2 * p::BIGINT FROM triples JOIN terms ON o = id WHERE kind = 'literal'
    """)
    is_linked = np.isin(node_attributes["s"], nodes)
    attribute_keys, columns = np.unique(
        node_attributes["attribute_key"][is_linked], return_inverse=True
    )
    rows = np.searchsorted(nodes, node_attributes["s"][is_linked])
    attribute_matrix = build_sparse_matrix(rows, columns, (len(nodes), len(attribute_keys)))
    s, o = np.split(endpoints, 2)
    halo_subjects = graph.fetch_arrays(
        "SELECT s FROM context_triples EXCEPT SELECT s FROM triples"
    )["s"]
    is_in_partition = ~np.isin(nodes, halo_subjects)
    return LinkGraph(
        s,
        p,
        o,
        nodes,
        is_in_partition,
        predicates,
        attribute_keys // 2,
        attribute_keys % 2 == 1,
        attribute_matrix,
    )
