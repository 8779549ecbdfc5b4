"""Features of how well an endpoint's other indicators predict the one that the link adds.

An indicator is a binary property of a node: a role, an attribute, or a value. A value is a role
with one particular node opposite, such as "was born in Oslo".
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import sparse

from detectors.links.link_graph import LinkBatch, LinkGraph
from detectors.numerics.arrays import Flags, Ints, Matrix, build_sparse_matrix, get_row_indices
from detectors.numerics.sparse_rows import (
    Columns,
    KeyCounter,
    compute_row_maxima,
    drop_row_entries,
    keep_first_per_row,
    keep_largest_per_row,
    replace_values,
)
from detectors.thresholds import MIN_SUPPORT

# The co-occurrence matrix is dense, and is inverted once for each fold.
MAX_INDICATOR_COUNT = 1200
MAX_INDICATORS_PER_NODE = 40
# Shrinks the weights of rare indicators.
RIDGE_PENALTY = 30.0


class Indicators(ABC):
    """The most frequent indicators of one type, and a `matrix` of the nodes that have them."""

    name: str

    def __init__(self, link_graph: LinkGraph) -> None:
        self.link_graph = link_graph
        counts = self._count_indicators(link_graph)
        supports = np.bincount(counts.indices, minlength=counts.shape[1])
        count = np.clip((supports >= MIN_SUPPORT).sum(), 1, MAX_INDICATOR_COUNT)
        self._retained = np.sort(np.argsort(-supports, kind="stable")[:count])
        self._supports = supports[self._retained]
        # The extra element maps the indicator -1 to the column -1.
        self._column = np.full(counts.shape[1] + 1, -1)
        self._column[self._retained] = np.arange(count)
        self.matrix = self.build_matrix(link_graph)

    @abstractmethod
    def _count_indicators(self, link_graph: LinkGraph) -> Matrix:
        """Return the count of each indicator at each node."""

    @abstractmethod
    def _get_indicator_ids(self, roles: Ints, others: Ints) -> Ints:
        """Return the indicator that a link gives to its endpoint in each of `roles`, or -1."""

    def _is_only_source(self, nodes: Ints, roles: Ints) -> Flags:
        return roles >= 0

    def build_matrix(self, link_graph: LinkGraph) -> Matrix:
        """Keep two extra indicators for each node, so that masking leaves no detectable gap."""
        retained = self._count_indicators(link_graph)[:, self._retained]
        retained = keep_largest_per_row(
            replace_values(retained, self._supports[retained.indices]), MAX_INDICATORS_PER_NODE + 2
        )
        return replace_values(retained, np.ones(retained.nnz))

    def get_columns(self, roles: Ints, others: Ints) -> Ints:
        return self._column[self._get_indicator_ids(roles, others)]

    def get_masked_columns(self, links: LinkBatch, nodes: Ints) -> Ints:
        """Return the column that each of `nodes` has only through the masked link, or -1."""
        s, p, o = self.link_graph.get_masked_links(links)
        roles = np.select([nodes == s, nodes == o], [2 * p, 2 * p + 1], -1)
        column = self.get_columns(roles, np.where(nodes == s, o, s))
        return np.where(self._is_only_source(nodes, roles), column, -1)


class RoleIndicators(Indicators):
    name = "role"

    def _count_indicators(self, link_graph: LinkGraph) -> Matrix:
        return sparse.csr_array(
            sparse.hstack([link_graph.role_matrix, link_graph.attribute_matrix])
        )

    def _get_indicator_ids(self, roles: Ints, others: Ints) -> Ints:
        return roles

    def _is_only_source(self, nodes: Ints, roles: Ints) -> Flags:
        return np.asarray(self.link_graph.count_role_links(nodes, roles) == 1)


class ValueIndicators(Indicators):
    name = "value"

    def __init__(self, link_graph: LinkGraph) -> None:
        _, roles, others = link_graph.half_edges
        self._values = KeyCounter(link_graph.encode_pair(roles, others))
        super().__init__(link_graph)

    def _count_indicators(self, link_graph: LinkGraph) -> Matrix:
        nodes, roles, others = link_graph.half_edges
        return build_sparse_matrix(
            nodes,
            self._get_indicator_ids(roles, others),
            (link_graph.node_count, len(self._values)),
        )

    def _get_indicator_ids(self, roles: Ints, others: Ints) -> Ints:
        return self._values.get_indices(self.link_graph.encode_pair(roles, others))


class CooccurrenceFeatures:
    """Learns from `background` which `indicators` co-occur."""

    def __init__(self, indicators: Indicators, background: LinkGraph) -> None:
        self._indicators = indicators
        matrix = indicators.build_matrix(background)
        self._joint_counts = (matrix.T @ matrix).toarray()
        self._supports = self._joint_counts.diagonal().copy()
        # Each indicator regressed on all the others, in closed form (Steck's EASE).
        inverse = np.linalg.inv(
            self._joint_counts + RIDGE_PENALTY * np.eye(matrix.shape[1], dtype=np.float32)
        )
        self._weights = np.ascontiguousarray((-inverse / inverse.diagonal()).T)

    def __call__(self, links: LinkBatch) -> Columns:
        columns = {}
        for endpoint, nodes, roles, others in links.get_endpoints():
            target_columns = self._indicators.get_columns(roles, others)
            tracked_rows = np.flatnonzero(target_columns >= 0)
            masked_columns = self._indicators.get_masked_columns(
                links[tracked_rows], nodes[tracked_rows]
            )
            for name, values in self._score_indicators(
                nodes[tracked_rows], target_columns[tracked_rows], masked_columns
            ).items():
                column = columns[f"{endpoint}_{self._indicators.name}_{name}"] = np.zeros(
                    len(links)
                )
                column[tracked_rows] = values
        return columns

    def _score_indicators(self, nodes: Ints, target_columns: Ints, masked_columns: Ints) -> Columns:
        """Score how well each node's other indicators predict its entry of `target_columns`."""
        indicators = keep_first_per_row(
            drop_row_entries(self._indicators.matrix[nodes], target_columns, masked_columns),
            MAX_INDICATORS_PER_NODE,
        )
        row, count = get_row_indices(indicators), np.diff(indicators.indptr)
        cell = target_columns[row] * indicators.shape[1] + indicators.indices
        rate = self._supports[target_columns] / np.float32(self._indicators.link_graph.node_count)
        supports, joint_counts = self._supports[indicators.indices], self._joint_counts.take(cell)
        lift = np.log((joint_counts + 1) / (supports * rate[row] + 1))
        return {
            "indicator_count": count,
            "rate": rate,
            "fit": np.bincount(row, self._weights.take(cell), len(nodes)),
            "max_confidence": compute_row_maxima(
                indicators, joint_counts / (supports + MIN_SUPPORT)
            ),
            "max_coverage": compute_row_maxima(indicators, joint_counts)
            / (self._supports[target_columns] + 1),
            "mean_lift": np.bincount(row, lift, len(nodes)) / np.maximum(count, 1),
            "min_lift": -compute_row_maxima(indicators, -lift),
        }
