"""Degree features: the link counts of each endpoint, and statistics of the predicate."""

from detectors.links.link_graph import LinkBatch, LinkGraph
from detectors.numerics.sparse_rows import Columns


class DegreeFeatures:
    def __init__(self, link_graph: LinkGraph) -> None:
        self.link_graph = link_graph
        self._predicate_statistics = self._compute_predicate_statistics()

    def _compute_predicate_statistics(self) -> Columns:
        """Return columns with a row for each predicate."""
        link_graph = self.link_graph
        s, p, o = link_graph.s, link_graph.p, link_graph.o
        return {
            "predicate_count": link_graph.predicate_counts,
            "functional_rate": link_graph.average_by_predicate(
                link_graph.count_role_links(s, 2 * p) == 1
            ),
            "inverse_functional_rate": link_graph.average_by_predicate(
                link_graph.count_role_links(o, 2 * p + 1) == 1
            ),
            "symmetric_rate": link_graph.average_by_predicate(link_graph.find_links(o, p, s) >= 0),
            "parallel_rate": link_graph.average_by_predicate(
                link_graph.pair_counter[link_graph.encode_pair(s, o)] > 1
            ),
            "self_loop_rate": link_graph.average_by_predicate(s == o),
            "leaf_subject_rate": link_graph.average_by_predicate(link_graph.degree[s] == 1),
            "leaf_object_rate": link_graph.average_by_predicate(link_graph.degree[o] == 1),
        }

    def __call__(self, links: LinkBatch) -> Columns:
        link_graph = self.link_graph
        masked_s, masked_p, masked_o = link_graph.get_masked_links(links)
        columns = {name: values[links.p] for name, values in self._predicate_statistics.items()}
        for endpoint, node, side in (("subject", links.s, 0), ("object", links.o, 1)):
            as_subject, as_object = node == masked_s, node == masked_o
            same, opposite = (as_object, as_subject) if side else (as_subject, as_object)
            columns[f"{endpoint}_degree"] = link_graph.degree[node] - as_subject - as_object
            for name, role, is_masked in (("role", side, same), ("opposite", 1 - side, opposite)):
                link_counts = link_graph.count_role_links(node, 2 * links.p + role)
                columns[f"{endpoint}_{name}_links"] = link_counts - (
                    is_masked & (masked_p == links.p)
                )
        columns["loop"] = links.s == links.o
        return columns
